/* The colours of everything in a chart but its data. They are those of Adwaita's views, so a chart sits in
 * the window without a seam. */
#pragma once

#include "views/chart/color.h"

typedef struct {
  gboolean dark;
  const char *font; /* a list of families; the window puts its own into a copy */
  HvColor background;
  HvColor surface; /* a band or box that stands out a little */
  HvColor grid;
  HvColor line; /* axes, arrows, borders */
  HvColor dim_text;
  HvColor text;
  HvColor accent;   /* the one series of a chart, and what is selected */
  HvColor emphasis; /* what must stand out from the accent: a mean, a negative value */
  HvColor match;    /* what a search found */
} HvTheme;

const HvTheme *hv_theme_get (gboolean dark);
