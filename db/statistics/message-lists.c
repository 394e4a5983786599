/* Each list keeps its best entries so far, and passes over the stretches whose summaries cannot beat them. */
#include "db/statistics/messages-private.h"

#include "db/trace/parallel.h"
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
  gint64 bar;                    /* an entry with a higher score cannot get in */
  const HvMessageFilter *filter; /* or NULL */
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
    const HvTraffic *row = (const HvTraffic *) hv_rows_get (summary, i);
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

/* With no entries of its own yet. */
static Search
fork_search (const Search *self)
{
  Search own = *self;

  own.entries = g_array_new (FALSE, FALSE, sizeof (HvMessageEntry));
  return own;
}

static GArray *
read_sender (gsize sender, gconstpointer search, GError **error)
{
  Search own = fork_search (search);

  if (hv_is_among (own.filter->senders, (gint64) sender) &&
      !search_sender (&own, (HvLocationId) sender, own.filter->range, error))
    g_clear_pointer (&own.entries, g_array_unref);
  return own.entries;
}

static void
offer_all (G_GNUC_UNUSED gsize location, const GArray *entries, gpointer search)
{
  for (guint i = 0; i < entries->len; i++)
    offer (search, g_array_index (entries, HvMessageEntry, i));
}

/* Stand-ins for the slowest message of each of the sender's sums. */
static GArray *
read_maximums (gsize sender, gconstpointer search, GError **error)
{
  const Search *self = search;
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (HvMessageEntry));
  g_auto (HvCover) cover = {0};
  gsize first, end;

  if (hv_is_among (self->filter->senders, (gint64) sender) &&
      !hv_cover_messages (&cover, self->db, (HvLocationId) sender, HV_TRACK_TRAFFIC, self->filter->range,
                          error))
    return NULL;
  for (hv_cover_skip_to_sums (&cover); hv_cover_has_more (&cover); hv_cover_skip_to_sums (&cover)) {
    if (!hv_cover_step (&cover, error))
      return NULL;
    for (hv_cover_find_rows (&cover, &first, &end); first < end; first++) {
      const HvTraffic *row = (const HvTraffic *) hv_rows_get (&cover.piece->rows, first);
      HvMessageEntry entry = {.received = MAX (row->max_time, -G_MAXINT64 + 1)};

      if (row->n_matched > 0 && hv_is_among (self->receivers, row->receiver) &&
          get_score (self, &entry) <= self->bar)
        g_array_append_val (entries, entry);
    }
  }
  return g_steal_pointer (&entries);
}

/* The summaries alone tell how slow a message must be at least, which spares most chunks. */
static gboolean
raise_bar (Search *self, guint32 n_senders, GError **error)
{
  if (!hv_trace_gather (n_senders, read_maximums, offer_all, self, self->cancellable, error))
    return FALSE;
  trim (self);
  self->bar += self->bar < G_MAXINT64;
  g_array_set_size (self->entries, 0);
  return TRUE;
}

static GArray *
list (HvDb *db, Goal goal, const HvMessageFilter *filter, guint limit, GCancellable *cancellable,
      GError **error)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (HvMessageEntry));
  guint32 n;
  Search self = {
      db,    hv_db_get_locations (db, &n), goal, filter->receivers, cancellable, entries, limit, G_MAXINT64,
      filter};

  if ((goal == FIND_SLOWEST && !raise_bar (&self, n, error)) ||
      !hv_trace_gather (n, read_sender, offer_all, &self, cancellable, error))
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
  gboolean has_lost;
  gint64 count;
  _Atomic gint64 *total; /* of all locations' counts */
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
  if (track == NULL)
    return TRUE;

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

    g_autoptr (HvChunk) chunk = hv_trace_skim_chunk (trace, directory, first, G_MININT64, self->time, error);
    if (chunk == NULL || g_cancellable_set_error_if_cancelled (self->search.cancellable, error))
      return FALSE;
    for (gsize i = 0; i < chunk->rows.n; i++)
      offer_open (self, track, hv_rows_get (&chunk->rows, i));
  }
  return TRUE;
}

static gboolean
scan_receives (Moment *self, HvTrace *trace, HvLocationId location, GError **error)
{
  for (guint i = hv_trace_seek_track (trace, &(HvTrack){location, HV_TRACK_RECEIVES}),
             end = hv_trace_seek_track (trace, &(HvTrack){location, HV_TRACK_RECEIVES + 1});
       i < end; i++)
    if (!scan_track (self, trace, &g_array_index (trace->tracks, HvTrack, i), error))
      return FALSE;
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

static GArray *
read_open (gsize index, gconstpointer moment, GError **error)
{
  HvLocationId location = (HvLocationId) index;
  Moment own = *(const Moment *) moment;
  HvTrace *trace = hv_trace_get (own.search.db, error);

  own.search = fork_search (&own.search);
  if (trace == NULL ||
      !scan_track (&own, trace, hv_trace_find_track (trace, location, HV_TRACK_MESSAGES, 0, 0), error) ||
      (own.has_lost && !find_lost (&own, location, error)) || !scan_receives (&own, trace, location, error))
    g_clear_pointer (&own.search.entries, g_array_unref);
  *own.total += own.count;
  return own.search.entries;
}

GArray *
hv_list_open_messages (HvDb *db, const HvLocationSet *locations, gint64 time, guint limit, gint64 *n_open,
                       GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (HvMessageEntry));
  _Atomic gint64 total = 0;
  HvTraceInfo info;
  guint32 n;

  if (!hv_trace_get_info (db, &info, error))
    return NULL;

  Moment self = {{db, hv_db_get_locations (db, &n), FIND_LOST, NULL, cancellable, entries, limit, G_MAXINT64},
                 locations,
                 CLAMP (time, 0, G_MAXINT64 - 1),
                 info.n_unmatched_sends > 0,
                 .total = &total};
  if (!hv_trace_gather (n, read_open, offer_all, &self, cancellable, error))
    return NULL;
  trim (&self.search);
  if (n_open != NULL)
    *n_open = total;
  return g_steal_pointer (&entries);
}
