/* The time axis above the strips. */
#pragma once

#include "views/timeline/strip.h"

#define HV_RULER_HEIGHT 24

/* Ticks are at `first`, `first + step`, up to `last`. Far into a run their labels count from `base`, or each
 * would be a dozen digits long. */
typedef struct {
  gint64 first, last, step;
  gint64 base;
} HvTicks;

HvTicks hv_ticks_choose (HvTimeRange range, double width);
HvNumberText hv_ticks_format (const HvTicks *self, gint64 time);

/* Only the range and the widths of `axis` matter. Labels that would touch a box in `taken` are left out. */
void hv_ruler_draw (HvCanvas *canvas, const HvStripQuestion *axis, const HvRect *taken, guint n_taken);
/* Faint lines down the plot, for a strip to draw its data over. */
void hv_ruler_draw_grid (HvCanvas *canvas, const HvStripQuestion *axis);

/* A length of time with three or four digits. */
HvNumberText hv_format_duration (gint64 ns);
