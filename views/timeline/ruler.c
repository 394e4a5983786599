#include "views/timeline/ruler.h"

#include <math.h>

#define MIN_TICK_DISTANCE 96
/* Labels count from a base when they would have more digits than this has. */
#define MAX_STEPS_FROM_ZERO 99999

static gint64
get_power_of_ten_above (gint64 value)
{
  gint64 power = 1;

  while (power < value && power <= G_MAXINT64 / 10)
    power *= 10;
  return power;
}

HvTicks
hv_ticks_choose (HvTimeRange range, double width)
{
  gint64 length = range.to - range.from;
  gint64 least = (gint64) ceil ((double) length / fmax (width / MIN_TICK_DISTANCE, 1));
  gint64 power = get_power_of_ten_above (least);
  HvTicks self = {.step = power};

  if (power >= 10 && power / 2 >= least)
    self.step = power / 5 >= least ? power / 5 : power / 2;
  self.first = (range.from + self.step - 1) / self.step * self.step;
  self.last = (range.to - 1) / self.step * self.step;
  if (range.to / self.step > MAX_STEPS_FROM_ZERO)
    self.base = range.from - range.from % get_power_of_ten_above (length);
  return self;
}

HvNumberText
hv_ticks_format (const HvTicks *self, gint64 time)
{
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  gint64 value = time - self->base, size = 1;
  gint64 typical = MAX (self->last - self->base, 1);
  HvNumberText result;
  int decimals = 0;
  guint unit = 0;

  for (; unit + 1 < G_N_ELEMENTS (units) && typical / size >= 1000; unit++)
    size *= 1000;

  gint64 digit = size;
  for (; self->step % digit != 0; digit /= 10)
    decimals++;
  g_snprintf (result.text, sizeof result.text, "%s%" G_GINT64_FORMAT "%s%.*" G_GINT64_FORMAT " %s",
              self->base > 0 ? "+" : "", value / size, decimals > 0 ? "." : "", decimals,
              value % size / digit, units[unit]);
  return result;
}

static void
draw_label (HvCanvas *canvas, const HvStripQuestion *axis, double x, const char *text, const HvRect *taken,
            guint n_taken)
{
  gboolean may_touch = n_taken > 0 || x + MIN_TICK_DISTANCE >= axis->width;
  double right = x + 6 + (may_touch ? hv_canvas_measure (canvas, text, HV_TEXT_SMALL) : 0);

  for (guint i = 0; i < n_taken; i++)
    if (x < taken[i].x + taken[i].width && right > taken[i].x)
      return;
  if (right <= axis->width)
    hv_canvas_text (canvas, (HvRect){x + 4, 2, MIN_TICK_DISTANCE, HV_LINE_HEIGHT}, text, HV_TEXT_SMALL,
                    canvas->theme->dim_text);
}

void
hv_ruler_draw (HvCanvas *canvas, const HvStripQuestion *axis, const HvRect *taken, guint n_taken)
{
  HvRect plot = hv_strip_question_get_plot (axis);
  HvTicks ticks = hv_ticks_choose (axis->range, plot.width);
  gint64 minor = ticks.step % 5 == 0 ? ticks.step / 5 : ticks.step;

  hv_canvas_hline (canvas, 0, axis->width, HV_RULER_HEIGHT - 1, canvas->theme->grid);
  for (gint64 time = (axis->range.from + minor - 1) / minor * minor; time < axis->range.to; time += minor) {
    double x = hv_strip_question_time_to_x (axis, time);
    gboolean is_major = time % ticks.step == 0;

    hv_canvas_vline (canvas, x, is_major ? 5 : HV_RULER_HEIGHT - 4, HV_RULER_HEIGHT, canvas->theme->line);
    if (is_major)
      draw_label (canvas, axis, floor (x), hv_ticks_format (&ticks, time).text, taken, n_taken);
  }
  if (ticks.base > 0)
    hv_canvas_text (canvas, (HvRect){2, 2, plot.x - 8, HV_LINE_HEIGHT}, hv_format_instant (ticks.base).text,
                    HV_TEXT_SMALL | HV_TEXT_RIGHT, canvas->theme->text);
}

void
hv_ruler_draw_grid (HvCanvas *canvas, const HvStripQuestion *axis)
{
  HvTicks ticks = hv_ticks_choose (axis->range, hv_strip_question_get_plot (axis).width);

  for (gint64 time = ticks.first; time < axis->range.to; time += ticks.step)
    hv_canvas_vline (canvas, hv_strip_question_time_to_x (axis, time), 0, axis->height, canvas->theme->grid);
}

HvNumberText
hv_format_duration (gint64 ns)
{
  return ns >= 0 && ns < 1000 ? hv_format_instant (ns) : hv_format_value ((double) ns / 1e9, "s");
}
