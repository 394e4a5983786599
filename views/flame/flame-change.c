#include "views/flame/flame-change.h"

#include "views/chart/change-color.h"

#include <math.h>

#define N_STEPS 9
#define STEP_WIDTH 12
#define GAP 6
/* The later cost is found by adding, so this much of the baseline is rounding. */
#define RESIDUE 1e-11

static double
get_later_cost (double baseline, double difference)
{
  return fabs (baseline + difference) > RESIDUE * fabs (baseline) ? baseline + difference : 0;
}

HvColor
hv_flame_change_get_fill (const HvTheme *theme, double baseline, double difference)
{
  return hv_change_fill (theme, difference / fmax (fabs (baseline), fabs (baseline + difference)));
}

void
hv_flame_change_describe (GString *text, const HvChange *change, double baseline, double difference,
                          const char *unit)
{
  double later = get_later_cost (baseline, difference);

  if (baseline == 0 || later == 0)
    g_string_append_printf (text, "%s %s", hv_format_value (baseline + later, unit).text,
                            hv_format_only_in (later == 0 ? 0 : change->run).text);
  else
    g_string_append_printf (text, "%s in A, %s in %c: %s (%s)", hv_format_value (baseline, unit).text,
                            hv_format_value (later, unit).text, hv_run_letter (change->run),
                            hv_format_difference (difference, unit).text,
                            hv_format_ratio (later / baseline).text);
}

void
hv_flame_change_draw_legend (HvCanvas *canvas, const HvChange *change, HvRect room)
{
  g_autofree char *less = g_strdup_printf ("Less in %c", hv_run_letter (change->run));
  g_autofree char *more = g_strdup_printf ("More in %c", hv_run_letter (change->run));
  double left = round (room.x + room.width - hv_canvas_measure (canvas, more, HV_TEXT_SMALL)) - GAP -
                N_STEPS * STEP_WIDTH;

  if (left - room.x < hv_canvas_measure (canvas, less, HV_TEXT_SMALL) + 3 * GAP)
    return;
  hv_canvas_text (canvas, room, more, HV_TEXT_SMALL | HV_TEXT_RIGHT, canvas->theme->dim_text);
  room.width = left - GAP - room.x;
  hv_canvas_text (canvas, room, less, HV_TEXT_SMALL | HV_TEXT_RIGHT, canvas->theme->dim_text);
  for (int i = 0; i < N_STEPS; i++) {
    double position = 2.0 * i / (N_STEPS - 1) - 1;

    hv_canvas_fill (canvas, (HvRect){left + i * STEP_WIDTH, room.y + room.height / 2 - 5, STEP_WIDTH, 10},
                    hv_change_fill (canvas->theme, position * fabs (position)));
  }
}
