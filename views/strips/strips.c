#include "views/strips/strips.h"

HvPixels
hv_strip_get_bins (const HvStrip *self)
{
  HvPixels bins = hv_strip_question_get_pixels (&self->question);

  bins.n = (guint) MIN (bins.n, bins.to - bins.from);
  return bins;
}

guint
hv_strip_get_bin (const HvStrip *self, guint column)
{
  return (guint) ((guint64) column * hv_strip_get_bins (self).n /
                  hv_strip_question_get_pixels (&self->question).n);
}

guint
hv_strip_get_column (const HvStrip *self, double x)
{
  HvRect plot = hv_strip_question_get_plot (&self->question);

  return x >= plot.x && x < plot.x + plot.width ? (guint) (x - plot.x) : HV_NONE;
}

void
hv_strip_append_time (const HvStrip *self, double x, GString *text)
{
  g_string_append_printf (text, "\nAt %s",
                          hv_format_instant (hv_strip_question_x_to_time (&self->question, x)).text);
}
