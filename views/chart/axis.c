#include "views/chart/axis.h"

#include <float.h>
#include <math.h>

#define LABEL_GAP 6
#define DIGIT_WIDTH 7.1
/* Leaves room for the arithmetic on a range. */
#define LARGEST (DBL_MAX / 1e12)

static void
choose_unit (HvAxis *self, double size, const char *unit)
{
  static const char *const times[] = {" ns", " µs", " ms", " s"};
  static const char *const counts[] = {"", " k", " M", " G", " T", " P", " E"};
  static const char *const bytes[] = {" B", " kB", " MB", " GB", " TB", " PB", " EB"};
  gboolean is_byte_rate = g_strcmp0 (unit, "B/s") == 0;
  HvUnit parsed = hv_unit_parse (is_byte_rate ? "B" : unit);
  int thousands = (int) floor (log10 (fmax (size * parsed.factor, DBL_MIN)) / 3);
  const char *suffix;

  if (g_strcmp0 (unit, "%") == 0) {
    thousands = 0;
    suffix = "%";
  } else if (parsed.quantity == HV_QUANTITY_TIME) {
    thousands = CLAMP (thousands, -3, 0);
    suffix = times[thousands + 3];
  } else if (parsed.quantity == HV_QUANTITY_BYTES) {
    thousands = CLAMP (thousands, 0, 6);
    suffix = bytes[thousands];
  } else {
    thousands = size < 1e4 ? 0 : CLAMP (thousands, 0, 6);
    suffix = counts[thousands];
  }
  self->scale = parsed.factor / pow (1000, thousands);
  g_snprintf (self->suffix, sizeof self->suffix, "%s%s", suffix, is_byte_rate ? "/s" : "");
}

/* The least of 1, 2, 5, 10, 20... that is at least `size`. */
static double
round_step (double size)
{
  double power = pow (10, floor (log10 (size)));
  double digit = size / power * (1 - 1e-9);

  if (digit <= 1)
    return power;
  if (digit <= 2)
    return 2 * power;
  return digit <= 5 ? 5 * power : 10 * power;
}

HvAxis
hv_axis_make (double min, double max, const char *unit, double max_steps, guint flags)
{
  HvAxis self = {.min = isnan (min) ? 0 : CLAMP (min, -LARGEST, LARGEST),
                 .max = isnan (max) ? 0 : CLAMP (max, -LARGEST, LARGEST)};
  double size = fmax (fabs (self.min), fabs (self.max));

  if (size < 1e-280) {
    self = (HvAxis){.min = 0, .max = 1};
  } else if (self.max - self.min < size * 1e-14) {
    self.max = self.min + size / 10;
    self.min -= size / 10;
  }
  choose_unit (&self, fmax (fabs (self.min), fabs (self.max)), unit);

  double rough = (self.max - self.min) / CLAMP (max_steps, 1, 200);
  double step = round_step (fmax (rough, flags & HV_AXIS_WHOLE ? 1 : 0) * self.scale);

  self.decimals = (int) fmax (0, ceil (-log10 (step) - 1e-9));
  self.step = step / self.scale;
  if (flags & HV_AXIS_ROUND_ENDS) {
    self.min = floor (self.min / self.step + 1e-9) * self.step;
    self.max = fmax (ceil (self.max / self.step - 1e-9) * self.step, self.min + self.step);
  }
  self.first = ceil (self.min / self.step - 1e-6) * self.step;
  self.n_ticks = (guint) fmax (0, floor ((self.max - self.first) / self.step + 1e-6) + 1);
  return self;
}

double
hv_axis_get_tick (const HvAxis *self, guint index)
{
  return self->first + index * self->step;
}

HvNumberText
hv_axis_format (const HvAxis *self, double value)
{
  HvNumberText out = {"0"};
  char format[16] = "%.3g";

  if (fabs (value) < self->step * 1e-6)
    return out;
  value *= self->scale;
  if (fabs (value) < 1e9 && fabs (value) >= 1e-5 && self->decimals <= 12)
    g_snprintf (format, sizeof format, "%%.%df", self->decimals);
  g_ascii_formatd (out.text, sizeof out.text, format, value);
  g_strlcat (out.text, self->suffix, sizeof out.text);
  return out;
}

double
hv_axis_fraction (const HvAxis *self, double value)
{
  return (value - self->min) / (self->max - self->min);
}

void
hv_axis_draw_left (const HvAxis *self, HvCanvas *canvas, HvRect plot, HvRect bounds)
{
  const HvTheme *theme = canvas->theme;
  double free_below = INFINITY;

  for (guint i = 0; i < self->n_ticks; i++) {
    double value = hv_axis_get_tick (self, i);
    double y = round (plot.y + plot.height * (1 - hv_axis_fraction (self, value)));
    HvRect box = {bounds.x, y - HV_LINE_HEIGHT / 2.0, plot.x - bounds.x - LABEL_GAP, HV_LINE_HEIGHT};

    hv_canvas_hline (canvas, plot.x, plot.x + plot.width, y,
                     fabs (value) < self->step * 1e-6 ? theme->line : theme->grid);
    if (box.y + box.height > free_below)
      continue;
    hv_canvas_text (canvas, box, hv_axis_format (self, value).text, HV_TEXT_SMALL | HV_TEXT_RIGHT,
                    theme->dim_text);
    free_below = box.y;
  }
}

void
hv_axis_draw_bottom (const HvAxis *self, HvCanvas *canvas, HvRect plot, HvRect bounds)
{
  const HvTheme *theme = canvas->theme;
  double bottom = plot.y + plot.height;
  double free_from = bounds.x;

  for (guint i = 0; i < self->n_ticks; i++) {
    double value = hv_axis_get_tick (self, i);
    double x = round (plot.x + plot.width * hv_axis_fraction (self, value));
    HvNumberText label = hv_axis_format (self, value);
    double width = hv_canvas_measure (canvas, label.text, HV_TEXT_SMALL) + 1;
    double left = fmax (bounds.x, fmin (x - width / 2, bounds.x + bounds.width - width));

    hv_canvas_vline (canvas, x, plot.y, bottom, theme->grid);
    hv_canvas_vline (canvas, x, bottom, bottom + 4, theme->line);
    if (left < free_from)
      continue;
    hv_canvas_text (canvas, (HvRect){left, bottom + 4, width, HV_LINE_HEIGHT}, label.text, HV_TEXT_SMALL,
                    theme->dim_text);
    free_from = left + width + LABEL_GAP;
  }
}

double
hv_axis_get_label_width (const HvAxis *self)
{
  glong longest = 1;

  for (guint i = 0; i < self->n_ticks; i++) {
    glong length = g_utf8_strlen (hv_axis_format (self, hv_axis_get_tick (self, i)).text, -1);

    longest = MAX (longest, length);
  }
  return ceil ((double) longest * DIGIT_WIDTH) + LABEL_GAP + 4;
}
