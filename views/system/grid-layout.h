/* Fits the panels of a grid into a rectangle, with cells as large as they can be. A grid of one tall panel is
 * cut into several side by side, and one of a single dimension is wrapped like text. */
#pragma once

#include "db/charts/grid.h"
#include "views/chart/canvas.h"

typedef struct {
  gboolean wrapped;          /* a panel's row has `n_columns` consecutive rows of the grid */
  gboolean transposed;       /* a panel's rows are the grid's columns */
  guint32 n_rows, n_columns; /* of a panel */
  guint32 n_panels;
  guint32 panels_across;
  gboolean labelled; /* there is room for numbers around each panel */
  double left, top;  /* that room */
  double gap;
  double cell_width, cell_height; /* whole numbers, unless they are tiny */
  double x, y;
} HvGridLayout;

HvGridLayout hv_grid_layout_make (const HvGrid *grid, HvRect room);
/* Where a panel's cells are. */
HvRect hv_grid_layout_get_panel (const HvGridLayout *self, guint32 panel);
HvRect hv_grid_layout_get_cell (const HvGridLayout *self, const HvGridPoint *point);
