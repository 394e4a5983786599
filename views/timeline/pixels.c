#include "views/timeline/pixels.h"

#include "views/chart/png.h"

#include <math.h>

gboolean
hv_pixel_area_begin (HvPixelArea *self, HvCanvas *canvas)
{
  cairo_surface_t *surface = cairo_get_target (canvas->cr);
  double scale_x, scale_y, left, top, right, bottom;
  cairo_matrix_t m;

  cairo_get_matrix (canvas->cr, &m);
  cairo_surface_get_device_scale (surface, &scale_x, &scale_y);
  if (cairo_status (canvas->cr) != CAIRO_STATUS_SUCCESS ||
      cairo_surface_get_type (surface) != CAIRO_SURFACE_TYPE_IMAGE ||
      cairo_image_surface_get_format (surface) > CAIRO_FORMAT_RGB24 || scale_x != 1 || scale_y != 1 ||
      m.xx != 1 || m.yy != 1 || m.xy != 0 || m.yx != 0 || m.x0 != floor (m.x0) || m.y0 != floor (m.y0))
    return FALSE;

  /* The clip lies within the surface. */
  cairo_clip_extents (canvas->cr, &left, &top, &right, &bottom);
  if (right <= left || bottom <= top)
    return FALSE;
  cairo_surface_flush (surface);
  *self = (HvPixelArea){(guint32 *) (gpointer) cairo_image_surface_get_data (surface),
                        (gsize) cairo_image_surface_get_stride (surface) / sizeof (guint32),
                        (int) ceil (left),
                        (int) ceil (top),
                        (int) floor (right),
                        (int) floor (bottom)};
  self->origin += (gsize) (self->top + m.y0) * self->stride + (gsize) (self->left + m.x0);
  return TRUE;
}

void
hv_pixel_area_finish (HvCanvas *canvas)
{
  cairo_surface_mark_dirty (cairo_get_target (canvas->cr));
}

/* Steps along the longer axis, u, and covers what the line takes of the other, v, in 65536ths of a pixel. */
void
hv_pixel_area_draw_line (const HvPixelArea *self, HvSegment line, double width, HvColor color, double alpha)
{
  gboolean steep = fabs (line.y1 - line.y0) > fabs (line.x1 - line.x0);
  HvSegment uv = steep ? (HvSegment){line.y0, line.x0, line.y1, line.x1} : line;
  int first = (int) fmax (round (fmin (uv.x0, uv.x1)), steep ? self->top : self->left);
  int end = (int) fmin (round (fmax (uv.x0, uv.x1)), steep ? self->bottom : self->right);

  if (first >= end)
    return;

  double slope = (uv.y1 - uv.y0) / (uv.x1 - uv.x0), thickness = width * hypot (1, slope);
  gint64 min = (gint64) (steep ? self->left : self->top) * 65536,
         max = (gint64) (steep ? self->right : self->bottom) * 65536;
  gint64 edge = llround ((uv.y0 + (first + 0.5 - uv.x0) * slope - thickness / 2) * 65536) - min;
  gint64 step = llround (slope * 65536), span = llround (thickness * 65536), strength = llround (alpha * 256);
  gsize u_stride = steep ? self->stride : 1, v_stride = steep ? 1 : self->stride;
  guint32 *across = self->origin + (gsize) (first - (steep ? self->top : self->left)) * u_stride;
  guint32 ink = hv_color_to_pixel (color);

  for (int u = first; u < end; u++, edge += step, across += u_stride)
    for (gint64 from = MAX (edge, 0), to = MIN (edge + span, max - min); from < to;
         from = (from | 65535) + 1) {
      guint32 *pixel = across + (gsize) (from >> 16) * v_stride;

      *pixel =
          hv_pixel_blend (*pixel, ink, (guint32) ((MIN ((from | 65535) + 1, to) - from) * strength >> 16));
    }
}

HvPixelBuffer
hv_pixel_buffer_begin (HvRect rect)
{
  static const cairo_user_data_key_t key;
  int width = (int) rect.width, height = (int) rect.height;
  guint32 *pixels = g_new0 (guint32, (gsize) width * height);
  cairo_surface_t *surface = cairo_image_surface_create_for_data (
      (guchar *) pixels, CAIRO_FORMAT_ARGB32, width, height, width * (int) sizeof *pixels);

  /* A PDF or a recording may keep the surface for longer. */
  cairo_surface_set_user_data (surface, &key, pixels, g_free);
  return (HvPixelBuffer){pixels, rect, surface};
}

void
hv_pixel_buffer_finish (HvPixelBuffer *self, HvCanvas *canvas)
{
  cairo_t *cr = canvas->cr;

  cairo_surface_mark_dirty (self->surface);
  if (cairo_surface_get_type (cairo_get_target (cr)) == CAIRO_SURFACE_TYPE_SVG)
    hv_png_attach (self->surface);
  cairo_save (cr);
  cairo_set_source_surface (cr, self->surface, self->rect.x, self->rect.y);
  cairo_pattern_set_filter (cairo_get_source (cr), CAIRO_FILTER_NEAREST);
  cairo_rectangle (cr, self->rect.x, self->rect.y, self->rect.width, self->rect.height);
  cairo_fill (cr);
  cairo_restore (cr);
  if (cairo_surface_status (self->surface) != CAIRO_STATUS_SUCCESS)
    g_free (self->pixels);
  g_clear_pointer (&self->surface, cairo_surface_destroy);
  self->pixels = NULL;
}
