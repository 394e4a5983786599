#include "db/waits/exchanges.h"

#include "base/error.h"
#include "db/trace/hooks-private.h"
#include "db/trace/reader-private.h"

typedef struct {
  HvTrackKind kind;
  gboolean opened;
  HvDirectory *directory;
  HvChunk *chunk;
  guint32 next_chunk;
  gsize row;
} Cursor;

struct _HvExchanges {
  HvLocationId location;
  HvTrace *trace;
  GError *error;
  Cursor messages, collectives;
};

HvExchanges *
hv_exchanges_new (HvDb *db, HvLocationId location)
{
  HvExchanges *self = g_new (HvExchanges, 1);

  *self = (HvExchanges){location, .messages = {HV_TRACK_MESSAGES}, .collectives = {HV_TRACK_COLLECTIVES}};
  self->trace = hv_trace_get (db, &self->error);
  return self;
}

static void
cursor_clear (Cursor *self)
{
  g_clear_pointer (&self->directory, hv_directory_unref);
  g_clear_pointer (&self->chunk, hv_chunk_unref);
}

void
hv_exchanges_free (HvExchanges *self)
{
  cursor_clear (&self->messages);
  cursor_clear (&self->collectives);
  g_clear_error (&self->error);
  g_free (self);
}

gboolean
hv_exchanges_check (HvExchanges *self, GError **error)
{
  return hv_check_kept (self->error, error);
}

/* The cursor's row, or NULL. */
static gconstpointer
peek (HvExchanges *self, Cursor *cursor)
{
  if (G_LIKELY (cursor->chunk != NULL && cursor->row < cursor->chunk->rows.n))
    return hv_rows_get (&cursor->chunk->rows, cursor->row);
  if (self->error == NULL && !cursor->opened) {
    const HvTrack *track = hv_trace_find_track (self->trace, self->location, cursor->kind, 0, 0);

    cursor->opened = TRUE;
    cursor->directory = track != NULL ? hv_trace_load_directory (self->trace, track, &self->error) : NULL;
  }
  g_clear_pointer (&cursor->chunk, hv_chunk_unref);
  cursor->row = 0;
  if (self->error == NULL && cursor->directory != NULL && cursor->next_chunk < cursor->directory->n)
    cursor->chunk = hv_trace_read_chunk (self->trace, cursor->directory, cursor->next_chunk++, &self->error);
  return cursor->chunk != NULL ? cursor->chunk->rows.values : NULL;
}

static inline HvStamp
get_stamp (gint64 time, gint64 ties, guint which)
{
  return (HvStamp){time, (guint) ((guint64) ties >> 16 * which) & HV_MAX_TIE};
}

gboolean
hv_exchanges_next_message (HvExchanges *self, HvExchangedMessage *message)
{
  for (const HvMessageRow *row; (row = peek (self, &self->messages)) != NULL;) {
    self->messages.row++;
    if (!(row->flags & HV_MESSAGE_MATCHED) || row->receiver == HV_NONE)
      continue;
    *message = (HvExchangedMessage){.receiver = (HvLocationId) row->receiver,
                                    .sent = get_stamp (row->sent, row->ties, 0),
                                    .completed = get_stamp (row->completed, row->ties, 1),
                                    .received = get_stamp (row->received, row->ties, 2),
                                    .posted = get_stamp (row->posted, row->ties, 3),
                                    .has_completion = (row->flags & HV_MESSAGE_SEND_ENDED) != 0,
                                    .bytes = row->bytes};
    return TRUE;
  }
  return FALSE;
}

gboolean
hv_exchanges_next_collective (HvExchanges *self, gint64 until, HvExchangedCollective *collective)
{
  const HvCollectiveRow *row = peek (self, &self->collectives);

  if (row == NULL || row->end > until)
    return FALSE;
  self->collectives.row++;
  *collective = (HvExchangedCollective){.begin = row->begin,
                                        .end = get_stamp (row->end, row->tie, 0),
                                        .operation = (HvStringId) row->operation,
                                        .communicator = (guint32) row->communicator,
                                        .root = (gint32) (row->root - 1),
                                        .sends = row->bytes_sent != 0,
                                        .receives = row->bytes_received != 0};
  return TRUE;
}

