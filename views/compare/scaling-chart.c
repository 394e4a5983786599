#include "views/compare/scaling-chart.h"

#include "base/names.h"
#include "views/chart/change-color.h"
#include "views/chart/palette.h"
#include "views/compare/scaling-fetch.h"

#include <math.h>

#define ROW_HEIGHT 24
#define TITLES_Y 48
#define WHOLE_RUN_Y (TITLES_Y + ROW_HEIGHT)
#define HEAD_HEIGHT (WHOLE_RUN_Y + ROW_HEIGHT + 1)
#define MEAN_WIDTH 92
#define LOSS_WIDTH 76
#define MIN_NAME_WIDTH 170
#define MAX_NAME_WIDTH 460
#define SWATCH 10
#define PADDING 8

typedef struct {
  HvChart chart;
  HvDb *db;
  HvScaling *scaling;
  const char *unit;
  HvFunctionId selected;

  double name_width;
  double mean_width;  /* 0 where there is no room for means */
  guint first_column; /* nor, perhaps, for the smallest runs */
} ScalingChart;

static double
get_x (const ScalingChart *self, guint column)
{
  guint n_before = column - self->first_column;
  guint n_losses = n_before - (self->first_column == 0 && column > 0);

  return HV_CHART_MARGIN + self->name_width + n_before * self->mean_width + n_losses * LOSS_WIDTH;
}

static void
lay_out_columns (ScalingChart *self)
{
  guint n = self->scaling->n_runs;
  double right = self->chart.viewport.width - HV_CHART_MARGIN;

  self->name_width = MIN_NAME_WIDTH;
  self->mean_width = MEAN_WIDTH;
  if (get_x (self, n) > right)
    self->mean_width = 0;
  while (self->first_column + 1 < n && get_x (self, n) > right)
    self->first_column++;
  self->name_width = CLAMP (MIN_NAME_WIDTH + right - get_x (self, n), MIN_NAME_WIDTH, MAX_NAME_WIDTH);
}

static const char *
get_name (const ScalingChart *self, gsize row)
{
  return hv_db_get_function_name (self->db, self->scaling->functions[row]);
}

static void
draw_figures (const ScalingChart *self, HvCanvas *canvas, gsize row, double y, guint style)
{
  const HvScaling *scaling = self->scaling;

  for (guint i = self->first_column; i < scaling->n_runs; i++) {
    double mean = scaling->means[row * scaling->n_runs + i],
           loss = scaling->losses[row * scaling->n_runs + i];
    HvRect cell = {get_x (self, i) + self->mean_width, y + 1, LOSS_WIDTH - PADDING, ROW_HEIGHT - 2};
    HvColor fill = hv_change_fill (canvas->theme, loss);
    gboolean stands_out = fabs (loss) >= 0.0005;

    if (self->mean_width > 0)
      hv_canvas_text (canvas, (HvRect){get_x (self, i), y, MEAN_WIDTH - PADDING, ROW_HEIGHT},
                      mean != 0 ? hv_format_value (mean, self->unit).text : "0", style | HV_TEXT_RIGHT,
                      mean != 0 ? canvas->theme->text : canvas->theme->line);
    if (i == 0)
      continue;
    if (stands_out)
      hv_canvas_fill_rounded (canvas, cell, 3, fill);
    hv_canvas_text (canvas, hv_rect_inset (cell, 5, 0),
                    (loss > -1 ? hv_format_percent : hv_format_signed_percent) (loss).text,
                    style | HV_TEXT_RIGHT, stands_out ? hv_color_text_on (fill) : canvas->theme->dim_text);
  }
}

static void
draw_titles (const ScalingChart *self, HvCanvas *canvas)
{
  const HvScaling *scaling = self->scaling;
  HvColor ink = canvas->theme->dim_text;

  hv_canvas_text (canvas, (HvRect){HV_CHART_MARGIN, TITLES_Y, self->name_width, ROW_HEIGHT}, "Function",
                  HV_TEXT_SMALL, ink);
  for (guint i = self->first_column; i < scaling->n_runs; i++) {
    g_autofree char *title =
        g_strdup_printf ("%c on %u", hv_run_letter (scaling->runs[i]), scaling->sizes[i]);
    HvRect cell = {get_x (self, i), TITLES_Y, MEAN_WIDTH - PADDING, ROW_HEIGHT};

    if (self->mean_width > 0)
      hv_canvas_text (canvas, cell, title, HV_TEXT_SMALL | HV_TEXT_RIGHT, ink);
    cell = (HvRect){cell.x + self->mean_width, cell.y, LOSS_WIDTH - PADDING - 5, cell.height};
    if (i > 0)
      hv_canvas_text (canvas, cell, self->mean_width > 0 ? "Loss" : title, HV_TEXT_SMALL | HV_TEXT_RIGHT,
                      ink);
  }
}

