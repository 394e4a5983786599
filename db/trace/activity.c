#include "db/trace/activity.h"

#include "db/trace/pixels-private.h"
#include "db/trace/totals-private.h"

typedef struct {
  HvActivity *activity;
  gint64 *edges;
  guint pixel; /* no time is still to come before it */
  HvTotals totals;
  HvContextId *dominant;  /* for each pixel; NULL until it is needed */
  double *wanted, *shown; /* for each kind, of one stretch */
} Row;

static void
row_clear (Row *self)
{
  g_free (self->edges);
  hv_totals_clear (&self->totals);
  g_free (self->dominant);
  g_free (self->wanted);
  g_free (self->shown);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Row, row_clear)

static guint32
get_kind (const Row *self, gint64 path)
{
  return self->activity->kinds[hv_chunk_get_context (self->totals.paths, path)];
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
add_changes (Row *self, const HvChanges *changes)
{
  HvActivity *activity = self->activity;

  for (gsize i = MAX (hv_times_seek (changes->time, changes->n + 1, 1, self->edges[0]), 1);
       i <= changes->n && changes->time[i - 1] < self->edges[activity->pixels.n]; i++) {
    gint64 from = changes->time[i - 1], to = changes->time[i];
    guint end = find_pixels (self, from, to);
    double *time = activity->time + get_kind (self, changes->path[i - 1]);

    for (guint pixel = self->pixel; pixel < end; pixel++)
      time[(gsize) pixel * activity->n_kinds] += get_overlap (self, pixel, from, to);
  }
}

/* Uses up the totals, which are those of the stretch. */
static void
add_stretch (Row *self, gint64 from, gint64 to)
{
  const HvActivity *activity = self->activity;
  const guint32 n_kinds = activity->n_kinds;
  guint end = find_pixels (self, from, to);
  double unbooked = (double) (to - from), left_over = 0;

  memset (self->wanted, 0, n_kinds * sizeof (double));
  memset (self->shown, 0, n_kinds * sizeof (double));
  for (HvPath path = 0; path < self->totals.paths->rows.n; path++) {
    self->wanted[get_kind (self, path)] += (double) self->totals.time[path];
    unbooked -= (double) self->totals.time[path];
    self->totals.time[path] = 0;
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
  self->dominant = g_new (HvContextId, self->activity->pixels.n);
  self->wanted = g_new (double, self->activity->n_kinds);
  self->shown = g_new (double, self->activity->n_kinds);
  self->activity->is_estimated = TRUE;
  return hv_trace_sample_contexts (db, location, &self->activity->pixels, self->dominant, error);
}

static gboolean
add_chunks (Row *self, guint32 first, guint32 end, GError **error)
{
  for (; first < end; first++) {
    g_autoptr (HvChunk) chunk =
        hv_trace_skim_chunk (self->totals.trace, self->totals.chunks, first, G_MININT64,
                             self->edges[self->activity->pixels.n], error);

    if (chunk == NULL)
      return FALSE;
    add_changes (self, &chunk->changes);
  }
  return TRUE;
}

/* Between two marks. */
static gboolean
add_stretches (Row *self, guint32 first, guint32 end, GError **error)
{
  const HvChunkInfo *chunks = self->totals.chunks->chunks;
  guint32 step = (end - first - 1) / self->activity->max_stretches + 1, before, next;

  for (; first < end; first = next) {
    if (!hv_totals_find_marks (&self->totals, first + MIN (step, end - first), &before, &next, error) ||
        !hv_totals_add_marked (&self->totals, first, next, error))
      return FALSE;
    add_stretch (self, chunks[first].first, chunks[next - 1].last);
  }
  return TRUE;
}

gboolean
hv_activity_add_location (HvActivity *self, HvDb *db, HvLocationId location, GError **error)
{
  g_auto (Row) row = {self, hv_pixels_dup_edges (&self->pixels)};
  gint64 from = row.edges[0], to = row.edges[self->pixels.n];

  if (!hv_totals_open (&row.totals, db, location, error))
    return FALSE;
  if (row.totals.chunks == NULL)
    return TRUE;

  const HvDirectory *chunks = row.totals.chunks;
  guint32 first = hv_directory_seek_last (chunks, from), end = hv_directory_seek_first (chunks, to);
  guint32 first_mark, last_mark, unused;

  if (end <= first + self->exact_chunks)
    return add_chunks (&row, first, end, error);
  if (!hv_totals_find_marks (&row.totals, hv_directory_seek_first (chunks, from), &unused, &first_mark,
                             error) ||
      !hv_totals_find_marks (&row.totals, hv_directory_seek_last (chunks, to), &last_mark, &unused, error))
    return FALSE;
  if (first_mark >= last_mark)
    return add_chunks (&row, first, end, error);
  return find_dominant (&row, db, location, error) && add_chunks (&row, first, first_mark, error) &&
         add_stretches (&row, first_mark, last_mark, error) && add_chunks (&row, last_mark, end, error);
}
