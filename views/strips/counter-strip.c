/* One location's counter: a line for the mean in each pixel, in a band from the least to the greatest. */
#include "views/strips/counters.h"

#include "views/chart/axis.h"
#include "views/chart/chart.h"
#include "views/timeline/ruler.h"
#include "views/timeline/strip-wire.h"

#include <math.h>

#define CAPTION_HEIGHT 24
#define PADDING 8

typedef struct {
  HvStrip strip;
  HvCounterChoice choice;
  char *caption;
  HvCurvePoint *points; /* for each bin */
  double min, max;      /* NaN when the range has no curve */
} Counter;

/* The selected one if it has the counter; failing that, one of its process or the first. */
static HvLocationId
choose_location (const HvStripQuestion *question, const HvLocationSet *measured)
{
  const HvLocation *all = hv_db_get_locations (question->db, NULL);

  if (question->selected == HV_NONE)
    return measured->ids[0];
  if (hv_location_set_contains (measured, question->selected))
    return question->selected;
  for (guint32 i = 0; i < measured->n; i++)
    if (all[measured->ids[i]].parent == all[question->selected].parent)
      return measured->ids[i];
  return measured->ids[0];
}

static gboolean
answer (HvStrip *strip, GCancellable *cancellable G_GNUC_UNUSED, GError **error)
{
  Counter *self = (Counter *) strip;
  guint n = hv_strip_get_bins (strip).n;

  if (!hv_counter_choice_init (&self->choice, &strip->question, error))
    return FALSE;

  HvLocationId location = choose_location (&strip->question, self->choice.locations);
  self->points = g_new (HvCurvePoint, n);
  if (!hv_counter_choice_sample (&self->choice, strip, location, self->points, error))
    return FALSE;

  g_autofree char *name = hv_counter_dup_location_name (&self->choice, strip->question.db, location);
  self->caption = g_strdup_printf ("%s on %s", self->choice.title, name);
  self->min = self->max = NAN;
  for (guint i = 0; i < n; i++) {
    self->min = fmin (self->min, self->points[i].min);
    self->max = fmax (self->max, self->points[i].max);
  }
  hv_chart_append_name (strip->summary, self->caption);
  if (!isnan (self->min))
    g_string_append_printf (strip->summary, ", from %s to %s",
                            hv_format_value (self->min, self->choice.unit).text,
                            hv_format_value (self->max, self->choice.unit).text);
  return TRUE;
}

static void
wire_answer (HvStrip *strip, HvWire *wire)
{
  Counter *self = (Counter *) strip;
  guint thinning = hv_wire_thinning (wire, HV_CURVES_BUDGET), n = hv_strip_get_bins (strip).n;
  double *figures = hv_wire_struct (wire, &self->points, n * sizeof *self->points);
  gsize width = sizeof *self->points / sizeof *figures;

  hv_wire_counter_choice (wire, &self->choice);
  hv_wire_text (wire, &self->caption);
  hv_wire_double (wire, &self->min);
  hv_wire_double (wire, &self->max);
  for (gsize i = 0; i < width; i++)
    hv_wire_curve (wire, figures + i, n, width, thinning);
}

static double
get_y (const HvAxis *axis, HvRect plot, double value)
{
  return plot.y + plot.height * (1 - CLAMP (hv_axis_fraction (axis, value), 0, 1));
}

static void
draw_band (const Counter *self, HvCanvas *canvas, const HvAxis *axis, HvRect plot)
{
  for (guint column = 0; column < (guint) plot.width; column++) {
    HvCurvePoint point = self->points[hv_strip_get_bin (&self->strip, column)];

    if (point.min < point.max) {
      double top = floor (get_y (axis, plot, point.max));

      cairo_rectangle (canvas->cr, plot.x + column, top, 1, ceil (get_y (axis, plot, point.min)) - top);
    }
  }
  hv_canvas_set_color (canvas, canvas->theme->accent, 0.3);
  cairo_fill (canvas->cr);
}

