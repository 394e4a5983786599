#include "db/trace/seeker-private.h"

gboolean
hv_seeker_open (HvSeeker *self, HvDb *db, HvLocationId location, GCancellable *cancellable, GError **error)
{
  self->cancellable = cancellable;
  self->trace = hv_trace_get (db, error);
  if (self->trace == NULL ||
      !hv_trace_load_levels (self->trace, hv_trace_find_track (self->trace, location, HV_TRACK_CHANGES, 0, 0),
                             HV_TRACK_TOTALS, &self->levels, error))
    return FALSE;
  self->paths = hv_trace_load_paths (self->trace, location, error);
  if (self->paths == NULL)
    return FALSE;
  self->labels = g_new0 (HvContextId, self->paths->rows.n);
  return TRUE;
}

void
hv_seeker_clear (HvSeeker *self)
{
  hv_levels_clear (&self->levels);
  g_clear_pointer (&self->paths, hv_chunk_unref);
  g_clear_pointer (&self->piece, hv_chunk_unref);
  g_clear_pointer (&self->labels, g_free);
}

gint64
hv_seeker_get_last (const HvSeeker *self)
{
  const HvDirectory *directory = self->levels.levels[0];

  return self->levels.n_levels > 0 ? directory->chunks[directory->n - 1].last : -1;
}

static gboolean
load (HvSeeker *self, guint32 chunk, GError **error)
{
  if (self->piece != NULL && self->chunk == chunk)
    return TRUE;
  g_clear_pointer (&self->piece, hv_chunk_unref);
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  self->chunk = chunk;
  self->piece = hv_trace_load_chunk (self->trace, self->levels.levels[0], chunk, error);
  return self->piece != NULL;
}

gboolean
hv_seeker_go_to (HvSeeker *self, gint64 time, GError **error)
{
  if (self->levels.n_levels == 0 || time > hv_seeker_get_last (self)) {
    g_clear_pointer (&self->piece, hv_chunk_unref);
    return TRUE;
  }

  const HvDirectory *directory = self->levels.levels[0];
  if (!load (self, hv_directory_seek_last (directory, time), error))
    return FALSE;

  const HvChanges *changes = &self->piece->changes;
  self->index = (guint) MIN (hv_times_seek (changes->time + 1, changes->n, 1, time), changes->n - 1);
  return TRUE;
}

static gboolean
has_only (const HvSeeker *self, const HvRows *totals, HvContextId label)
{
  for (gsize i = 0; i < totals->n; i++)
    if (self->labels[((const HvTotalRow *) hv_rows_get (totals, i))->path] != label)
      return FALSE;
  return TRUE;
}

/* The chunks in the largest node that is entered at `chunk` and has only `label`; 0 when there is none. */
static gboolean
count_passable (HvSeeker *self, gint64 chunk, int direction, HvContextId label, gint64 *n, GError **error)
{
  *n = 0;
  for (guint level = self->levels.n_levels - 1; level > 0 && *n == 0; level--) {
    gint64 size = G_GINT64_CONSTANT (1) << (level * HV_FAN_OUT_BITS);
    g_autoptr (HvChunk) node = NULL;

    if ((chunk + (direction < 0)) % size != 0)
      continue;
    node = hv_trace_load_chunk (self->trace, self->levels.levels[level], (guint32) (chunk / size), error);
    if (node == NULL)
      return FALSE;
    *n = has_only (self, &node->rows, label) ? size : 0;
  }
  return TRUE;
}

static gboolean
enter_next_chunk (HvSeeker *self, int direction, HvContextId label, gint64 limit, GError **error)
{
  const HvDirectory *directory = self->levels.levels[0];
  gint64 n_passed;

  g_clear_pointer (&self->piece, hv_chunk_unref);
  for (gint64 chunk = (gint64) self->chunk + direction; chunk >= 0 && chunk < directory->n;
       chunk += direction * n_passed) {
    if (direction > 0 ? directory->chunks[chunk].first > limit : directory->chunks[chunk].last < limit)
      return TRUE;
    if (!count_passable (self, chunk, direction, label, &n_passed, error))
      return FALSE;
    if (n_passed == 0)
      return load (self, (guint32) chunk, error);
  }
  return TRUE;
}

gboolean
hv_seeker_pass (HvSeeker *self, int direction, HvContextId label, gint64 limit, GError **error)
{
  /* Going below 0 wraps to beyond the end. */
  guint index = self->index + (guint) direction;

  while (self->piece != NULL) {
    const HvChanges *changes = &self->piece->changes;

    while (index < changes->n && self->labels[changes->path[index]] == label)
      index += (guint) direction;
    if (index < changes->n) {
      self->index = index;
      return TRUE;
    }
    if (!enter_next_chunk (self, direction, label, limit, error))
      return FALSE;
    index = direction < 0 && self->piece != NULL ? self->piece->changes.n - 1 : 0;
  }
  return TRUE;
}
