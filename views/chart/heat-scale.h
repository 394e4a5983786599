/* Turns values into the colours of a heat map, and draws the legend that explains them. */
#pragma once

#include "views/chart/canvas.h"

#define HV_HEAT_LEGEND_HEIGHT 28

/* Start with hv_heat_scale(), and add every value before asking for a colour. */
typedef struct {
  gboolean logarithmic;
  double min, max; /* min > max while there is no value */
  double least_positive;
} HvHeatScale;

HvHeatScale hv_heat_scale (gboolean logarithmic);
/* Passes over what is not finite. */
void hv_heat_scale_add (HvHeatScale *self, double value);
gboolean hv_heat_scale_is_empty (const HvHeatScale *self);

/* From 0 for the least value to 1 for the greatest. A logarithmic scale starts at the least positive one. */
double hv_heat_scale_fraction (const HvHeatScale *self, double value);
/* Even that of 0 stands out from the background, which means that there is no value. */
HvColor hv_heat_scale_color (const HvTheme *theme, double fraction);
/* A bar over its labels, HV_HEAT_LEGEND_HEIGHT high. `unit` is as for hv_format_value(). */
void hv_heat_scale_draw (const HvHeatScale *self, HvCanvas *canvas, HvRect rect, const char *unit);
