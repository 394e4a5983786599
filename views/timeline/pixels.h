/* Draws pixel by pixel, into a canvas's image or a buffer. For a thousand long lines that is ten times as
 * fast as Cairo. */
#pragma once

#include "views/chart/canvas.h"

typedef struct {
  guint32 *origin; /* the pixel at `left`, `top` */
  gsize stride;    /* in pixels */
  int left, top, right, bottom;
} HvPixelArea;

/* The canvas's own pixels within its clip, which must be a rectangle and have an opaque background. FALSE
 * when it has none of its size, as a PDF has not. */
gboolean hv_pixel_area_begin (HvPixelArea *self, HvCanvas *canvas);
void hv_pixel_area_finish (HvCanvas *canvas);

static inline guint32 *
hv_pixel_area_get (const HvPixelArea *self, int x, int y)
{
  return self->origin + (gsize) (y - self->top) * self->stride + (x - self->left);
}

static inline guint32
hv_pixel_blend (guint32 pixel, guint32 other, guint32 share_of_256)
{
  guint32 rest = 256 - share_of_256;
  guint32 red_blue = ((pixel & 0xff00ff) * rest + (other & 0xff00ff) * share_of_256) >> 8;
  guint32 green = ((pixel & 0xff00) * rest + (other & 0xff00) * share_of_256) >> 8;

  return 0xff000000U | (red_blue & 0xff00ff) | (green & 0xff00);
}

typedef struct {
  double x0, y0, x1, y1;
} HvSegment;

/* With smooth edges. Its ends are not far outside the area. */
void hv_pixel_area_draw_line (const HvPixelArea *self, HvSegment line, double width, HvColor color,
                              double alpha);

/* Pixels of hv_color_to_pixel(), row after row, that are drawn onto a rectangle of their size. */
typedef struct {
  guint32 *pixels;
  HvRect rect;
  cairo_surface_t *surface; /* private */
} HvPixelBuffer;

/* `rect` is of whole pixels, and not empty. The pixels start transparent. */
HvPixelBuffer hv_pixel_buffer_begin (HvRect rect);
/* Draws and frees it. */
void hv_pixel_buffer_finish (HvPixelBuffer *self, HvCanvas *canvas);
