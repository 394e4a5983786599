/* A spread's locations on a topology of any number of dimensions, flattened to panels of rows and columns.
 * The first two dimensions that vary are the rows and columns, and each combination of the others is a panel.
 * Coordinates that no location has are left out, so a grid is never larger than its points make it. */
#pragma once

#include "db/charts/spread.h"

typedef struct {
  const char *name;
  guint32 n;
  guint32 *coordinates; /* ascending; HV_GRID_UNNUMBERED and above are places without a number */
} HvGridAxis;

#define HV_GRID_UNNUMBERED 0x80000000U

typedef struct {
  guint32 index; /* in the spread's locations */
  guint32 panel, row, column;
  guint32 source; /* the topology's point */
} HvGridPoint;

typedef struct {
  const HvTopology *topology; /* NULL for ranks by threads */
  HvGridAxis rows, columns;   /* the columns have no name when only one dimension varies */
  guint32 n_panels;
  GArray *panel_dimensions; /* guint32: those of the topology that tell panels apart */
  GArray *points;           /* HvGridPoint, by panel */
} HvGrid;

/* `topology` is an index of the database's, or HV_NONE for ranks by threads. */
HvGrid *hv_grid_new (const HvSpread *spread, guint32 topology);
void hv_grid_free (HvGrid *self);

/* Like "x 1, y 0, z 3": all of a point's coordinates, or those of its panel. Empty for ranks by threads. */
char *hv_grid_describe_point (const HvGrid *self, const HvGridPoint *point, gboolean panel_only);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvGrid, hv_grid_free)
