/* Finds the group of functions that takes most of each cell of a row of time, and its path that does. Were
 * paths to compete by themselves, one long wait would hide computation that is spread over many. Any path
 * beats the idle one, however short it is, so that no call vanishes between long gaps. Sketches and pictures
 * are both made this way. */
#pragma once

#include "db/trace/stream.h"

/* What a path has in the cell that was last seen with it. */
typedef struct {
  gint64 time;
  guint64 cell;
  guint32 group; /* HV_N_GROUPS for the idle path */
} HvShare;

/* Scratch memory that may serve one raster after another. Starts as zeros. */
typedef struct {
  HvShare *shares;
  gsize n, capacity;
  guint64 n_cells_seen;
} HvShares;

/* The first is the idle one, whatever its group. */
void hv_shares_add_path (HvShares *self, HvGroup group);
void hv_shares_clear (HvShares *self);

/* What a group has in the cell being filled. */
typedef struct {
  gint64 time;
  gint64 best; /* one more than the time of its winner */
  HvPath winner;
} HvGroupShare;

typedef struct {
  HvShares *shares;
  const gint64 *edges; /* n + 1, none below the one before; a cell of no width stays idle */
  HvPath *winners;     /* n */
  guint n;
  guint cell; /* the one being filled */
  HvGroupShare groups[HV_N_GROUPS + 1];
  guint32 seen; /* a bit for each group that has a share */
} HvRaster;

HvRaster hv_raster (HvShares *shares, const gint64 *edges, HvPath *winners, guint n);
/* path[i] lasts from time[i] to time[i + 1], for i below `n`. Stretches come in order of time. */
void hv_raster_add (HvRaster *self, const gint64 *time, const HvPath *path, gsize n);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvShares, hv_shares_clear)
