/* A bar for each location, by rank or by value. With more locations than pixels, a column is solid as far as
 * all its locations reach and pale as far as any does, so no outlier is lost. */
#include "views/system/system-chart-private.h"

#include <math.h>

#define MAX_BAR_WIDTH 56
#define MIN_LABEL_PITCH 30

typedef struct {
  HvSystemChart base;
  HvRect plot;
  HvAxis axis;
  gboolean sorted;
  gboolean one_rank;
  gboolean has_threads; /* some rank has several locations */
} Plot;

static double
get_y (const Plot *self, double value)
{
  return hv_system_chart_get_y (self->plot, &self->axis, value);
}

static void
fill_range (const Plot *self, HvCanvas *canvas, HvRect column, double low, double high, HvColor color)
{
  double top = get_y (self, high);
  double height = fmax (get_y (self, low) - top, 1);

  if (low < high)
    hv_canvas_fill (
        canvas, (HvRect){column.x, high > 0 ? get_y (self, low) - height : top, column.width, height}, color);
}

static void
draw_column (const Plot *self, HvCanvas *canvas, guint item)
{
  const HvBin *bin = hv_system_chart_get_bin (&self->base, item);
  HvRect column = hv_chart_get_rect (&self->base.chart, item);
  HvColor color = hv_system_chart_get_color (bin, canvas->theme);
  double pitch = self->plot.width / self->base.bins->len;
  double gap = pitch >= 4 ? fmax (floor (pitch / 6), fmax (1, round (pitch - MAX_BAR_WIDTH))) : 0;

  if (isnan (bin->mean))
    return;
  column.x += ceil (gap / 2);
  column.width -= gap;
  if (bin->count > 1)
    fill_range (self, canvas, column, fmin (bin->min, 0), fmax (bin->max, 0),
                hv_color_mix (color, canvas->theme->background, 0.5));
  fill_range (self, canvas, column, fmin (bin->max, 0), fmax (bin->min, 0), color);
}

/* Draws a label under a range of locations, unless it would touch the one before. */
static void
draw_label (const Plot *self, HvCanvas *canvas, const char *text, guint32 first, guint32 end,
            double *free_from)
{
  double x = self->plot.x + self->plot.width * (first + end) / 2 / self->base.order.n;
  double half_span = self->plot.width * (end - first) / 2 / self->base.order.n;
  double width = hv_canvas_measure (canvas, text, HV_TEXT_SMALL) + 1;
  double left = fmin (x - width / 2, self->base.chart.body.width - width - 2);
  double bottom = self->plot.y + self->plot.height;

  if (left < *free_from)
    return;
  if (end - first > 1 && half_span >= 8)
    hv_canvas_hline (canvas, round (x - half_span + 3), round (x + half_span - 3), bottom + 3,
                     canvas->theme->line);
  else
    hv_canvas_vline (canvas, x, bottom + 1, bottom + 4, canvas->theme->line);
  hv_canvas_text (canvas, (HvRect){left, bottom + 4, width, HV_LINE_HEIGHT}, text, HV_TEXT_SMALL,
                  canvas->theme->dim_text);
  *free_from = left + width + 4;
}

static gint32
get_number (const Plot *self, guint32 position)
{
  const HvLocation *location = hv_system_chart_get_location (&self->base, position);

  if (self->sorted)
    return (gint32) position + 1;
  return self->one_rank ? location->thread : location->rank;
}

/* Ranks, threads or places in the order, at round numbers. */
static void
draw_numbers (const Plot *self, HvCanvas *canvas)
{
  guint32 n = self->base.order.n;
  gint32 highest = 0;
  gint32 lowest = G_MAXINT32;
  double free_from = 0;

  for (guint32 i = 0; i < n; i++) {
    highest = MAX (highest, get_number (self, i));
    lowest = MIN (lowest, get_number (self, i));
  }

  double pitch = 20 + 7 * floor (log10 (highest + 1.0) + 1);
  gint64 step = llround (
      hv_axis_make (0, fmax ((double) highest - lowest, 1), NULL, self->plot.width / pitch, HV_AXIS_WHOLE)
          .step);
  for (guint32 first = 0, end; first < n; first = end) {
    gint32 number = get_number (self, first);
    char text[16];

    for (end = first + 1; end < n && get_number (self, end) == number;)
      end++;
    if (number < 0 || (number % step != 0 && first > 0))
      continue;
    g_snprintf (text, sizeof text, "%d", number);
    draw_label (self, canvas, text, first, end, &free_from);
  }
}

