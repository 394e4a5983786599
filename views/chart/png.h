/* A quick PNG encoder, for the pixels inside an SVG picture. Cairo's own took longer than all the drawing. */
#pragma once

#include <cairo.h>

/* Gives an image surface of CAIRO_FORMAT_ARGB32 its PNG form, which Cairo then embeds as it is. */
void hv_png_attach (cairo_surface_t *image);
