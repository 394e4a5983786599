/* Colours as plain values, and the little arithmetic that charts do with them. */
#pragma once

#include <glib.h>

/* sRGB, each from 0 to 1. */
typedef struct {
  double red, green, blue;
} HvColor;

/* An initialiser from 0xRRGGBB. */
#define HV_RGB(hex)                                                                                          \
  {                                                                                                          \
    ((hex) >> 16 & 255) / 255.0, ((hex) >> 8 & 255) / 255.0, ((hex) &255) / 255.0                            \
  }

/* `share` 0 gives `a`, and 1 gives `b`. */
HvColor hv_color_mix (HvColor a, HvColor b, double share);
/* As WCAG defines it: from 1 to 21, and text needs 4.5. */
double hv_color_contrast (HvColor a, HvColor b);
/* Black or white, whichever reads better on `background`. */
HvColor hv_color_text_on (HvColor background);
/* An opaque pixel of a Cairo image surface: 0xffRRGGBB. */
guint32 hv_color_to_pixel (HvColor color);
