/* The locations as a grid of cells, coloured by value. Locations that share a place, or that would be too
 * small to see, share a cell, which has the colour of the greatest of them. */
#include "views/system/system-chart-private.h"

#include "base/error.h"
#include "base/order.h"
#include "views/chart/palette.h"
#include "views/system/grid-layout.h"

#include <math.h>

#define CAPTION_HEIGHT 20
#define LEGEND_HEIGHT 40
#define MIN_CELL 3

typedef struct {
  HvSystemChart base; /* its order is ours to free */
  HvGrid *grid;
  HvGridLayout layout;
  guint32 *points; /* the grid's, for each position in the order */
} Topology;

static const HvGridPoint *
get_point (const Topology *self, guint32 index)
{
  return &g_array_index (self->grid->points, HvGridPoint, index);
}

static void
draw_cell (const Topology *self, HvCanvas *canvas, guint item)
{
  const HvTheme *theme = canvas->theme;
  const HvBin *bin = hv_system_chart_get_bin (&self->base, item);
  HvRect rect = hv_chart_get_rect (&self->base.chart, item);
  double min = hv_system_chart_get_min (&self->base);
  double max = hv_system_chart_get_max (&self->base);
  /* Differences of rounding alone must not fill the scale. */
  double heat = max - min > fabs (max) * 1e-9 ? (bin->max - min) / (max - min) : 0.25;
  HvColor fill = isnan (bin->max) ? theme->surface : hv_palette_heat (theme, heat);
  double gap = fmin (rect.width, rect.height) >= 6 ? 1 : 0;

  if (bin->n_chosen == 0)
    fill = hv_color_mix (fill, theme->surface, 0.85);
  rect.width -= gap;
  rect.height -= gap;
  hv_canvas_fill_rounded (canvas, rect, rect.height >= 14 ? 2 : 0, fill);
  if (rect.width < 44 || rect.height < HV_LINE_HEIGHT)
    return;

  HvNumberText value = hv_system_chart_format (&self->base, bin->max);
  if (hv_canvas_measure (canvas, value.text, HV_TEXT_SMALL) < rect.width - 2)
    hv_canvas_text (canvas, rect, value.text, HV_TEXT_SMALL | HV_TEXT_CENTER,
                    bin->n_chosen > 0 ? hv_color_text_on (fill) : theme->dim_text);
}

static void
draw_number (HvCanvas *canvas, const HvGridAxis *axis, guint64 index, HvRect box, guint style)
{
  char text[16];

  if (index >= axis->n || axis->coordinates[index] >= HV_GRID_UNNUMBERED)
    return;
  g_snprintf (text, sizeof text, "%u", axis->coordinates[index]);
  hv_canvas_text (canvas, box, text, HV_TEXT_SMALL | style, canvas->theme->dim_text);
}

/* The least power of two of cells that is `room` long. */
static guint32
get_label_step (double cell, double room)
{
  guint32 step = 1;

  while (step * cell < room && step < 1U << 30)
    step *= 2;
  return step;
}

static void
draw_numbers (const Topology *self, HvCanvas *canvas, guint32 panel)
{
  const HvGridLayout *layout = &self->layout;
  const HvGridAxis *rows = layout->transposed ? &self->grid->columns : &self->grid->rows;
  const HvGridAxis *columns = layout->transposed ? &self->grid->rows : &self->grid->columns;
  HvRect cells = hv_grid_layout_get_panel (layout, panel);
  guint64 first = self->grid->n_panels == 1 ? (guint64) panel * layout->n_rows : 0;

  for (guint32 row = 0; row < layout->n_rows; row += get_label_step (layout->cell_height, 14))
    draw_number (canvas, rows, layout->wrapped ? (guint64) row * layout->n_columns : first + row,
                 (HvRect){cells.x - layout->left, cells.y + row * layout->cell_height, layout->left - 4,
                          layout->cell_height},
                 HV_TEXT_RIGHT);
  for (guint32 column = 0; !layout->wrapped && column < layout->n_columns;
       column += get_label_step (layout->cell_width, columns->n <= 10 ? 11 : 26))
    draw_number (canvas, columns, column,
                 (HvRect){cells.x + (column + 0.5) * layout->cell_width - 20, cells.y - HV_LINE_HEIGHT, 40,
                          HV_LINE_HEIGHT},
                 HV_TEXT_CENTER);
}