static void
draw_mean (const Counter *self, HvCanvas *canvas, const HvAxis *axis, HvRect plot)
{
  gboolean is_down = FALSE;

  for (guint column = 0; column < (guint) plot.width; column++) {
    double mean = self->points[hv_strip_get_bin (&self->strip, column)].mean;

    if (!isnan (mean) && !is_down)
      cairo_move_to (canvas->cr, plot.x + column, get_y (axis, plot, mean));
    is_down = !isnan (mean);
    if (is_down)
      cairo_line_to (canvas->cr, plot.x + column + 0.5, get_y (axis, plot, mean));
  }
  hv_canvas_set_color (canvas, canvas->theme->accent, 1);
  cairo_set_line_width (canvas->cr, 1.5);
  cairo_set_line_join (canvas->cr, CAIRO_LINE_JOIN_BEVEL);
  cairo_set_line_cap (canvas->cr, CAIRO_LINE_CAP_SQUARE);
  cairo_stroke (canvas->cr);
}

static void
draw (const HvStrip *strip, HvCanvas *canvas)
{
  const Counter *self = (const Counter *) strip;
  HvRect all = hv_strip_question_get_plot (&strip->question);
  HvRect plot = {all.x, CAPTION_HEIGHT, all.width, fmax (all.height - CAPTION_HEIGHT - PADDING, 1)};

  hv_ruler_draw_grid (canvas, &strip->question);
  hv_canvas_fill (canvas, (HvRect){all.x, 0, all.width, CAPTION_HEIGHT}, canvas->theme->background);
  hv_canvas_text (canvas, (HvRect){all.x, 2, all.width, HV_LINE_HEIGHT}, self->caption, HV_TEXT_SMALL,
                  canvas->theme->text);
  if (isnan (self->min)) {
    hv_canvas_text (canvas, plot, "No readings in this range", HV_TEXT_CENTER, canvas->theme->dim_text);
    return;
  }

  /* A rate is judged against zero, and a value against itself. */
  HvAxis axis = hv_axis_make (self->choice.spec.as_rate ? fmin (self->min, 0) : self->min, self->max,
                              self->choice.unit, fmax (plot.height / 24, 2), HV_AXIS_ROUND_ENDS);
  hv_axis_draw_left (&axis, canvas, plot, (HvRect){0, 0, strip->question.width, all.height});
  draw_band (self, canvas, &axis, plot);
  draw_mean (self, canvas, &axis, plot);
}

static void
describe (const HvStrip *strip, double x, double y G_GNUC_UNUSED, GString *text)
{
  const Counter *self = (const Counter *) strip;
  guint column = hv_strip_get_column (strip, x);
  const char *unit = self->choice.unit;

  if (column == HV_NONE)
    return;

  HvCurvePoint point = self->points[hv_strip_get_bin (strip, column)];
  hv_chart_append_name (text, self->caption);
  if (point.min < point.max)
    g_string_append_printf (text, "\nMax: %s\nMean: %s\nMin: %s", hv_format_value (point.max, unit).text,
                            hv_format_value (point.mean, unit).text, hv_format_value (point.min, unit).text);
  else
    g_string_append_printf (text, "\n%s",
                            isnan (point.mean) ? "No reading" : hv_format_value (point.mean, unit).text);
  hv_strip_append_time (strip, x, text);
}

static void
clear (HvStrip *strip)
{
  Counter *self = (Counter *) strip;

  hv_counter_choice_clear (&self->choice);
  g_free (self->caption);
  g_free (self->points);
}

const HvStripKind hv_counter_strip = {
    .name = "counter",
    .title = "Counter timeline",
    .height = 120,
    .has_data = hv_counter_has_data,
    .options = HV_COUNTER_OPTIONS,
    .size = sizeof (Counter),
    .answer = answer,
    .wire = wire_answer,
    .draw = draw,
    .describe = describe,
    .clear = clear,
};
