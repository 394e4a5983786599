#include "db/trace/scan-private.h"

void
hv_scan_init (HvScan *self, HvDb *db, GCancellable *cancellable)
{
  *self = (HvScan){.db = db, .cancellable = cancellable};
}

void
hv_scan_clear (HvScan *self)
{
  hv_levels_clear (&self->levels);
  g_clear_pointer (&self->paths, hv_chunk_unref);
  self->track = NULL;
  self->next_chunk = self->end_chunk = 0;
}

gboolean
hv_scan_start (HvScan *self, HvTrackKind kind, const HvBounds *locations, GError **error)
{
  guint32 first_location;

  hv_scan_clear (self);
  if (self->trace == NULL && (self->trace = hv_trace_get (self->db, error)) == NULL)
    return FALSE;
  self->trace = self->trace->recorded;
  self->kind = kind;
  self->from = G_MININT64;
  self->to = G_MAXINT64;
  self->wanted = (HvBounds){G_MININT64, G_MAXINT64};
  self->counter = NULL;
  hv_bounds_clamp (locations, self->trace->n_locations, &first_location, &self->end_location);
  self->next_track = hv_trace_seek_track (self->trace, &(HvTrack){first_location, kind});
  return TRUE;
}

void
hv_scan_narrow (HvScan *self, const HvBounds *times)
{
  self->from = MAX (self->from, times->min);
  self->to = MIN (self->to, times->max);
}

static const HvTrack *
find_next_track (HvScan *self)
{
  while (self->next_track < self->trace->tracks->len) {
    const HvTrack *track = &g_array_index (self->trace->tracks, HvTrack, self->next_track++);

    if (track->location >= self->end_location)
      return NULL;
    if (track->kind == self->kind &&
        (self->counter == NULL || strcmp (self->trace->counter_names->pdata[track->key], self->counter) == 0))
      return track;
  }
  return NULL;
}

static gboolean
is_narrowed (const HvScan *self)
{
  return self->wanted.min != G_MININT64 || self->wanted.max != G_MAXINT64;
}

gboolean
hv_scan_next_track (HvScan *self, GError **error)
{
  /* Asking for summaries of a kind that there is none of loads the track alone. */
  HvTrackKind summary = !is_narrowed (self)              ? HV_N_TRACK_KINDS
                        : self->kind == HV_TRACK_CHANGES ? HV_TRACK_TOTALS
                                                         : HV_TRACK_TRAFFIC;
  const HvTrack *track;

  hv_scan_clear (self);
  track = find_next_track (self);
  if (track == NULL)
    return TRUE;
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
      !hv_trace_load_levels (self->trace, track, summary, &self->levels, error))
    return FALSE;
  self->paths = hv_trace_load_paths (self->trace, track->location, error);
  if (self->paths == NULL)
    return FALSE;
  self->track = track;
  self->checked_node = HV_NONE;
  hv_directory_find (self->levels.levels[0], self->from, self->to, &self->next_chunk, &self->end_chunk);
  return TRUE;
}

static gboolean
has_wanted (const HvScan *self, const HvRows *summary)
{
  for (gsize i = 0; i < summary->n; i++) {
    gint64 key = *hv_rows_get (summary, i);

    if (hv_bounds_contain (&self->wanted,
                           self->kind == HV_TRACK_CHANGES ? hv_chunk_get_context (self->paths, key) : key))
      return TRUE;
  }
  return FALSE;
}

/* Whether that node of level 1 has rows for all its chunks. */
static gboolean
is_complete (const HvScan *self, guint32 index)
{
  const HvDirectory *nodes = self->levels.levels[1];
  guint n_children = MIN (self->levels.levels[0]->n - index * HV_FAN_OUT, HV_FAN_OUT);

  return !hv_track_kind_is_parted (nodes->track->kind) || nodes->chunks[index].kept == (1 << n_children) - 1;
}

/* Passes over the nodes of level 1 that hold nothing wanted. */
static gboolean
skip_nodes (HvScan *self, GError **error)
{
  while (self->next_chunk < self->end_chunk && self->next_chunk / HV_FAN_OUT != self->checked_node) {
    guint32 index = self->next_chunk / HV_FAN_OUT;
    g_autoptr (HvChunk) node = hv_trace_load_chunk (self->trace, self->levels.levels[1], index, error);

    if (node == NULL)
      return FALSE;
    if (!is_complete (self, index) || has_wanted (self, &node->rows))
      self->checked_node = index;
    else
      self->next_chunk = (guint32) MIN (((guint64) index + 1) * HV_FAN_OUT, self->end_chunk);
  }
  return TRUE;
}

gboolean
hv_scan_next_chunk (HvScan *self, guint32 *index, GError **error)
{
  if (self->levels.n_levels > 1 && !skip_nodes (self, error))
    return FALSE;
  *index = self->next_chunk < self->end_chunk ? self->next_chunk++ : HV_NONE;
  return TRUE;
}

HvChunk *
hv_scan_load (HvScan *self, guint32 index, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return NULL;
  return hv_trace_load_chunk (self->trace, self->levels.levels[0], index, error);
}

gint64
hv_scan_get_row_id (const HvScan *self, guint32 chunk, gsize row)
{
  guint64 track = self->next_track - 1;

  return (gint64) ((track << 38) + (guint64) chunk * HV_CHUNK_SIZE + row);
}

void
hv_scan_result_context (const HvScan *self, gint64 path, sqlite3_context *result)
{
  if (path == HV_PATH_IDLE)
    sqlite3_result_null (result);
  else
    sqlite3_result_int64 (result, hv_chunk_get_context (self->paths, path));
}
