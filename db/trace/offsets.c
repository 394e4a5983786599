#include "db/trace/offsets.h"

#include "db/trace/clock-private.h"
#include "db/trace/hooks-private.h"
#include "db/trace/offsets-private.h"

#define PART "clock offsets"

gboolean
hv_writer_set_offsets (HvWriter *self, const gint64 *offsets, HvTimeRange extent, GError **error)
{
  HvStore *store = hv_writer_get_store (self);
  g_autoptr (HvPacker) packer = hv_packer_new ();
  g_autoptr (HvStatement) insert = hv_statement_new (store, "INSERT OR REPLACE INTO parts VALUES (?, ?, ?)");
  g_autoptr (HvStatement) update = hv_statement_new (store, "UPDATE trace SET start_ns = ?, end_ns = ?");
  guint32 n;

  hv_writer_get_locations (self, &n);
  hv_packer_add_u64 (packer, (const guint64 *) offsets, n);
  hv_statement_run (insert, "sb", PART, hv_packer_store (packer, store));
  hv_statement_run (update, "ii", extent.from, extent.to);
  return hv_statement_check (insert, error) && hv_statement_check (update, error);
}

gboolean
hv_trace_load_offsets (HvTrace *self, GError **error)
{
  g_autoptr (HvStatement) select =
      hv_statement_new (self->store, "SELECT offset, size FROM parts WHERE name = ?");
  g_autoptr (HvUnpacker) unpacker = hv_unpacker_new ();
  HvBlob blob;

  hv_statement_bind (select, "s", PART);
  if (!hv_statement_next (select, "b", &blob))
    return hv_statement_check (select, error);
  if (!hv_unpacker_load (unpacker, self->store, blob, error))
    return FALSE;
  self->offsets = g_new0 (gint64, self->n_locations);
  hv_unpacker_read_u64 (unpacker, (guint64 *) self->offsets, self->n_locations);
  for (HvLocationId l = 0; l < self->n_locations; l++) {
    hv_unpacker_get_cursor (unpacker)->overrun |= (guint64) self->offsets[l] >= HV_MAX_TIME / 2;
    self->largest_offset = MAX (self->largest_offset, self->offsets[l]);
  }
  return hv_unpacker_check (unpacker, error);
}

gboolean
hv_trace_get_offsets (HvDb *db, const gint64 **offsets, GError **error)
{
  const HvTrace *trace = hv_trace_get (db, error);

  *offsets = trace != NULL ? trace->offsets : NULL;
  return trace != NULL;
}

void
hv_directory_shift (HvDirectory *self, const HvTrace *trace)
{
  gint64 offset = trace->offsets[self->track->location];
  gboolean has_receivers = self->track->kind == HV_TRACK_MESSAGES;

  self->chunks = g_memdup2 (self->stored, self->n * sizeof *self->stored);
  for (HvChunkInfo *chunk = self->chunks; chunk < self->chunks + self->n; chunk++) {
    chunk->first += offset;
    chunk->last += offset;
    /* On aligned clocks nothing arrives before it is sent, and the receivers' offsets are not known here. */
    chunk->earliest = has_receivers ? chunk->first : chunk->earliest + offset;
    chunk->latest += has_receivers ? trace->largest_offset : offset;
    /* A class mixes receivers, so its times of transfer cannot be put right. */
    if (self->track->kind == HV_TRACK_CLASSES)
      chunk->kept = 0;
  }
}

static gint64
get_lag (const HvTrace *trace, const HvTrack *track, gint64 receiver)
{
  return receiver != HV_NONE ? trace->offsets[receiver] - trace->offsets[track->location] : 0;
}

static void
shift_arrival (const HvTrace *trace, const HvTrack *track, HvMessageRow *row)
{
  gint64 lag = row->flags & HV_MESSAGE_MATCHED ? get_lag (trace, track, row->receiver) : 0;

  row->received += lag;
  row->posted += lag;
}

/* The sums wrap, since only a damaged file could overflow them. */
static void
shift_traffic (const HvTrace *trace, const HvTrack *track, HvTraffic *row)
{
  guint64 lag = row->n_matched > 0 ? (guint64) get_lag (trace, track, row->receiver) : 0;

  row->time = (gint64) ((guint64) row->time + lag * (guint64) row->n_matched);
  row->min_time = (gint64) ((guint64) row->min_time + lag);
  row->max_time = (gint64) ((guint64) row->max_time + lag);
}

void
hv_chunk_shift (HvChunk *self, const HvTrace *trace, const HvTrack *track, const char *meanings)
{
  gint64 offset = trace->offsets[track->location];

  for (guint i = 0; self->changes.time != NULL && i <= self->changes.n; i++)
    self->changes.time[i] += offset;
  for (gsize i = 0; i < self->rows.n; i++) {
    gint64 *row = hv_rows_get (&self->rows, i);

    for (guint c = 0; meanings[c] != '\0'; c++)
      row[c] += meanings[c] == 'T' ? offset : 0;
    if (track->kind == HV_TRACK_MESSAGES)
      shift_arrival (trace, track, (HvMessageRow *) row);
    else if (track->kind == HV_TRACK_TRAFFIC)
      shift_traffic (trace, track, (HvTraffic *) row);
  }
}
