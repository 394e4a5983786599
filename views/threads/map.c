/* A row for each function and a column for each summary and thread. One metric is a cell's colour, and
 * another may be its area. */
#include "views/threads/thread-chart-private.h"

#include <math.h>

#define HEAD_HEIGHT 20
#define MAX_NAME_WIDTH 260
#define NAME_SHARE 0.27
#define SUMMARY_SHARE 0.08
#define NARROW_SUMMARY_WIDTH 36
#define N_SUMMARIES HV_THREADS_STDDEV /* a deviation has no place on the scale of the values */
#define MAX_CELL_WIDTH 96
#define MIN_CELL_WIDTH 2
#define MIN_SIZED_CELL_WIDTH 8
#define MIN_FIGURE_WIDTH 58
#define MIN_SIDE 2
#define LEGEND_WIDTH 220
#define LEGEND_HEIGHT (HV_HEAT_LEGEND_HEIGHT + 2 * HV_CHART_MARGIN)

static double
get_name_width (HvViewport viewport)
{
  return round (fmin (MAX_NAME_WIDTH, viewport.width * NAME_SHARE));
}

/* With room for a figure where the chart is wide enough. */
static double
get_summary_width (HvViewport viewport)
{
  return viewport.width * SUMMARY_SHARE > MIN_FIGURE_WIDTH ? MIN_FIGURE_WIDTH + 1 : NARROW_SUMMARY_WIDTH;
}

static double
get_bins_width (HvViewport viewport)
{
  return fmax (viewport.width - 2 * HV_CHART_MARGIN - get_name_width (viewport) -
                   N_SUMMARIES * get_summary_width (viewport) - HV_THREAD_GAP,
               1);
}

guint32
hv_thread_map_count_bins (const HvThreadOptions *options, HvViewport viewport)
{
  double n = get_bins_width (viewport) / (options->second != HV_NONE ? MIN_SIZED_CELL_WIDTH : MIN_CELL_WIDTH);

  return (guint32) CLAMP (n, 1, HV_THREAD_TABLE_MAX_BINS);
}

static gboolean
has_sizes (const HvThreadChart *self)
{
  return self->table->values[1] != NULL;
}

static guint
get_color_measure (const HvThreadChart *self)
{
  return has_sizes (self) && self->options.second_is_color;
}

static HvRect
place_entry (const HvThreadChart *self, guint32 entry, double y)
{
  double summary_width = get_summary_width (self->chart.viewport);

  if (entry < N_SUMMARIES)
    return (HvRect){self->plot.x + entry * summary_width, y, summary_width, HV_THREAD_ROW_HEIGHT};

  double start = self->plot.x + (self->first_entry == 0 ? N_SUMMARIES * summary_width + HV_THREAD_GAP : 0);
  double width = fmin (get_bins_width (self->chart.viewport) / (self->n_entries - HV_N_THREAD_SUMMARIES),
                       MAX_CELL_WIDTH);
  double left = round (start + (entry - HV_N_THREAD_SUMMARIES) * width);

  return (HvRect){left, y, round (start + (entry + 1 - HV_N_THREAD_SUMMARIES) * width) - left,
                  HV_THREAD_ROW_HEIGHT};
}

static gboolean
is_shown (guint32 entry)
{
  return entry != HV_THREADS_STDDEV;
}

/* Costs are measured from 0, and ratios from their least. */
static HvHeatScale
make_scale (const HvThreadChart *self, guint measure, guint32 first_column, guint32 end_column)
{
  HvHeatScale scale = hv_heat_scale (FALSE);

  if (hv_thread_chart_get_metric (self, measure)->aggregation == HV_AGGREGATE_SUM)
    hv_heat_scale_add (&scale, 0);
  for (guint32 column = first_column; column < end_column; column++) {
    hv_heat_scale_add (&scale,
                       hv_thread_chart_get_value (self, measure, (HvThreadCell){HV_THREADS_MIN, column}));
    hv_heat_scale_add (&scale,
                       hv_thread_chart_get_value (self, measure, (HvThreadCell){HV_THREADS_MAX, column}));
  }
  return scale;
}

