/* The per-location values of one stored metric, as they lie in the file: each context's own cost, by the
 * database's context ids. A reader is one thread's; decoded chunks are cached across readers. */
#pragma once

#include "db/profile/profile.h"

typedef struct _HvCells HvCells;

typedef struct {
  guint32 n;
  const HvLocationId *locations; /* ascending */
  const double *values;          /* none is 0 */
} HvCellRow;

HvCells *hv_cells_open (HvDb *db, HvMetricId stored, GError **error);
/* Within the profile's range; other locations than the profile's may be among them. */
HvCells *hv_profile_open_cells (HvProfile *profile, HvMetricId stored, GCancellable *cancellable,
                                GError **error);
/* Whether it has cells for the metric. Where it has none, values on single locations are NaN. */
gboolean hv_profile_has_cells (HvProfile *profile, HvMetricId metric);
void hv_cells_free (HvCells *self);

/* The row is valid until the next call. Fastest in ascending order. */
gboolean hv_cells_read_row (HvCells *self, HvContextId context, HvCellRow *row, GError **error);
/* Joins the rows of contexts `first` to `end` - 1 into `sums`, which has one value for each location of the
 * database. Chunks that lie wholly in the range are not decoded: their sums are stored. */
gboolean hv_cells_add_range (HvCells *self, HvContextId first, HvContextId end, double *sums, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCells, hv_cells_free)

/* Cells that are in memory, and not in the file. */
typedef struct _HvCellTable HvCellTable;

typedef struct {
  HvContextId context;
  HvLocationId location;
  double value;
} HvLooseCell;

/* The locations of `cells` ascend. Those of one place add up. */
HvCellTable *hv_cell_table_new (const HvLooseCell *cells, gsize n, guint32 n_contexts);

/* Each context's own cost over all locations, or over `chosen` ones; `out` starts as zeros. */
gboolean hv_cells_read_sums (HvDb *db, HvMetricId stored, const HvLocationSet *chosen, double *out,
                             GCancellable *cancellable, GError **error);
