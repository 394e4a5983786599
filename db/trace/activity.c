#include "db/trace/activity.h"

#include "db/trace/cover-private.h"
#include "db/trace/pixels-private.h"

#define MAX_STRETCHES 512

typedef struct {
  HvActivity *activity;
  gint64 *edges;
  guint pixel; /* no time is still to come before it */
  HvChunk *paths;
  HvContextId *dominant;  /* for each pixel; NULL until it is needed */
  double *wanted, *shown; /* for each kind, of one stretch */
} Row;

static void
row_clear (Row *self)
{
  g_free (self->edges);
  g_clear_pointer (&self->paths, hv_chunk_unref);
  g_free (self->dominant);
  g_free (self->wanted);
  g_free (self->shown);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Row, row_clear)

static guint32
get_kind (const Row *self, gint64 path)
{
  return self->activity->kinds[hv_chunk_get_context (self->paths, path)];
}

/* The pixels that a stretch touches start at `self->pixel`; returns their end. */
static guint
find_pixels (Row *self, gint64 from, gint64 to)
{
  guint n = self->activity->pixels.n, end;

  while (self->pixel < n && self->edges[self->pixel + 1] <= from)
    self->pixel++;
  for (end = self->pixel; end < n && self->edges[end] < to;)
    end++;
  return end;
}

static double
get_overlap (const Row *self, guint pixel, gint64 from, gint64 to)
{
  return (double) (MIN (to, self->edges[pixel + 1]) - MAX (from, self->edges[pixel]));
}

static void
add_changes (Row *self, const HvCover *cover)
{
  const HvChanges *changes = &cover->piece->changes;
  HvActivity *activity = self->activity;

  for (gsize i = MAX (hv_times_seek (changes->time, changes->n + 1, 1, cover->from), 1);
       i <= changes->n && changes->time[i - 1] < cover->to; i++) {
    gint64 from = changes->time[i - 1], to = changes->time[i];
    guint end = find_pixels (self, from, to);
    double *time = activity->time + get_kind (self, changes->path[i - 1]);

    for (guint pixel = self->pixel; pixel < end; pixel++)
      time[(gsize) pixel * activity->n_kinds] += get_overlap (self, pixel, from, to);
  }
}

static void
add_stretch (Row *self, const HvRows *totals, gint64 from, gint64 to)
{
  const HvActivity *activity = self->activity;
  const guint32 n_kinds = activity->n_kinds;
  guint end = find_pixels (self, from, to);
  double unbooked = (double) (to - from), left_over = 0;

  memset (self->wanted, 0, n_kinds * sizeof (double));
  memset (self->shown, 0, n_kinds * sizeof (double));
  for (gsize i = 0; i < totals->n; i++) {
    const HvTotalRow *total = (const HvTotalRow *) hv_rows_get (totals, i);

    self->wanted[get_kind (self, total->path)] += (double) total->time;
    unbooked -= (double) total->time;
  }
  self->wanted[activity->kinds[HV_ROOT]] += MAX (unbooked, 0);
  for (guint pixel = self->pixel; pixel < end; pixel++)
    self->shown[activity->kinds[self->dominant[pixel]]] += get_overlap (self, pixel, from, to);

  /* From here on, `shown` is the part of its pixels that a kind keeps, and `wanted` what it still lacks. */
  for (guint32 kind = 0; kind < n_kinds; kind++) {
    double kept = MIN (self->wanted[kind], self->shown[kind]);

    self->shown[kind] = kept > 0 ? kept / self->shown[kind] : 0;
    self->wanted[kind] -= kept;
    left_over += self->wanted[kind];
  }
  for (guint pixel = self->pixel; pixel < end; pixel++) {
    guint32 dominant = activity->kinds[self->dominant[pixel]];
    double overlap = get_overlap (self, pixel, from, to);
    double freed = left_over > 0 ? overlap * (1 - self->shown[dominant]) / left_over : 0;
    double *time = activity->time + (gsize) pixel * n_kinds;

    time[dominant] += overlap * self->shown[dominant];
    for (guint32 kind = 0; kind < n_kinds; kind++)
      time[kind] += freed * self->wanted[kind];
  }
}

static gboolean
find_dominant (Row *self, HvDb *db, HvLocationId location, GError **error)
{
  if (self->dominant != NULL)
    return TRUE;
  self->dominant = g_new (HvContextId, self->activity->pixels.n);
  self->wanted = g_new (double, self->activity->n_kinds);
  self->shown = g_new (double, self->activity->n_kinds);
  self->activity->is_estimated = TRUE;
  return hv_trace_sample_contexts (db, location, &self->activity->pixels, self->dominant, error);
}

gboolean
hv_activity_add_location (HvActivity *self, HvDb *db, HvLocationId location, GError **error)
{
  g_auto (Row) row = {self, hv_pixels_dup_edges (&self->pixels)};
  g_auto (HvCover) cover = {0};
  guint top = 0;

  if (!hv_cover_start (&cover, db, &(HvTrack){location, HV_TRACK_CHANGES}, HV_TRACK_TOTALS, row.edges[0],
                       row.edges[self->pixels.n], error))
    return FALSE;
  if (!hv_cover_has_more (&cover))
    return TRUE;
  if ((row.paths = hv_trace_load_paths (cover.trace, location, error)) == NULL)
    return FALSE;

  guint64 n_chunks = cover.end - cover.next;
  while (n_chunks >> (top * HV_FAN_OUT_BITS) > MAX_STRETCHES)
    top++;
  while (hv_cover_has_more (&cover)) {
    const HvChunkInfo *chunks = cover.levels.levels[0]->chunks;
    gint64 from = chunks[cover.next].first;

    if (!(n_chunks > self->exact_chunks ? hv_cover_step_up_to (&cover, top, error)
                                        : hv_cover_step_to_chunk (&cover, error)) ||
        (cover.is_summary && !find_dominant (&row, db, location, error)))
      return FALSE;
    if (cover.is_summary)
      add_stretch (&row, &cover.piece->rows, from, chunks[MIN (cover.next, cover.end) - 1].last);
    else
      add_changes (&row, &cover);
  }
  return TRUE;
}