static void
draw_location_names (const Plot *self, HvCanvas *canvas)
{
  double free_from = 0;

  for (guint32 i = 0; i < self->base.order.n; i++) {
    const HvLocation *location = hv_system_chart_get_location (&self->base, i);
    char text[32];

    if (self->has_threads && location->thread >= 0)
      g_snprintf (text, sizeof text, "%d.%d", location->rank, location->thread);
    else
      g_snprintf (text, sizeof text, "%d", location->rank);
    draw_label (self, canvas, text, i, i + 1, &free_from);
  }
}

static void
draw_bottom_axis (const Plot *self, HvCanvas *canvas)
{
  gboolean named =
      self->sorted && self->plot.width / self->base.order.n >= (self->has_threads ? MIN_LABEL_PITCH : 24);
  const char *caption = self->one_rank ? "thread" : "rank";

  if (named)
    caption = self->has_threads ? "rank.thread, largest first" : "rank, largest first";
  else if (self->sorted)
    caption = "locations, largest first";
  else if (self->has_threads && !self->one_rank)
    caption = "rank, with its threads";
  (named ? draw_location_names : draw_numbers) (self, canvas);
  hv_canvas_text (
      canvas, (HvRect){self->plot.x, self->plot.y + self->plot.height + 19, self->plot.width, HV_LINE_HEIGHT},
      caption, HV_TEXT_SMALL | HV_TEXT_CENTER, canvas->theme->dim_text);
}

static void
draw (const HvChart *chart, HvCanvas *canvas)
{
  const Plot *self = (const Plot *) chart;
  double mean = get_y (self, self->base.summary.mean);

  hv_system_chart_draw_frame (&self->base, canvas);
  hv_axis_draw_left (&self->axis, canvas, self->plot, chart->body);
  for (guint i = 0; i < chart->items->len; i++)
    draw_column (self, canvas, i);
  hv_system_chart_draw_mean (canvas, self->plot.x, mean, self->plot.x + self->plot.width, mean);
  draw_bottom_axis (self, canvas);
}

static void
look_at_ranks (Plot *self)
{
  const HvLocationSet *set = self->base.spread->locations;
  const HvLocation *locations = hv_db_get_locations (self->base.spread->db, NULL);
  guint32 n_repeats = 0;

  for (guint32 i = 1; i < set->n; i++)
    n_repeats += locations[set->ids[i]].rank == locations[set->ids[i - 1]].rank;
  self->has_threads = n_repeats > 0;
  self->one_rank = self->has_threads && n_repeats == set->n - 1;
}

HvChart *
hv_system_plot_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport)
{
  static const HvChartKind kind = {sizeof (Plot), draw, hv_system_chart_describe_bin, hv_system_chart_clear};
  HvSystemChart *base = hv_system_chart_begin (&kind, spread, options, viewport);
  Plot *self = (Plot *) base;
  HvRect body = base->chart.body;
  double height = fmax (body.height - 10 - 40, 1);

  self->sorted = options->display == HV_SYSTEM_SORTED_PLOT;
  self->axis =
      hv_axis_make (fmin (hv_system_chart_get_min (base), 0), fmax (hv_system_chart_get_max (base), 0),
                    spread->unit, fmin (height / 36, 10), HV_AXIS_ROUND_ENDS);
  look_at_ranks (self);

  double left = 4 + hv_axis_get_label_width (&self->axis);
  self->plot = (HvRect){left, body.y + 10, fmax (body.width - left - HV_CHART_MARGIN, 1), height};
  base->order = self->sorted ? spread->by_value : spread->by_id;
  base->bins = hv_spread_read_columns (spread, base->order, (guint) self->plot.width, base->chosen);
  hv_system_chart_add_columns (base, self->plot);
  return &base->chart;
}
