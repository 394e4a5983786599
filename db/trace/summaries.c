/* Answers questions about a range from the highest summaries that are good enough, and from chunks elsewhere.
 */
#include "db/trace/trace.h"

#include "db/trace/digest-private.h"
#include "db/trace/pixels-private.h"
#include "db/trace/reader-private.h"

/* Goes through a range of a track, piece by piece. */
typedef struct {
  HvTrace *trace;
  HvLevels levels;
  gint64 from, to;
  guint64 next, end; /* chunks */

  HvChunk *piece;
  guint level; /* of the piece */
} Walk;

/* Whether a node will do in place of the chunks below it. */
typedef gboolean (*FitsFunc) (const Walk *walk, guint level, guint32 index, gint64 pixel_width);

static void
walk_clear (Walk *self)
{
  g_clear_pointer (&self->piece, hv_chunk_unref);
  hv_levels_clear (&self->levels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Walk, walk_clear)

static gboolean
walk_start (Walk *self, HvDb *db, const HvTrack *wanted, HvTrackKind summary, gint64 from, gint64 to,
            GError **error)
{
  const HvTrack *track;
  guint32 first = 0, end = 0;

  self->trace = hv_trace_get (db, error);
  if (self->trace == NULL)
    return FALSE;
  track = hv_trace_find_track (self->trace, wanted->location, wanted->kind, wanted->key, 0);
  if (!hv_trace_load_levels (self->trace, track, summary, &self->levels, error))
    return FALSE;
  if (track != NULL && from < to)
    hv_directory_find (self->levels.levels[0], from, to - 1, &first, &end);
  self->from = from;
  self->to = to;
  self->next = first;
  self->end = end;
  return TRUE;
}

/* Loads the next piece; there must be one. */
static gboolean
walk_step (Walk *self, FitsFunc fits, gint64 pixel_width, GError **error)
{
  guint level = self->levels.n_levels - 1;
  guint64 index;

  while (level > 0 && !fits (self, level, (guint32) (self->next >> (level * HV_FAN_OUT_BITS)), pixel_width))
    level--;
  index = self->next >> (level * HV_FAN_OUT_BITS);
  self->next = (index + 1) << (level * HV_FAN_OUT_BITS);
  self->level = level;
  g_clear_pointer (&self->piece, hv_chunk_unref);
  self->piece = hv_trace_load_chunk (self->trace, self->levels.levels[level], (guint32) index, error);
  return self->piece != NULL;
}

static gboolean
lies_within (const Walk *walk, guint level, guint32 index, G_GNUC_UNUSED gint64 pixel_width)
{
  const HvChunkInfo *node = &walk->levels.levels[level]->chunks[index];

  return node->first >= walk->from && node->last < walk->to;
}

static gboolean
has_fine_cells (const Walk *walk, guint level, guint32 index, gint64 pixel_width)
{
  return walk->levels.levels[level]->chunks[index].grain <= pixel_width;
}

gboolean
hv_trace_sample_contexts (HvDb *db, HvLocationId location, const HvPixels *pixels, HvContextId *contexts,
                          GError **error)
{
  g_autofree gint64 *edges = pixels->n > 0 ? hv_pixels_dup_edges (pixels) : NULL;
  g_auto (Walk) walk = {0};
  const HvFunction *functions = hv_db_get_functions (db, NULL);
  const HvTree *tree = hv_db_get_tree (db);
  g_auto (HvShares) shares = {0};
  g_autoptr (HvChunk) paths = NULL;
  HvRaster raster;

  if (pixels->n == 0)
    return TRUE;
  if (!walk_start (&walk, db, &(HvTrack){location, HV_TRACK_CHANGES}, HV_TRACK_SKETCH, edges[0],
                   edges[pixels->n], error))
    return FALSE;
  paths = hv_trace_load_paths (walk.trace, location, error);
  if (paths == NULL)
    return FALSE;

  for (gint64 path = 0; path < (gint64) paths->rows.n; path++)
    hv_shares_add_path (&shares, functions[tree->function[hv_chunk_get_context (paths, path)]].group);
  raster = hv_raster (&shares, edges, contexts, pixels->n);
  while (walk.next < walk.end) {
    if (!walk_step (&walk, has_fine_cells, edges[pixels->coarse && pixels->n > 1 ? 2 : 1] - edges[0], error))
      return FALSE;
    hv_raster_add (&raster, walk.piece->changes.time, walk.piece->changes.path, walk.piece->changes.n);
  }
  for (guint i = pixels->n; i-- > 0;)
    contexts[i] = edges[i] == edges[i + 1] && i + 1 < pixels->n ? contexts[i + 1]
                                                                : hv_chunk_get_context (paths, contexts[i]);
  return TRUE;
}

/* The rows of a chunk of records whose first time is within the range. */
static void
find_rows (const Walk *walk, gsize *first, gsize *end)
{
  const HvRows *rows = &walk->piece->rows;

  *first = hv_times_seek (rows->values, rows->n, rows->width, walk->from);
  *end = hv_times_seek (rows->values, rows->n, rows->width, walk->to);
}

static gboolean
has_fine_groups (const Walk *walk, guint level, guint32 index, gint64 pixel_width)
{
  return lies_within (walk, level, index, pixel_width) && has_fine_cells (walk, level, index, pixel_width);
}

/* Adds a group of readings to the pixel where it starts, which is not before `*pixel`. */
static void
add_group (const HvExtremesRow *group, const gint64 *edges, guint n, guint *pixel, HvExtremesRow *sums)
{
  while (*pixel + 1 < n && edges[*pixel + 1] <= group->first)
    ++*pixel;
  hv_extremes_add (&sums[*pixel], group);
}

gboolean
hv_trace_sample_counter (HvDb *db, HvLocationId location, guint32 counter, const HvPixels *pixels,
                         HvReadings *readings, GError **error)
{
  g_autofree gint64 *edges = pixels->n > 0 ? hv_pixels_dup_edges (pixels) : NULL;
  g_autofree HvExtremesRow *sums = g_new0 (HvExtremesRow, pixels->n);
  g_auto (Walk) walk = {0};
  guint pixel = 0;
  gsize first, end;

  if (pixels->n == 0)
    return TRUE;
  if (!walk_start (&walk, db, &(HvTrack){location, HV_TRACK_COUNTER, counter}, HV_TRACK_EXTREMES, edges[0],
                   edges[pixels->n], error))
    return FALSE;
  while (walk.next < walk.end) {
    if (!walk_step (&walk, has_fine_groups, edges[1] - edges[0], error))
      return FALSE;
    for (find_rows (&walk, &first, &end); first < end; first++) {
      const gint64 *row = hv_rows_get (&walk.piece->rows, first);
      HvExtremesRow group =
          walk.level > 0 ? *(const HvExtremesRow *) row : hv_extremes_of_reading ((const HvCounterRow *) row);

      add_group (&group, edges, pixels->n, &pixel, sums);
    }
  }
  for (guint i = 0; i < pixels->n; i++)
    readings[i] = (HvReadings){sums[i].count, hv_real_from_bits (sums[i].min),
                               hv_real_from_bits (sums[i].max), hv_real_from_bits (sums[i].sum)};
  return TRUE;
}
