/* The quartiles, with whiskers to the least and the greatest value. Beside them are the locations themselves,
 * as dots or as bars of their number, since a box alone hides that there are two groups. */
#include "views/system/system-chart-private.h"

#include <math.h>

#define BAND_HEIGHT 7
#define LABEL_WIDTH 116
#define NAME_WIDTH 46
#define MAX_WIDTH 640

typedef struct {
  HvSystemChart base;
  HvRect plot;
  HvRect swarm, box, labels; /* the plot's three columns */
  HvAxis axis;
  guint32 fullest; /* the greatest count of a band */
} BoxPlot;

static double
get_y (const BoxPlot *self, double value)
{
  return hv_system_chart_get_y (self->plot, &self->axis, value);
}

static void
draw_band (const BoxPlot *self, HvCanvas *canvas, guint item)
{
  const HvBin *bin = hv_system_chart_get_bin (&self->base, item);
  HvRect band = hv_chart_get_rect (&self->base.chart, item);
  HvColor grey = hv_system_chart_get_color (&(HvBin){0}, canvas->theme);
  double middle = round (self->swarm.x + self->swarm.width / 2);

  if (bin->count == 0)
    return;
  if (self->fullest * BAND_HEIGHT <= self->swarm.width) {
    for (guint32 i = 0; i < bin->count; i++) {
      guint32 index = self->base.order.indices[bin->first + i];
      HvRect dot = {middle + (i - bin->count / 2.0) * BAND_HEIGHT,
                    get_y (self, self->base.spread->values[index]) - 2.5, 6, 6};

      hv_canvas_fill_rounded (canvas, dot, 3,
                              self->base.chosen == NULL || self->base.chosen[index] ? canvas->theme->accent
                                                                                    : grey);
    }
    return;
  }

  double all = ceil (self->swarm.width / 2 * bin->count / self->fullest);
  double chosen = ceil (self->swarm.width / 2 * bin->n_chosen / self->fullest);
  hv_canvas_fill (canvas, (HvRect){middle - all, band.y + 1, 2 * all, band.height - 1}, grey);
  hv_canvas_fill (canvas, (HvRect){middle - chosen, band.y + 1, 2 * chosen, band.height - 1},
                  canvas->theme->accent);
}

static void
draw_box (const BoxPlot *self, HvCanvas *canvas)
{
  const HvTheme *theme = canvas->theme;
  const HvSpreadSummary *summary = &self->base.summary;
  HvRect box = self->box;
  double middle = box.x + box.width / 2;
  double mean = get_y (self, summary->mean);

  box.y = get_y (self, summary->upper_quartile);
  box.height = get_y (self, summary->lower_quartile) - box.y + 1;
  hv_canvas_vline (canvas, middle, get_y (self, summary->max), get_y (self, summary->min), theme->text);
  hv_canvas_hline (canvas, middle - 10, middle + 11, get_y (self, summary->max), theme->text);
  hv_canvas_hline (canvas, middle - 10, middle + 11, get_y (self, summary->min), theme->text);
  hv_canvas_fill (canvas, box, hv_color_mix (theme->background, theme->accent, 0.3));
  hv_canvas_outline (canvas, box, 0, 1, theme->text);
  hv_canvas_fill (canvas, (HvRect){box.x, get_y (self, summary->median) - 1, box.width, 3}, theme->text);
  hv_system_chart_draw_mean (canvas, box.x - 5, mean, box.x + box.width + 5, mean);
}

static HvNumberText
format_quartile (const BoxPlot *self, double value)
{
  HvAxis finer = self->axis;

  if (finer.max - finer.min > fabs (finer.max) / 20)
    return hv_system_chart_format (&self->base, value);

  /* With the usual three digits they would all read the same. */
  finer.decimals++;
  return hv_axis_format (&finer, value);
}