static void
draw_panel_titles (const Topology *self, HvCanvas *canvas)
{
  for (guint32 i = 0; i < self->grid->points->len && self->grid->n_panels > 1; i++) {
    if (i > 0 && get_point (self, i)->panel == get_point (self, i - 1)->panel)
      continue;

    HvRect cells = hv_grid_layout_get_panel (&self->layout, get_point (self, i)->panel);
    g_autofree char *title = hv_grid_describe_point (self->grid, get_point (self, i), TRUE);
    hv_canvas_text (canvas,
                    (HvRect){cells.x - 4, cells.y - self->layout.top, cells.width + 8, HV_LINE_HEIGHT}, title,
                    HV_TEXT_SMALL | HV_TEXT_CENTER, canvas->theme->text);
  }
}

static void
draw_caption (const Topology *self, HvCanvas *canvas)
{
  const HvGrid *grid = self->grid;
  const HvRect *body = &self->base.chart.body;
  g_autoptr (GString) text = g_string_new (NULL);

  if (self->layout.wrapped)
    g_string_append_printf (text, "%s, line by line", grid->rows.name);
  else
    g_string_append_printf (text, "%s down, %s across",
                            self->layout.transposed ? grid->columns.name : grid->rows.name,
                            self->layout.transposed ? grid->rows.name : grid->columns.name);
  if (grid->n_panels > 1)
    g_string_append_printf (text, ", %u panels", grid->n_panels);
  hv_canvas_text (canvas,
                  (HvRect){HV_CHART_MARGIN, body->y, body->width - 2 * HV_CHART_MARGIN, HV_LINE_HEIGHT},
                  text->str, HV_TEXT_SMALL | HV_TEXT_CENTER, canvas->theme->dim_text);
}

static void
draw_legend (const Topology *self, HvCanvas *canvas)
{
  const HvRect *body = &self->base.chart.body;
  HvRect last = hv_grid_layout_get_panel (&self->layout, self->layout.n_panels - 1);
  double width = fmin (body->width - 2 * HV_CHART_MARGIN, 300);
  HvRect scale = {round ((body->width - width) / 2), round (last.y + last.height) + 10, width, 8};
  HvRect labels = {scale.x, scale.y + 10, width, HV_LINE_HEIGHT};

  hv_canvas_heat_scale (canvas, scale, 0);
  hv_canvas_text (canvas, labels,
                  hv_system_chart_format (&self->base, hv_system_chart_get_min (&self->base)).text,
                  HV_TEXT_SMALL, canvas->theme->dim_text);
  hv_canvas_text (canvas, labels,
                  hv_system_chart_format (&self->base, hv_system_chart_get_max (&self->base)).text,
                  HV_TEXT_SMALL | HV_TEXT_RIGHT, canvas->theme->dim_text);
}

static void
draw (const HvChart *chart, HvCanvas *canvas)
{
  const Topology *self = (const Topology *) chart;

  hv_system_chart_draw_frame (&self->base, canvas);
  draw_caption (self, canvas);
  for (guint i = 0; i < chart->items->len; i++)
    draw_cell (self, canvas, i);
  if (self->layout.labelled) {
    for (guint32 panel = 0; panel < self->layout.n_panels; panel++)
      draw_numbers (self, canvas, panel);
    draw_panel_titles (self, canvas);
  }
  draw_legend (self, canvas);
}