static void
draw_head (const ScalingChart *self, HvCanvas *canvas)
{
  const HvTheme *theme = canvas->theme;
  double width = self->chart.viewport.width;
  HvRect line = {HV_CHART_MARGIN, 8, width - 2 * HV_CHART_MARGIN, HV_LINE_HEIGHT};
  gboolean grows = hv_scaling_grows (self->scaling);

  hv_canvas_text (canvas, line, self->chart.summary->str, HV_TEXT_BOLD, theme->text);
  line.y += HV_LINE_HEIGHT + 3;
  hv_canvas_text (
      canvas, line,
      grows ? HV_SCALING_LEGEND
            : "These runs have one size: to see scaling, compare runs on different numbers of threads",
      HV_TEXT_SMALL, grows ? theme->dim_text : theme->emphasis);
  draw_titles (self, canvas);
  hv_canvas_fill (canvas, (HvRect){0, WHOLE_RUN_Y, width, ROW_HEIGHT}, theme->surface);
  hv_canvas_text (canvas, (HvRect){HV_CHART_MARGIN, WHOLE_RUN_Y, self->name_width, ROW_HEIGHT}, "Whole run",
                  HV_TEXT_BOLD, theme->text);
  draw_figures (self, canvas, 0, WHOLE_RUN_Y, HV_TEXT_BOLD);
}

static void
draw_function (const ScalingChart *self, HvCanvas *canvas, guint item)
{
  const HvTheme *theme = canvas->theme;
  HvRect rect = hv_chart_get_rect (&self->chart, item);
  HvFunctionId function = hv_scaling_chart_get_function (&self->chart, item);
  HvRect room = {HV_CHART_MARGIN + SWATCH + 6, rect.y, self->name_width - SWATCH - 6, ROW_HEIGHT};
  g_autofree char *shortened = hv_name_shorten (get_name (self, item + 1));
  g_autofree char *name = hv_canvas_fit_name (canvas, shortened, room.width, HV_TEXT_LEFT);

  if (function == self->selected)
    hv_canvas_fill (canvas, rect, hv_color_mix (theme->background, theme->accent, 0.2));
  hv_canvas_fill_rounded (canvas,
                          (HvRect){HV_CHART_MARGIN, rect.y + (ROW_HEIGHT - SWATCH) / 2.0, SWATCH, SWATCH}, 2,
                          hv_palette_db_function (self->db, function));
  hv_canvas_text (canvas, room, name, HV_TEXT_LEFT, theme->text);
  draw_figures (self, canvas, item + 1, rect.y, 0);
}

static void
draw (const HvChart *chart, HvCanvas *canvas)
{
  draw_head ((const ScalingChart *) chart, canvas);
  hv_chart_clip_body (chart, canvas);
  for (guint item = 0; item < chart->items->len; item++)
    draw_function ((const ScalingChart *) chart, canvas, item);
  cairo_restore (canvas->cr);
}

static void
describe (const HvChart *chart, guint item, GString *text)
{
  const ScalingChart *self = (const ScalingChart *) chart;
  const HvScaling *scaling = self->scaling;
  gsize first = ((gsize) item + 1) * scaling->n_runs;

  hv_chart_append_name (text, get_name (self, item + 1));
  for (guint i = 0; i < scaling->n_runs; i++)
    g_string_append_printf (text, "\n%c on %u: %s%s%s", hv_run_letter (scaling->runs[i]), scaling->sizes[i],
                            hv_format_value (scaling->means[first + i], self->unit).text,
                            i > 0 ? ", loss " : "",
                            i > 0 ? hv_format_percent (scaling->losses[first + i]).text : "");
}

static void
clear (HvChart *chart)
{
  ScalingChart *self = (ScalingChart *) chart;

  g_clear_pointer (&self->scaling, hv_scaling_free);
  hv_db_unref (self->db);
}

HvChart *
hv_scaling_chart_new (HvProfile *profile, HvScalingQuestion question, HvFunctionId selected,
                      HvViewport viewport, GCancellable *cancellable, GError **error)
{
  static const HvChartKind kind = {sizeof (ScalingChart), draw, describe, clear};
  g_autoptr (HvChart) chart = hv_chart_new (&kind, viewport);
  ScalingChart *self = (ScalingChart *) chart;

  self->db = hv_db_ref (hv_profile_get_db (profile));
  self->unit = hv_db_get_metrics (self->db, NULL)[question.measure.metric].unit;
  self->selected = selected;
  chart->body = (HvRect){0, HEAD_HEIGHT, viewport.width, fmax (viewport.height - HEAD_HEIGHT, 1)};

  /* With one more on either side, for the keyboard to move to. */
  question.first = (guint32) fmax (viewport.top / ROW_HEIGHT - 1, 0);
  question.limit = (guint32) (chart->body.height / ROW_HEIGHT) + 4;
  if ((self->scaling = hv_fetch_scaling (profile, &question, cancellable, error)) == NULL)
    return NULL;

  g_autofree char *title = hv_scaling_dup_title (self->scaling, &question, self->db);
  g_string_assign (chart->summary, title);
  chart->extent = (double) self->scaling->n_functions * ROW_HEIGHT;
  lay_out_columns (self);
  for (guint32 row = 1; row < self->scaling->n_rows; row++) {
    double y = HEAD_HEIGHT + (double) (question.first + row - 1) * ROW_HEIGHT - viewport.top;

    hv_chart_add_item (chart, (HvRect){0, y, viewport.width, ROW_HEIGHT}, self->scaling->functions[row]);
  }
  return g_steal_pointer (&chart);
}

HvFunctionId
hv_scaling_chart_get_function (const HvChart *chart, guint item)
{
  return ((const ScalingChart *) chart)->scaling->functions[item + 1];
}