static void
draw_labels (const BoxPlot *self, HvCanvas *canvas)
{
  static const char *const names[] = {"Max", "Q3", "Median", "Q1", "Min"};
  enum {
    N = G_N_ELEMENTS (names)
  };
  const HvSpreadSummary *summary = &self->base.summary;
  const double values[N] = {summary->max, summary->upper_quartile, summary->median, summary->lower_quartile,
                            summary->min};
  double ys[N];

  /* Labels that would overlap move down, and back up where the plot ends. */
  for (int i = 0; i < N; i++)
    ys[i] = fmax (get_y (self, values[i]), i > 0 ? ys[i - 1] + HV_LINE_HEIGHT : 0);
  for (int i = N - 1; i >= 0; i--)
    ys[i] = fmin (ys[i], i + 1 < N ? ys[i + 1] - HV_LINE_HEIGHT : self->plot.y + self->plot.height);

  for (int i = 0; i < N; i++) {
    HvRect room = {self->labels.x, ys[i] - HV_LINE_HEIGHT / 2.0, self->labels.width, HV_LINE_HEIGHT};

    cairo_move_to (canvas->cr, self->box.x + self->box.width + 7, get_y (self, values[i]) + 0.5);
    cairo_line_to (canvas->cr, room.x - 3, ys[i] + 0.5);
    hv_canvas_set_color (canvas, canvas->theme->line, 1);
    cairo_set_line_width (canvas->cr, 1);
    cairo_stroke (canvas->cr);
    hv_canvas_text (canvas, room, names[i], HV_TEXT_SMALL, canvas->theme->dim_text);
    room.x += NAME_WIDTH;
    room.width -= NAME_WIDTH;
    hv_canvas_text (canvas, room, format_quartile (self, values[i]).text, HV_TEXT_SMALL, canvas->theme->text);
  }
}

static void
draw (const HvChart *chart, HvCanvas *canvas)
{
  const BoxPlot *self = (const BoxPlot *) chart;

  hv_system_chart_draw_frame (&self->base, canvas);
  hv_axis_draw_left (&self->axis, canvas, self->plot, chart->body);
  for (guint i = 0; i < chart->items->len; i++)
    draw_band (self, canvas, i);
  if (self->base.summary.n == 0)
    return;
  draw_box (self, canvas);
  draw_labels (self, canvas);
}

static void
lay_out_columns (BoxPlot *self, double height)
{
  HvRect body = self->base.chart.body;
  double width = fmin (body.width, MAX_WIDTH);
  double left = round ((body.width - width) / 2) + 4 + hv_axis_get_label_width (&self->axis);
  double right = round ((body.width + width) / 2) - 4 - LABEL_WIDTH;

  self->plot = (HvRect){left, body.y + 12, fmax (right - 18 - left, 1), height};
  self->swarm = (HvRect){left + 2, self->plot.y, fmax (self->plot.width * 0.62 - 10, 1), height};
  self->box = (HvRect){round (left + self->plot.width * 0.66), self->plot.y,
                       2 * floor (self->plot.width * 0.15) + 1, height};
  self->labels = (HvRect){right, self->plot.y, LABEL_WIDTH, height};
}

HvChart *
hv_system_box_plot_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport)
{
  static const HvChartKind kind = {sizeof (BoxPlot), draw, hv_system_chart_describe_bin,
                                   hv_system_chart_clear};
  HvSystemChart *base = hv_system_chart_begin (&kind, spread, options, viewport);
  BoxPlot *self = (BoxPlot *) base;
  double height = fmax (base->chart.body.height - 12 - 16, 1);
  guint n = (guint) fmax (height / BAND_HEIGHT, 1);

  self->axis = hv_axis_make (hv_system_chart_get_min (base), hv_system_chart_get_max (base), spread->unit,
                             fmin (height / 36, 10), HV_AXIS_ROUND_ENDS);
  lay_out_columns (self, height);
  base->order = spread->by_value;
  base->bins = hv_spread_read_histogram (spread, self->axis.min, (self->axis.max - self->axis.min) / n, n,
                                         base->chosen);
  for (guint i = 0; i < n; i++) {
    double bottom = round (self->plot.y + height - height * i / n);
    double top = round (self->plot.y + height - height * (i + 1) / n);

    self->fullest = MAX (self->fullest, hv_system_chart_get_bin (base, i)->count);
    hv_chart_add_item (&base->chart, (HvRect){self->plot.x, top, self->plot.width, bottom - top}, i);
  }
  return &base->chart;
}
