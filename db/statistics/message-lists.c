/* Each list keeps its best entries so far, and passes over the stretches whose summaries cannot beat them. */
#include "db/statistics/messages-private.h"

#include "db/trace/trace.h"

typedef enum {
  FIND_FIRST,
  FIND_SLOWEST,
  FIND_LOST, /* the first of those that were never received */
} Goal;

typedef struct {
  HvDb *db;
  const HvLocation *locations;
  Goal goal;
  const HvLocationSet *receivers;
  GCancellable *cancellable;

  GArray *entries;
  guint limit;
  gint64 bar; /* an entry with a higher score cannot get in */
} Search;

/* The lowest is the best. */
static gint64
get_score (const Search *self, const HvMessageEntry *entry)
{
  if (self->goal == FIND_SLOWEST)
    return entry->sent - entry->received;
  return entry->fate == HV_MESSAGE_NOT_SENT ? entry->received : entry->sent;
}

/* Sorting is stable, so equals stay in the order of their senders, and then of sending. */
static gint
compare_entries (gconstpointer first, gconstpointer second, gpointer search)
{
  gint64 a = get_score (search, first), b = get_score (search, second);

  return (a > b) - (a < b);
}

static void
trim (Search *self)
{
  g_array_sort_with_data (self->entries, compare_entries, self);
  if (self->entries->len < self->limit)
    return;
  g_array_set_size (self->entries, self->limit);
  self->bar = self->limit > 0
                  ? get_score (self, &g_array_index (self->entries, HvMessageEntry, self->limit - 1)) - 1
                  : G_MININT64;
}

static void
offer (Search *self, HvMessageEntry entry)
{
  if (get_score (self, &entry) > self->bar)
    return;
  g_array_append_val (self->entries, entry);
  if (self->entries->len / 2 >= self->limit)
    trim (self);
}

static HvMessageEntry
make_entry (const Search *self, HvLocationId sender, const HvMessageRow *row)
{
  gboolean matched = (row->flags & HV_MESSAGE_MATCHED) != 0;

  return (HvMessageEntry){matched ? HV_MESSAGE_DELIVERED : HV_MESSAGE_NOT_RECEIVED,
                          sender,
                          (HvLocationId) row->receiver,
                          self->locations[sender].rank,
                          (gint32) row->peer,
                          row->sent,
                          matched ? row->received : -1,
                          row->bytes,
                          (guint32) row->tag,
                          (guint32) row->communicator};
}

static gboolean
may_hold_entry (const HvRows *summary, gpointer data)
{
  const Search *self = data;

  for (gsize i = 0; i < summary->n; i++) {
    const HvTrafficRow *row = (const HvTrafficRow *) hv_rows_get (summary, i);
    gboolean fits = self->goal == FIND_SLOWEST
                        ? row->n_matched > 0 && -MAX (row->max_time, -G_MAXINT64) <= self->bar
                        : self->goal == FIND_FIRST || row->count > row->n_matched;

    if (fits && hv_is_among (self->receivers, row->receiver))
      return TRUE;
  }
  return FALSE;
}

static void
offer_chunk (Search *self, HvLocationId sender, const HvCover *cover)
{
  gsize first, end;

  for (hv_cover_find_rows (cover, &first, &end); first < end; first++) {
    const HvMessageRow *row = (const HvMessageRow *) hv_rows_get (&cover->piece->rows, first);
    Goal other = row->flags & HV_MESSAGE_MATCHED ? FIND_LOST : FIND_SLOWEST;

    if (self->goal != other && hv_is_among (self->receivers, row->receiver))
      offer (self, make_entry (self, sender, row));
  }
}

static gboolean
search_sender (Search *self, HvLocationId sender, HvTimeRange range, GError **error)
{
  g_auto (HvCover) cover = {0};

  if (!hv_cover_messages (&cover, self->db, sender, HV_TRACK_TRAFFIC, range, error))
    return FALSE;
  for (;;) {
    if (self->goal != FIND_SLOWEST && self->bar < G_MAXINT64)
      hv_cover_shorten (&cover, self->bar + 1);
    if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
        !hv_cover_skip (&cover, may_hold_entry, self, error))
      return FALSE;
    if (!hv_cover_has_more (&cover))
      return TRUE;
    if (!hv_cover_step_to_chunk (&cover, error))
      return FALSE;
    offer_chunk (self, sender, &cover);
  }
}

static GArray *
list (HvDb *db, Goal goal, const HvMessageFilter *filter, guint limit, GCancellable *cancellable,
      GError **error)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (HvMessageEntry));
  guint32 n;
  Search self = {
      db, hv_db_get_locations (db, &n), goal, filter->receivers, cancellable, entries, limit, G_MAXINT64};

  for (HvLocationId sender = 0; sender < n; sender++)
    if (hv_is_among (filter->senders, sender) && !search_sender (&self, sender, filter->range, error))
      return NULL;
  trim (&self);
  return g_steal_pointer (&entries);
}

