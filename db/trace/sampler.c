#include "db/trace/sampler.h"

#include "db/trace/cover-private.h"
#include "db/trace/pixels-private.h"
#include "db/trace/raster-private.h"

#define MAX_PREPARED_LOCATIONS 4096

/* The cells of a raster. */
typedef struct {
  guint n;
  gint64 *edges;   /* n + 1 */
  guint32 *pixels; /* the first that shows each, and their end */
} Grid;

struct _HvSampler {
  HvDb *db;
  Grid fine, blurred;
  gint64 grain;
  HvShares shares;
  HvPixelSpan *spans;
};

/* A cell for every `step` pixels, except that those within one nanosecond share one. */
static Grid
make_grid (const gint64 *edges, guint n, guint step)
{
  Grid self = {0, g_new (gint64, (gsize) n + 1), g_new (guint32, (gsize) n + 1)};

  self.edges[0] = edges[0];
  self.pixels[0] = 0;
  for (guint end = 0; end < n;) {
    end = MIN (end + step, n);
    if (edges[end] > self.edges[self.n]) {
      self.edges[++self.n] = edges[end];
      self.pixels[self.n] = end;
    }
  }
  return self;
}

HvSampler *
hv_sampler_new (HvDb *db, const HvPixels *pixels, guint blur)
{
  HvSampler *self = g_new0 (HvSampler, 1);
  g_autofree gint64 *edges = hv_pixels_dup_edges (pixels);

  self->db = db;
  self->fine = make_grid (edges, pixels->n, 1);
  self->blurred = make_grid (edges, pixels->n, MAX (blur / 2, 1));
  self->grain = edges[MIN (blur, pixels->n)] - edges[0];
  self->spans = g_new (HvPixelSpan, (gsize) pixels->n + 1);
  self->fine.pixels[self->fine.n] = self->blurred.pixels[self->blurred.n] = pixels->n;
  return self;
}

void
hv_sampler_free (HvSampler *self)
{
  g_free (self->fine.edges);
  g_free (self->fine.pixels);
  g_free (self->blurred.edges);
  g_free (self->blurred.pixels);
  hv_shares_clear (&self->shares);
  g_free (self->spans);
  g_free (self);
}

/* Whether there are more changes than pixels, if those of a chunk are spread evenly. */
static gboolean
is_crowded (const HvSampler *self, const HvCover *cover)
{
  double n_changes = 0;

  for (guint64 i = cover->next; i < cover->end && n_changes <= self->fine.n; i++) {
    const HvChunkInfo *chunk = &cover->levels.levels[0]->chunks[i];
    gint64 overlap = MIN (chunk->last + 1, cover->to) - MAX (chunk->first, cover->from);

    n_changes += (double) chunk->count * (double) overlap / (double) (chunk->last + 1 - chunk->first);
  }
  return n_changes > self->fine.n;
}

static void
list_groups (HvSampler *self, const HvChunk *paths)
{
  const HvFunction *functions = hv_db_get_functions (self->db, NULL);
  const HvFunctionId *function_of = hv_db_get_tree (self->db)->function;

  hv_shares_reset (&self->shares);
  for (gint64 path = 0; path < (gint64) paths->rows.n; path++)
    hv_shares_add_path (&self->shares, functions[function_of[hv_chunk_get_context (paths, path)]].group);
}

HvPixelSpan *
hv_sampler_read (HvSampler *self, HvLocationId location, guint *n_spans, GError **error)
{
  g_auto (HvCover) cover = {0};
  g_autoptr (HvChunk) paths = NULL;

  if (!hv_cover_start (&cover, self->db, &(HvTrack){location, HV_TRACK_CHANGES}, HV_TRACK_SKETCH,
                       self->fine.edges[0], self->fine.edges[self->fine.n], error) ||
      (paths = hv_trace_load_paths (cover.trace, location, error)) == NULL)
    return NULL;
  list_groups (self, paths);

  const Grid *grid = is_crowded (self, &cover) ? &self->blurred : &self->fine;
  HvRaster raster = hv_raster (&self->shares, grid->edges, self->spans, grid->n);
  while (hv_cover_has_more (&cover)) {
    if (!hv_cover_step_finely (&cover, self->grain, TRUE, error))
      return NULL;
    hv_raster_add (&raster, cover.piece->changes.time, cover.piece->changes.path, cover.piece->changes.n);
  }
  *n_spans = hv_raster_finish (&raster);
  for (guint i = 0; i < *n_spans; i++)
    self->spans[i] =
        (HvPixelSpan){grid->pixels[self->spans[i].end], hv_chunk_get_context (paths, self->spans[i].value)};
  return self->spans;
}

void
hv_sampler_prepare (HvDb *db, GCancellable *cancellable)
{
  guint32 n;

  hv_db_get_locations (db, &n);
  for (HvLocationId id = 0;
       n <= MAX_PREPARED_LOCATIONS && id < n && !g_cancellable_is_cancelled (cancellable); id++) {
    g_auto (HvCover) cover = {0};
    g_autoptr (HvChunk) paths = NULL;

    if (!hv_cover_start (&cover, db, &(HvTrack){id, HV_TRACK_CHANGES}, HV_TRACK_SKETCH, 0, G_MAXINT64,
                         NULL) ||
        (paths = hv_trace_load_paths (cover.trace, id, NULL)) == NULL)
      return;
  }
}

void
hv_pixel_spans_expand (const HvPixelSpan *spans, guint n, guint32 *values)
{
  guint32 n_pixels = spans[n - 1].end;

  if (n < n_pixels / 8) {
    for (guint32 i = 0, x = 0; i < n; i++)
      for (; x < spans[i].end; x++)
        values[x] = spans[i].value;
    return;
  }
  /* The lengths of short spans are too random for a loop of their own. */
  for (guint32 i = 0, x = 0; x < n_pixels; x++) {
    i += x == spans[i].end;
    values[x] = spans[i].value;
  }
}

gboolean
hv_trace_sample_contexts (HvDb *db, HvLocationId location, const HvPixels *pixels, HvContextId *contexts,
                          GError **error)
{
  if (pixels->n == 0)
    return TRUE;

  g_autoptr (HvSampler) sampler = hv_sampler_new (db, pixels, 1);
  guint n_spans;
  const HvPixelSpan *spans = hv_sampler_read (sampler, location, &n_spans, error);

  if (spans != NULL)
    hv_pixel_spans_expand (spans, n_spans, contexts);
  return spans != NULL;
}