void
hv_thread_map_lay_out (HvThreadChart *self)
{
  HvChart *chart = &self->chart;
  double top = HV_THREAD_HEADING_HEIGHT + HEAD_HEIGHT;
  double name_width = get_name_width (chart->viewport);

  chart->body = (HvRect){HV_CHART_MARGIN, top, fmax (chart->viewport.width - 2 * HV_CHART_MARGIN, 1),
                         fmax (chart->viewport.height - top - LEGEND_HEIGHT, 1)};
  chart->extent = (double) self->table->n_functions * HV_THREAD_ROW_HEIGHT;
  self->plot = (HvRect){chart->body.x + name_width, top, chart->body.width - name_width,
                        fmin (chart->body.height, chart->extent)};
  for (guint measure = 0; measure <= (guint) has_sizes (self); measure++)
    self->scales[measure] = make_scale (self, measure, 0, self->table->n_functions);
  for (guint32 column = 0; column < self->table->n_functions; column++) {
    double y = top + column * HV_THREAD_ROW_HEIGHT - round (chart->viewport.top);

    if (!hv_thread_chart_is_in_reach (self, y))
      continue;
    hv_thread_chart_add_cell (self, (HvRect){chart->body.x, y, name_width, HV_THREAD_ROW_HEIGHT},
                              (HvThreadCell){HV_NONE, column});
    for (guint32 entry = self->first_entry; entry < self->n_entries; entry++)
      if (is_shown (entry))
        hv_thread_chart_add_cell (self, place_entry (self, entry, y), (HvThreadCell){entry, column});
  }
}

static HvHeatScale
get_scale (const HvThreadChart *self, guint measure, guint32 column)
{
  return self->options.normalised ? make_scale (self, measure, column, column + 1) : self->scales[measure];
}

/* The area is in proportion to the value, but no value is too small to be seen. */
static HvRect
shrink (HvRect rect, double value, HvHeatScale scale)
{
  double share = sqrt (fabs (value) / fmax (fabs (scale.min), fabs (scale.max)));
  double width = fmax (round (rect.width * share), MIN_SIDE);
  double height = fmax (round (rect.height * share), MIN_SIDE);

  return (HvRect){rect.x + floor ((rect.width - width) / 2), rect.y + floor ((rect.height - height) / 2),
                  width, height};
}

static gboolean
has_value (double value)
{
  return value != 0 && !isnan (value);
}

static void
draw_cell (const HvThreadChart *self, HvCanvas *canvas, HvRect rect, HvThreadCell cell)
{
  guint colored = get_color_measure (self);
  double value = hv_thread_chart_get_value (self, colored, cell);
  double size = has_sizes (self) ? hv_thread_chart_get_value (self, !colored, cell) : 0;
  HvHeatScale scale = get_scale (self, colored, cell.column);
  HvColor color = isnan (value) ? canvas->theme->line
                                : hv_heat_scale_color (canvas->theme, hv_heat_scale_fraction (&scale, value));

  rect = (HvRect){rect.x, rect.y, rect.width - (rect.width >= MIN_SIZED_CELL_WIDTH), rect.height - 1};
  if (has_sizes (self))
    hv_canvas_fill (canvas, rect, canvas->theme->surface);
  if (!has_value (value) && !has_value (size))
    return;
  if (has_sizes (self)) {
    hv_canvas_fill (
        canvas, shrink (rect, has_value (size) ? size : NAN, get_scale (self, !colored, cell.column)), color);
    return;
  }
  hv_canvas_fill (canvas, rect, color);
  if (rect.width >= MIN_FIGURE_WIDTH)
    hv_canvas_text (canvas, rect, hv_format_value (value, hv_thread_chart_get_metric (self, 0)->unit).text,
                    HV_TEXT_CENTER | HV_TEXT_SMALL, hv_color_text_on (color));
}

static void
draw_name (const HvThreadChart *self, HvCanvas *canvas, HvRect rect, guint32 column)
{
  const HvTheme *theme = canvas->theme;
  g_autofree char *name = hv_thread_chart_dup_short_name (self, column);
  g_autofree char *fitted = hv_canvas_fit_name (canvas, name, rect.width - 26, HV_TEXT_LEFT);

  if (hv_thread_chart_is_selected (self, column))
    hv_canvas_fill (canvas, (HvRect){rect.x, rect.y, rect.width - 4, rect.height - 1},
                    hv_color_mix (theme->background, theme->accent, 0.25));
  hv_canvas_fill_rounded (canvas, (HvRect){rect.x + 3, rect.y + 5, 10, 10}, 2,
                          hv_thread_chart_get_color (self, theme, column));
  hv_canvas_text (canvas, (HvRect){rect.x + 18, rect.y, rect.width - 26, rect.height}, fitted, HV_TEXT_LEFT,
                  theme->text);
}

