#include "db/trace/cover-private.h"

#define INFO_STRIDE (sizeof (HvChunkInfo) / sizeof (gint64))

void
hv_cover_clear (HvCover *self)
{
  g_clear_pointer (&self->piece, hv_chunk_unref);
  g_clear_pointer (&self->digests, hv_directory_unref);
  hv_levels_clear (&self->levels);
}

void
hv_cover_shorten (HvCover *self, gint64 to)
{
  self->to = MIN (self->to, to);
  if (self->from >= self->to)
    self->end = 0;
  else if (self->end > 0)
    self->end = hv_times_seek (&self->levels.levels[0]->chunks->first, self->end, INFO_STRIDE, self->to);
}

gboolean
hv_cover_start (HvCover *self, HvDb *db, const HvTrack *track, HvTrackKind summary, gint64 from, gint64 to,
                GError **error)
{
  if ((self->trace = hv_trace_get (db, error)) == NULL)
    return FALSE;
  self->from = from;
  self->to = to;
  track = hv_trace_find_track (self->trace, track->location, track->kind, track->key, 0);
  if (track == NULL)
    return TRUE;
  if (!hv_trace_load_levels (self->trace, track, summary, &self->levels, error))
    return FALSE;

  const HvDirectory *chunks = self->levels.levels[0];
  const HvTrack *digests = hv_trace_find_track (self->trace, track->location, summary, track->key, 0);

  self->next = hv_times_seek (&chunks->chunks->last, chunks->n, INFO_STRIDE, from);
  self->end = chunks->n;
  hv_cover_shorten (self, to);
  if (digests == NULL)
    return TRUE;
  if (digests->n_chunks != track->n_chunks)
    return hv_store_fail_damaged (self->trace->store, "a summary does not fit its track", error);
  self->digests = hv_trace_load_directory (self->trace, digests, error);
  return self->digests != NULL;
}

static guint32
get_index (const HvCover *self, guint level)
{
  return (guint32) (self->next >> (level * HV_FAN_OUT_BITS));
}

static void
pass (HvCover *self, guint level)
{
  self->next = ((guint64) get_index (self, level) + 1) << (level * HV_FAN_OUT_BITS);
}

/* The directory of the summary that starts with or holds the next chunk; NULL when it was not kept. */
static const HvDirectory *
find_summary (const HvCover *self, guint level)
{
  const HvDirectory *directory = level > 0 ? self->levels.levels[level] : self->digests;

  return directory != NULL && directory->chunks[get_index (self, level)].grain != HV_GRAIN_NOT_KEPT
             ? directory
             : NULL;
}

static gboolean
load (HvCover *self, const HvDirectory *directory, guint level, GError **error)
{
  g_clear_pointer (&self->piece, hv_chunk_unref);
  self->piece = hv_trace_load_chunk (self->trace, directory, get_index (self, level), error);
  self->is_summary = directory != self->levels.levels[0];
  pass (self, level);
  return self->piece != NULL;
}

gboolean
hv_cover_step_to_chunk (HvCover *self, GError **error)
{
  return load (self, self->levels.levels[0], 0, error);
}

gboolean
hv_cover_step_at (HvCover *self, guint level, GError **error)
{
  return load (self, self->levels.levels[level], level, error);
}

gboolean
hv_cover_step (HvCover *self, GError **error)
{
  return hv_cover_step_up_to (self, HV_MAX_LEVELS, error);
}

gboolean
hv_cover_step_up_to (HvCover *self, guint top, GError **error)
{
  for (guint level = MIN (self->levels.n_levels, top + 1); level-- > 0;) {
    const HvDirectory *directory = find_summary (self, level);
    const HvChunkInfo *node = directory != NULL ? &directory->chunks[get_index (self, level)] : NULL;

    if (node != NULL && node->first >= self->from && node->last < self->to)
      return load (self, directory, level, error);
  }
  return hv_cover_step_to_chunk (self, error);
}

gboolean
hv_cover_skip (HvCover *self, gboolean (*wants) (const HvRows *summary, gpointer data), gpointer data,
               GError **error)
{
  for (guint level = self->levels.n_levels; hv_cover_has_more (self) && level-- > 0;) {
    const HvDirectory *directory = find_summary (self, level);
    gboolean starts_here = (guint64) get_index (self, level) << (level * HV_FAN_OUT_BITS) == self->next;

    if (directory == NULL || !starts_here)
      continue;

    g_autoptr (HvChunk) summary =
        hv_trace_load_chunk (self->trace, directory, get_index (self, level), error);
    if (summary == NULL)
      return FALSE;
    if (!wants (&summary->rows, data)) {
      pass (self, level);
      level = self->levels.n_levels;
    }
  }
  return TRUE;
}

void
hv_cover_find_rows (const HvCover *self, gsize *first, gsize *end)
{
  const HvRows *rows = &self->piece->rows;

  *first = self->is_summary ? 0 : hv_times_seek (rows->values, rows->n, rows->width, self->from);
  *end = self->is_summary ? rows->n : hv_times_seek (rows->values, rows->n, rows->width, self->to);
  *end = MAX (*first, *end);
}
