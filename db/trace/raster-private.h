/* Finds the group of functions that takes most of each cell of a row of time, and its path that does. Were
 * paths to compete by themselves, one long wait would hide computation that is spread over many. Any path
 * beats the idle one, however short it is, so that no call vanishes between long gaps. Sketches and pictures
 * are both made this way. */
#pragma once

#include "db/trace/stream.h"
#include "db/trace/trace.h"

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
  guint32 groups; /* a bit for each that a path has */
} HvShares;

/* The first is the idle one, whatever its group. */
void hv_shares_add_path (HvShares *self, HvGroup group);
/* Forgets the paths, and keeps the memory. */
void hv_shares_reset (HvShares *self);
void hv_shares_clear (HvShares *self);

/* What a group has in the cell being filled. */
typedef struct {
  gint64 time;
  gint64 best; /* one more than the time of its winner */
  HvPath winner;
} HvGroupShare;

typedef struct {
  HvShares *shares;
  const gint64 *edges; /* n + 1, ascending */
  guint n;
  HvPixelSpan *spans;
  guint last_span;
  guint cell;       /* the one being filled */
  gboolean is_open; /* it has shares */
  HvGroupShare groups[HV_N_GROUPS + 1];
} HvRaster;

/* `spans` has room for `n` + 1. Their values will be paths. */
HvRaster hv_raster (HvShares *shares, const gint64 *edges, HvPixelSpan *spans, guint n);
/* path[i] lasts from time[i] to time[i + 1], for i below `n`. Stretches come in order of time. */
void hv_raster_add (HvRaster *self, const gint64 *time, const HvPath *path, gsize n);
/* Returns the number of spans. */
guint hv_raster_finish (HvRaster *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvShares, hv_shares_clear)