GArray *
hv_list_messages (HvDb *db, const HvMessageFilter *filter, guint limit, GCancellable *cancellable,
                  GError **error)
{
  return list (db, FIND_FIRST, filter, limit, cancellable, error);
}

GArray *
hv_list_slowest_messages (HvDb *db, const HvMessageFilter *filter, guint limit, GCancellable *cancellable,
                          GError **error)
{
  return list (db, FIND_SLOWEST, filter, limit, cancellable, error);
}

/* The messages that are open at a moment. */
typedef struct {
  Search search;
  const HvLocationSet *chosen;
  gint64 time;
  gint64 count;
} Moment;

static void
offer_open (Moment *self, const HvTrack *track, gconstpointer row)
{
  const HvReceiveRow *receive = row;
  HvMessageEntry entry = track->kind == HV_TRACK_MESSAGES
                             ? make_entry (&self->search, track->location, row)
                             : (HvMessageEntry){HV_MESSAGE_NOT_SENT,
                                                (HvLocationId) receive->sender,
                                                track->location,
                                                (gint32) receive->peer,
                                                self->search.locations[track->location].rank,
                                                -1,
                                                receive->received,
                                                receive->bytes,
                                                (guint32) receive->tag,
                                                (guint32) receive->communicator};
  gboolean is_open = entry.fate == HV_MESSAGE_NOT_SENT
                         ? entry.received <= self->time
                         : entry.sent <= self->time && entry.received > self->time;

  if (is_open && (hv_is_among (self->chosen, entry.sender) || hv_is_among (self->chosen, entry.receiver))) {
    self->count++;
    offer (&self->search, entry);
  }
}

/* Messages in flight, or receives with no send. */
static gboolean
scan_track (Moment *self, HvTrace *trace, const HvTrack *track, GError **error)
{
  g_autoptr (HvDirectory) directory = hv_trace_load_directory (trace, track, error);
  gboolean in_flight = track->kind == HV_TRACK_MESSAGES;
  guint32 first, end;

  if (directory == NULL)
    return FALSE;
  for (hv_directory_find (directory, in_flight ? self->time : 0, self->time, &first, &end); first < end;
       first++) {
    const HvChunkInfo *info = &directory->chunks[first];

    if (in_flight && (info->first > self->time || info->latest <= self->time))
      continue;
    if (!in_flight && info->latest <= self->time && info->earliest > self->search.bar &&
        hv_is_among (self->chosen, track->location)) {
      self->count += info->count;
      continue;
    }

    g_autoptr (HvChunk) chunk = hv_trace_load_chunk (trace, directory, first, error);
    if (chunk == NULL || g_cancellable_set_error_if_cancelled (self->search.cancellable, error))
      return FALSE;
    for (gsize i = 0; i < chunk->rows.n; i++)
      offer_open (self, track, hv_rows_get (&chunk->rows, i));
  }
  return TRUE;
}

static gboolean
find_lost (Moment *self, HvLocationId sender, GError **error)
{
  g_autoptr (GArray) traffic = hv_trace_sum_traffic (self->search.db, sender, 0, self->time + 1, error);

  if (traffic == NULL)
    return FALSE;
  self->search.receivers = hv_is_among (self->chosen, sender) ? NULL : self->chosen;
  for (guint i = 0; i < traffic->len; i++) {
    const HvTraffic *pair = &g_array_index (traffic, HvTraffic, i);

    if (hv_is_among (self->search.receivers, pair->receiver))
      self->count = (gint64) ((guint64) self->count + (guint64) pair->count - (guint64) pair->n_matched);
  }
  return search_sender (&self->search, sender, (HvTimeRange){0, self->time + 1}, error);
}

GArray *
hv_list_open_messages (HvDb *db, const HvLocationSet *locations, gint64 time, guint limit, gint64 *n_open,
                       GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (HvMessageEntry));
  Moment self = {
      {db, hv_db_get_locations (db, NULL), FIND_LOST, NULL, cancellable, entries, limit, G_MAXINT64},
      locations,
      CLAMP (time, 0, G_MAXINT64 - 1)};
  HvTrace *trace = hv_trace_get (db, error);
  HvTraceInfo info;

  if (trace == NULL || !hv_trace_get_info (db, &info, error))
    return NULL;
  for (guint i = 0; i < trace->tracks->len; i++) {
    const HvTrack *track = &g_array_index (trace->tracks, HvTrack, i);
    gboolean has_sends = track->kind == HV_TRACK_MESSAGES;

    if ((has_sends || track->kind == HV_TRACK_RECEIVES) && !scan_track (&self, trace, track, error))
      return NULL;
    if (has_sends && info.n_unmatched_sends > 0 && !find_lost (&self, track->location, error))
      return NULL;
  }
  trim (&self.search);
  if (n_open != NULL)
    *n_open = self.count;
  return g_steal_pointer (&entries);
}