/* Where names would touch, every second, fourth... is left out. */
static void
draw_heads (const HvThreadChart *self, HvCanvas *canvas)
{
  g_autofree char *last = hv_thread_chart_dup_entry_name (self, self->n_entries - 1);
  double room = hv_canvas_measure (canvas, last, HV_TEXT_SMALL) + 10;
  double right = self->chart.viewport.width - HV_CHART_MARGIN;
  guint32 step = 1;

  while (step * (place_entry (self, self->n_entries, 0).x - place_entry (self, HV_N_THREAD_SUMMARIES, 0).x) <
             room * (self->n_entries - HV_N_THREAD_SUMMARIES) &&
         step < self->n_entries)
    step *= 2;
  for (guint32 entry = self->first_entry; entry < self->n_entries;
       entry += entry < HV_N_THREAD_SUMMARIES ? 1 : step) {
    g_autofree char *name = hv_thread_chart_dup_entry_name (self, entry);
    HvRect rect = place_entry (self, entry, HV_THREAD_HEADING_HEIGHT);
    gboolean is_sparse = entry >= HV_N_THREAD_SUMMARIES && step > 1;

    if (!is_shown (entry) || (is_sparse && rect.x + room > right))
      continue;
    if (is_sparse) {
      hv_canvas_vline (canvas, rect.x, rect.y + 4, rect.y + HEAD_HEIGHT, canvas->theme->line);
      rect = (HvRect){rect.x + 3, rect.y, room, rect.height};
    }
    hv_canvas_text (canvas, rect, name, HV_TEXT_SMALL | (is_sparse ? HV_TEXT_LEFT : HV_TEXT_CENTER),
                    canvas->theme->dim_text);
  }
}

static void
draw_legend (const HvThreadChart *self, HvCanvas *canvas)
{
  guint colored = get_color_measure (self);
  const HvMetric *metric = hv_thread_chart_get_metric (self, colored);
  const HvHeatScale percent = {.min = 0, .max = 100};
  HvRect bar = {self->plot.x, self->plot.y + self->plot.height + HV_CHART_MARGIN,
                fmin (LEGEND_WIDTH, self->plot.width / 2), HV_HEAT_LEGEND_HEIGHT};
  HvRect words = {bar.x + bar.width + 16, bar.y - 3, self->plot.width - bar.width - 16, HV_LINE_HEIGHT};
  g_autofree char *color = g_strdup_printf ("Colour: %s%s", metric->title,
                                            self->options.normalised ? ", scaled for each function" : "");

  hv_heat_scale_draw (self->options.normalised ? &percent : &self->scales[colored], canvas, bar,
                      self->options.normalised ? "%" : metric->unit);
  hv_canvas_text (canvas, words, color, HV_TEXT_SMALL, canvas->theme->text);
  if (!has_sizes (self))
    return;

  const HvMetric *sized = hv_thread_chart_get_metric (self, !colored);
  g_autofree char *size = g_strdup_printf (
      "Area: %s; a full cell is %s", sized->title,
      self->options.normalised
          ? "the function's maximum"
          : hv_format_value (fmax (self->scales[!colored].max, -self->scales[!colored].min), sized->unit)
                .text);

  words.y += HV_LINE_HEIGHT;
  hv_canvas_text (canvas, words, size, HV_TEXT_SMALL, canvas->theme->text);
}

void
hv_thread_map_draw (const HvChart *chart, HvCanvas *canvas)
{
  const HvThreadChart *self = (const HvThreadChart *) chart;

  hv_thread_chart_draw_heading (self, canvas);
  draw_heads (self, canvas);
  draw_legend (self, canvas);
  hv_chart_clip_body (chart, canvas);
  for (guint i = 0; i < chart->items->len; i++) {
    HvThreadCell cell = hv_thread_chart_get_cell (chart, i);

    if (cell.entry == HV_NONE)
      draw_name (self, canvas, hv_chart_get_rect (chart, i), cell.column);
    else
      draw_cell (self, canvas, hv_chart_get_rect (chart, i), cell);
  }
  cairo_restore (canvas->cr);
}
