/* How many locations have a value in each of some ranges with round ends. */
#include "views/system/system-chart-private.h"

#include <math.h>

#define MIN_BAR_WIDTH 8

typedef struct {
  HvSystemChart base;
  HvRect plot;
  HvAxis values; /* its ticks are the ends of the ranges */
  HvAxis counts;
} Histogram;

static void
fill_count (const Histogram *self, HvCanvas *canvas, HvRect column, guint32 count, HvColor color)
{
  /* One straggler among thousands must still show. */
  double height = count > 0 ? fmax (round (column.height * hv_axis_fraction (&self->counts, count)), 2) : 0;

  hv_canvas_fill (canvas, (HvRect){column.x + 1, column.y + column.height - height, column.width - 1, height},
                  color);
}

static void
draw (const HvChart *chart, HvCanvas *canvas)
{
  const Histogram *self = (const Histogram *) chart;
  const HvRect *plot = &self->plot;
  HvAxis labels = hv_axis_make (self->values.min, self->values.max, self->base.spread->unit, plot->width / 52,
                                HV_AXIS_EXACT);
  double mean = plot->x + plot->width * hv_axis_fraction (&self->values, self->base.summary.mean);

  hv_system_chart_draw_frame (&self->base, canvas);
  hv_axis_draw_bottom (&labels, canvas, *plot, hv_rect_inset (chart->body, 2, 0));
  hv_axis_draw_left (&self->counts, canvas, *plot, chart->body);
  for (guint i = 0; i < chart->items->len; i++) {
    const HvBin *bin = hv_system_chart_get_bin (&self->base, i);
    HvRect column = hv_chart_get_rect (chart, i);

    fill_count (self, canvas, column, bin->count, hv_system_chart_get_color (&(HvBin){0}, canvas->theme));
    fill_count (self, canvas, column, bin->n_chosen, canvas->theme->accent);
  }
  hv_system_chart_draw_mean (canvas, mean, plot->y, mean, plot->y + plot->height);
  hv_canvas_text (canvas, (HvRect){plot->x, plot->y + plot->height + 19, plot->width, HV_LINE_HEIGHT},
                  "number of locations by value", HV_TEXT_SMALL | HV_TEXT_CENTER, canvas->theme->dim_text);
}

static void
describe (const HvChart *chart, guint item, GString *text)
{
  const HvAxis *values = &((const Histogram *) chart)->values;

  g_string_append_printf (text, "%s to %s\n", hv_axis_format (values, hv_axis_get_tick (values, item)).text,
                          hv_axis_format (values, hv_axis_get_tick (values, item + 1)).text);
  hv_system_chart_describe_bin (chart, item, text);
}

HvChart *
hv_system_histogram_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport)
{
  static const HvChartKind kind = {sizeof (Histogram), draw, describe, hv_system_chart_clear};
  HvSystemChart *base = hv_system_chart_begin (&kind, spread, options, viewport);
  Histogram *self = (Histogram *) base;
  HvRect body = base->chart.body;
  double height = fmax (body.height - 10 - 40, 1);
  double max_bins = fmin (10 + 2 * sqrt (spread->by_value.n), (body.width - 50) / MIN_BAR_WIDTH);
  guint32 tallest = 0;

  self->values = hv_axis_make (hv_system_chart_get_min (base), hv_system_chart_get_max (base), spread->unit,
                               max_bins, HV_AXIS_ROUND_ENDS);
  base->order = spread->by_value;
  base->bins = hv_spread_read_histogram (spread, self->values.first, self->values.step,
                                         MAX (self->values.n_ticks, 2) - 1, base->chosen);
  for (guint i = 0; i < base->bins->len; i++)
    tallest = MAX (tallest, hv_system_chart_get_bin (base, i)->count);
  self->counts = hv_axis_make (0, tallest, NULL, fmin (height / 36, 10), HV_AXIS_ROUND_ENDS | HV_AXIS_WHOLE);

  double left = 4 + hv_axis_get_label_width (&self->counts);
  self->plot = (HvRect){left, body.y + 10, fmax (body.width - left - HV_CHART_MARGIN, 1), height};
  hv_system_chart_add_columns (base, self->plot);
  return &base->chart;
}