guint8 *
hv_exchanges_find_collectives (HvDb *db, GError **error)
{
  HvTrace *trace = hv_trace_get (db, error);

  if (trace == NULL)
    return NULL;

  guint8 *found = g_new (guint8, (gsize) trace->n_locations + 1);
  for (HvLocationId location = 0; location < trace->n_locations; location++)
    found[location] = hv_trace_find_track (trace, location, HV_TRACK_COLLECTIVES, 0, 0) != NULL;
  return found;
}

typedef struct {
  guint32 size, split;
  guint32 first_range, end_range;
} Communicator;

typedef struct {
  gint64 position, rank, stride, count;
} Range;

struct _HvCommunicators {
  GArray *all;
  GArray *ranges;
};

void
hv_communicators_free (HvCommunicators *self)
{
  g_array_unref (self->all);
  g_array_unref (self->ranges);
  g_free (self);
}

static gboolean
load_ranges (HvCommunicators *self, HvStore *store, GError **error)
{
  g_autoptr (HvStatement) rows =
      hv_statement_new (store, "SELECT * FROM communicator_ranges ORDER BY communicator, position");
  guint32 id;
  Range range;

  while (hv_statement_next (rows, "uiiii", &id, &range.position, &range.rank, &range.stride, &range.count)) {
    if (id >= self->all->len || range.rank != (gint32) range.rank)
      return hv_store_fail_damaged (store, "a communicator's members are wrong", error);

    Communicator *communicator = &g_array_index (self->all, Communicator, id);
    if (communicator->end_range == 0)
      communicator->first_range = self->ranges->len;
    g_array_append_val (self->ranges, range);
    communicator->end_range = self->ranges->len;
  }
  return hv_statement_check (rows, error);
}

HvCommunicators *
hv_communicators_load (HvDb *db, GError **error)
{
  g_autoptr (HvCommunicators) self = g_new (HvCommunicators, 1);
  g_autoptr (HvStatement) rows = hv_statement_new (
      hv_db_get_store (db), "SELECT size, coalesce(first_group_size, 0) FROM communicators ORDER BY id");
  Communicator communicator = {0};

  self->all = g_array_new (FALSE, FALSE, sizeof (Communicator));
  self->ranges = g_array_new (FALSE, FALSE, sizeof (Range));
  while (hv_statement_next (rows, "uu", &communicator.size, &communicator.split))
    g_array_append_val (self->all, communicator);
  return hv_statement_check (rows, error) && load_ranges (self, hv_db_get_store (db), error)
             ? g_steal_pointer (&self)
             : NULL;
}

guint32
hv_communicators_get_n (const HvCommunicators *self)
{
  return self->all->len;
}

static Communicator
get_communicator (const HvCommunicators *self, guint32 id)
{
  return id < self->all->len ? g_array_index (self->all, Communicator, id) : (Communicator){0};
}

guint32
hv_communicators_get_size (const HvCommunicators *self, guint32 id)
{
  return get_communicator (self, id).size;
}

guint32
hv_communicators_get_split (const HvCommunicators *self, guint32 id)
{
  return get_communicator (self, id).split;
}

guint32
hv_communicators_find_rank (const HvCommunicators *self, guint32 id, gint32 rank)
{
  Communicator communicator = get_communicator (self, id);

  for (guint32 i = communicator.first_range; i < communicator.end_range; i++) {
    const Range *range = &g_array_index (self->ranges, Range, i);
    gint64 distance = rank - range->rank;
    gint64 steps = range->stride != 0 ? distance / range->stride : 0;

    if (steps >= 0 && steps < range->count && steps * range->stride == distance)
      return (guint32) ((guint64) range->position + (guint64) steps);
  }
  return HV_NONE;
}
