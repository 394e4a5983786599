/* A linear axis with round ticks, labelled in the unit that suits its range: "0", "250 ms", "500 ms". */
#pragma once

#include "base/units.h"
#include "views/chart/canvas.h"

typedef struct {
  double min, max; /* the ends, in the data's own unit; min < max */
  double first;    /* tick i is at first + i * step */
  double step;
  guint n_ticks;

  double scale; /* from the data's unit to that of the labels */
  int decimals;
  char suffix[24];
} HvAxis;

typedef enum {
  HV_AXIS_EXACT = 0,
  HV_AXIS_ROUND_ENDS = 1 << 0, /* widen the range to the next ticks */
  HV_AXIS_WHOLE = 1 << 1,      /* no ticks between whole numbers */
} HvAxisFlags;

/* At most `max_steps` steps from `min` to `max`, before the ends are rounded. `unit` is as for
 * hv_unit_parse(), or "%" for values that are percentages. An empty range is widened. */
HvAxis hv_axis_make (double min, double max, const char *unit, double max_steps, guint flags);

double hv_axis_get_tick (const HvAxis *self, guint index);
/* With as many digits as tell the ticks apart. */
HvNumberText hv_axis_format (const HvAxis *self, double value);
/* 0 at `min` and 1 at `max`. */
double hv_axis_fraction (const HvAxis *self, double value);

/* Grid lines across `plot`, with their labels to its left or below it, within `bounds`. Labels that would
 * touch are left out. */
void hv_axis_draw_left (const HvAxis *self, HvCanvas *canvas, HvRect plot, HvRect bounds);
void hv_axis_draw_bottom (const HvAxis *self, HvCanvas *canvas, HvRect plot, HvRect bounds);
/* The room that the labels of a left axis need, judged without a font. */
double hv_axis_get_label_width (const HvAxis *self);