static void
describe (const HvChart *chart, guint item, GString *text)
{
  const Topology *self = (const Topology *) chart;
  const HvBin *bin = hv_system_chart_get_bin (&self->base, item);
  g_autofree char *place =
      hv_grid_describe_point (self->grid, get_point (self, self->points[bin->first]), FALSE);

  hv_system_chart_describe_bin (chart, item, text);
  if (*place != '\0')
    hv_chart_append_name (g_string_append (text, bin->count > 1 ? "\nThe first is at " : "\nAt "), place);
}

static void
clear (HvChart *chart)
{
  Topology *self = (Topology *) chart;

  hv_system_chart_clear (chart);
  hv_grid_free (self->grid);
  g_free (self->base.order.indices);
  g_free (self->points);
}

static HvRect
get_screen_cell (const Topology *self, guint32 point)
{
  HvRect cell = hv_grid_layout_get_cell (&self->layout, get_point (self, point));

  if (fmin (cell.width, cell.height) < MIN_CELL)
    return (HvRect){MIN_CELL * floor (cell.x / MIN_CELL), MIN_CELL * floor (cell.y / MIN_CELL),
                    MIN_CELL * ceil (fmax (cell.width, 1) / MIN_CELL),
                    MIN_CELL * ceil (fmax (cell.height, 1) / MIN_CELL)};
  return (HvRect){round (cell.x), round (cell.y), round (cell.x + cell.width) - round (cell.x),
                  round (cell.y + cell.height) - round (cell.y)};
}

/* Orders the points by their place on the screen, and makes an item of each place. */
static void
gather_cells (Topology *self)
{
  HvSystemChart *base = &self->base;
  guint32 n = self->grid->points->len;
  g_autofree guint64 *keys = g_new (guint64, n);

  for (guint32 i = 0; i < n; i++) {
    HvRect cell = get_screen_cell (self, i);

    keys[i] =
        (guint64) CLAMP (cell.y, 0, G_MAXUINT16) << 48 | (guint64) CLAMP (cell.x, 0, G_MAXUINT16) << 32 | i;
  }
  qsort (keys, n, sizeof *keys, hv_compare_u64);

  self->points = g_new (guint32, n);
  base->order = (HvOrder){n, g_new (guint32, n)};
  base->bins = g_array_new (FALSE, FALSE, sizeof (HvBin));
  for (guint32 i = 0, first = 0; i < n; i++) {
    self->points[i] = (guint32) keys[i];
    base->order.indices[i] = get_point (self, self->points[i])->index;
    if (i + 1 < n && keys[i + 1] >> 32 == keys[i] >> 32)
      continue;

    HvBin bin = hv_spread_read_bin (base->spread, base->order, first, i + 1 - first, base->chosen);
    g_array_append_val (base->bins, bin);
    hv_chart_add_item (&base->chart, get_screen_cell (self, self->points[first]), self->points[first]);
    first = i + 1;
  }
}

HvChart *
hv_system_topology_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport, GError **error)
{
  static const HvChartKind kind = {sizeof (Topology), draw, describe, clear};
  g_autoptr (HvGrid) grid = hv_grid_new (spread, options->topology);

  if (grid->points->len == 0) {
    hv_fail (error, HV_ERROR_INVALID, "the topology \"%s\" has none of these ranks and threads",
             grid->topology->name);
    return NULL;
  }

  Topology *self = (Topology *) hv_system_chart_begin (&kind, spread, options, viewport);
  HvRect body = self->base.chart.body;

  self->grid = g_steal_pointer (&grid);
  self->layout =
      hv_grid_layout_make (self->grid, (HvRect){HV_CHART_MARGIN, body.y + CAPTION_HEIGHT,
                                                fmax (body.width - 2 * HV_CHART_MARGIN, 1),
                                                fmax (body.height - CAPTION_HEIGHT - LEGEND_HEIGHT, 1)});
  gather_cells (self);
  return &self->base.chart;
}
