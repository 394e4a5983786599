#include "views/chart/heat-scale.h"

#include "base/units.h"
#include "views/chart/palette.h"

#include <math.h>

#define COLDEST 0.14
#define BAR_HEIGHT 10
#define LABEL_WIDTH 84

HvHeatScale
hv_heat_scale (gboolean logarithmic)
{
  return (HvHeatScale){logarithmic, INFINITY, -INFINITY, INFINITY};
}

void
hv_heat_scale_add (HvHeatScale *self, double value)
{
  if (!isfinite (value))
    return;
  self->min = MIN (self->min, value);
  self->max = MAX (self->max, value);
  if (value > 0)
    self->least_positive = MIN (self->least_positive, value);
}

gboolean
hv_heat_scale_is_empty (const HvHeatScale *self)
{
  return self->min > self->max;
}

static gboolean
uses_logarithm (const HvHeatScale *self)
{
  return self->logarithmic && self->least_positive < self->max;
}

double
hv_heat_scale_fraction (const HvHeatScale *self, double value)
{
  if (uses_logarithm (self))
    return value > self->least_positive
               ? (log (value) - log (self->least_positive)) / (log (self->max) - log (self->least_positive))
               : 0;
  /* Halves, so that the difference cannot overflow. */
  return self->min < self->max ? (value / 2 - self->min / 2) / (self->max / 2 - self->min / 2) : 0.5;
}

static double
get_value (const HvHeatScale *self, double fraction)
{
  if (uses_logarithm (self))
    return fraction == 0   ? self->least_positive
           : fraction == 1 ? self->max
                           : pow (self->least_positive, 1 - fraction) * pow (self->max, fraction);
  return self->min * (1 - fraction) + self->max * fraction;
}

HvColor
hv_heat_scale_color (const HvTheme *theme, double fraction)
{
  return hv_palette_heat (theme, COLDEST + (1 - COLDEST) * fraction);
}

static void
draw_only_value (const HvHeatScale *self, HvCanvas *canvas, HvRect rect, const char *unit)
{
  g_autofree char *text = g_strconcat ("All are ", hv_format_value (self->max, unit).text, NULL);

  hv_canvas_fill_rounded (canvas, (HvRect){rect.x, rect.y + 2, 12, 12}, 2,
                          hv_heat_scale_color (canvas->theme, 0.5));
  hv_canvas_text (canvas, (HvRect){rect.x + 18, rect.y, rect.width - 18, HV_LINE_HEIGHT}, text, HV_TEXT_SMALL,
                  canvas->theme->dim_text);
}

void
hv_heat_scale_draw (const HvHeatScale *self, HvCanvas *canvas, HvRect rect, const char *unit)
{
  int n_steps = CLAMP ((int) (rect.width / LABEL_WIDTH) - 1, 1, 4);

  if (hv_heat_scale_is_empty (self) || rect.width < 24)
    return;
  if (self->min == self->max) {
    draw_only_value (self, canvas, rect, unit);
    return;
  }
  /* There are no 2.5 messages. */
  while (n_steps > 1 && *unit == '\0' && fmod (self->max - self->min, 1) == 0 &&
         self->max - self->min < 100 && fmod (get_value (self, 1.0 / n_steps), 1) != 0)
    n_steps--;
  hv_canvas_heat_scale (canvas, (HvRect){rect.x, rect.y, rect.width, BAR_HEIGHT}, COLDEST);
  for (int i = 0; i <= n_steps; i++) {
    double fraction = (double) i / n_steps, width = fmin (LABEL_WIDTH, rect.width / 2);
    double x = rect.x + round ((rect.width - 1) * fraction);
    guint side = i == 0 ? HV_TEXT_LEFT : i == n_steps ? HV_TEXT_RIGHT : HV_TEXT_CENTER;
    double left = i == 0 ? x : i == n_steps ? x + 1 - width : x - width / 2;

    hv_canvas_vline (canvas, x, rect.y + BAR_HEIGHT, rect.y + BAR_HEIGHT + 3, canvas->theme->line);
    hv_canvas_text (canvas, (HvRect){left, rect.y + BAR_HEIGHT + 2, width, HV_LINE_HEIGHT},
                    hv_format_value (get_value (self, fraction), unit).text, HV_TEXT_SMALL | side,
                    canvas->theme->dim_text);
  }
}
