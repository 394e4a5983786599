#include "views/system/grid-layout.h"

#include <math.h>

#define MAX_CELL 72
#define MAX_ASPECT 3
#define MIN_LABELLED_CELL 4
#define LABEL_HEIGHT 16

static guint32
divide_up (guint32 a, guint32 b)
{
  return (guint32) (((guint64) a + b - 1) / b);
}

static void
size_cells (HvGridLayout *self, HvRect room)
{
  guint32 down = divide_up (self->n_panels, self->panels_across);
  double width = ((room.width + self->gap) / self->panels_across - self->gap - self->left) / self->n_columns;
  double height = ((room.height + self->gap) / down - self->gap - self->top) / self->n_rows;
  double side = fmax (fmin (width, height), 0);

  self->cell_width = CLAMP (fmin (width, side * MAX_ASPECT), 0, MAX_CELL);
  self->cell_height = CLAMP (fmin (height, side * 1.5), 0, MAX_CELL);
}

static double
get_score (const HvGridLayout *self)
{
  return self->cell_width * self->cell_height * fmin (self->cell_width, self->cell_height);
}

static void
try_arrangements (HvGridLayout candidate, HvRect room, HvGridLayout *best)
{
  for (guint32 across = 1; across <= MIN (candidate.n_panels, (guint32) room.width + 1); across++) {
    candidate.panels_across = across;
    size_cells (&candidate, room);
    if (best->panels_across == 0 || get_score (&candidate) > get_score (best))
      *best = candidate;
  }
}

static HvGridLayout
arrange (const HvGrid *grid, HvGridLayout shape, HvRect room)
{
  guint32 length = shape.transposed ? grid->columns.n : grid->rows.n;
  HvGridLayout best = {0};

  shape.n_rows = length;
  shape.n_columns = shape.transposed ? grid->rows.n : grid->columns.n;
  shape.n_panels = grid->n_panels;
  try_arrangements (shape, room, &best);

  /* Powers of two line up with the way that ranks are placed on nodes. */
  for (guint32 part = 2; grid->n_panels == 1 && part < length && part < 1U << 30; part *= 2) {
    if (shape.wrapped) {
      shape.n_columns = part;
      shape.n_rows = divide_up (length, part);
    } else if (part >= 16) {
      shape.n_rows = part;
      shape.n_panels = divide_up (length, part);
    }
    try_arrangements (shape, room, &best);
  }
  return best;
}

static double
measure_row_labels (const HvGridAxis *axis)
{
  guint32 highest = 0;

  for (guint32 i = 0; i < axis->n && axis->coordinates[i] < HV_GRID_UNNUMBERED; i++)
    highest = axis->coordinates[i];
  return 6 + 7 * floor (log10 (fmax (highest, 1)) + 1);
}

HvGridLayout
hv_grid_layout_make (const HvGrid *grid, HvRect room)
{
  HvGridLayout shape = {
      .wrapped = grid->columns.name == NULL,
      .transposed = grid->n_panels == 1 && grid->columns.n > MAX (grid->rows.n, 32),
      .labelled = TRUE,
      .gap = 8,
  };

  shape.left = measure_row_labels (shape.transposed ? &grid->columns : &grid->rows);
  shape.top = (shape.wrapped ? 0 : LABEL_HEIGHT) + (grid->n_panels > 1 ? LABEL_HEIGHT : 0);

  HvGridLayout self = arrange (grid, shape, room);
  for (int gap = 3; gap >= 0 && !shape.wrapped; gap -= 3) {
    if (fmin (self.cell_width, self.cell_height) >= (self.labelled ? MIN_LABELLED_CELL : 0.5))
      break;
    self = arrange (grid, (HvGridLayout){.transposed = shape.transposed, .gap = gap}, room);
  }
  if (fmin (self.cell_width, self.cell_height) >= MIN_LABELLED_CELL) {
    self.cell_width = floor (self.cell_width);
    self.cell_height = floor (self.cell_height);
  }

  double width = self.panels_across * (self.left + self.n_columns * self.cell_width + self.gap) - self.gap;
  self.x = round (room.x + (room.width - width) / 2);
  self.y = room.y;
  return self;
}

HvRect
hv_grid_layout_get_panel (const HvGridLayout *self, guint32 panel)
{
  double width = self->n_columns * self->cell_width;
  double height = self->n_rows * self->cell_height;
  guint32 line = panel / self->panels_across;

  return (HvRect){self->x + panel % self->panels_across * (self->left + width + self->gap) + self->left,
                  self->y + line * (self->top + height + self->gap) + self->top, width, height};
}

HvRect
hv_grid_layout_get_cell (const HvGridLayout *self, const HvGridPoint *point)
{
  guint32 row = self->transposed ? point->column : point->row;
  guint32 column = self->transposed ? point->row : point->column;

  if (self->wrapped) {
    column = row % self->n_columns;
    row /= self->n_columns;
  }

  HvRect panel = hv_grid_layout_get_panel (self, point->panel + row / self->n_rows);
  return (HvRect){panel.x + column * self->cell_width, panel.y + row % self->n_rows * self->cell_height,
                  self->cell_width, self->cell_height};
}
