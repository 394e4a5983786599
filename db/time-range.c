#include "db/time-range.h"

#include <string.h>

/* In the largest unit that `largest` fills, and rounded to a multiple of `step`, a power of ten. */
static HvNumberText
format_time (gint64 ns, gint64 largest, guint64 step)
{
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  guint64 time = ((guint64) MAX (ns, 0) + step / 2) / step * step;
  guint64 factor = 1;
  guint unit = 0;
  HvNumberText out;
  gsize length;

  for (; unit + 1 < G_N_ELEMENTS (units) && (guint64) largest / factor >= 1000; unit++)
    factor *= 1000;
  g_snprintf (out.text, sizeof out.text, "%" G_GUINT64_FORMAT ".%0*" G_GUINT64_FORMAT, time / factor,
              (int) unit * 3, time % factor);
  for (length = strlen (out.text); out.text[length - 1] == '0';)
    length--;
  length -= out.text[length - 1] == '.';
  g_snprintf (out.text + length, sizeof out.text - length, " %s", units[unit]);
  return out;
}

HvNumberText
hv_format_instant (gint64 ns)
{
  return format_time (ns, ns, 1);
}

char *
hv_time_range_describe (HvTimeRange self)
{
  guint64 step = 1;

  for (gint64 length = self.to - self.from; length >= 1000; length /= 10)
    step *= 10;
  return g_strconcat (format_time (self.from, self.to, step).text, " – ",
                      format_time (self.to, self.to, step).text, NULL);
}
