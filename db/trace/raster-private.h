/* Finds the path that takes most of each cell of a row of time. Any path beats the idle one, however short it
 * is, so that no call vanishes between long gaps. Sketches and pictures are both made this way. */
#pragma once

#include "db/trace/stream.h"

/* What a path has in the cell that was last seen with it. */
typedef struct {
  gint64 time;
  guint64 cell;
} HvShare;

/* Scratch memory that may serve one raster after another. Starts as zeros. */
typedef struct {
  HvShare *shares;
  gsize n;
  guint64 n_cells_seen;
} HvShares;

void hv_shares_reserve (HvShares *self, gsize n_paths);
void hv_shares_clear (HvShares *self);

typedef struct {
  HvShares *shares;
  const gint64 *edges; /* n + 1, none below the one before; a cell of no width stays idle */
  HvPath *winners;     /* n */
  guint n;
  guint cell; /* the one being filled */
  gint64 best;
} HvRaster;

HvRaster hv_raster (HvShares *shares, const gint64 *edges, HvPath *winners, guint n);
/* path[i] lasts from time[i] to time[i + 1], for i below `n`. Stretches come in order of time. */
void hv_raster_add (HvRaster *self, const gint64 *time, const HvPath *path, gsize n);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvShares, hv_shares_clear)
