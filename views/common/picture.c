#include "views/common/picture.h"

/* Cairo renders a node into an image of its own first. That of a band stays in the processor's cache. */
#define BAND_HEIGHT 32

cairo_surface_t *
hv_picture_surface_new (int width, int height, int scale)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, width * scale, height * scale);

  cairo_surface_set_device_scale (surface, scale, scale);
  return surface;
}

GskRenderNode *
hv_picture_node_new (int width, int height, HvPaintFunc paint, gpointer data)
{
  g_autoptr (GPtrArray) bands = g_ptr_array_new_with_free_func ((GDestroyNotify) gsk_render_node_unref);

  /* They overlap, or a fractional scale would show their seams. */
  for (int top = 0; top < height; top += BAND_HEIGHT) {
    GskRenderNode *band =
        gsk_cairo_node_new (&GRAPHENE_RECT_INIT (0, top, width, MIN (BAND_HEIGHT + 1, height - top)));
    cairo_t *cr = gsk_cairo_node_get_draw_context (band);

    paint (cr, data);
    cairo_destroy (cr);
    g_ptr_array_add (bands, band);
  }
  return gsk_container_node_new ((GskRenderNode **) bands->pdata, bands->len);
}

static void
paint_surface (cairo_t *cr, gpointer surface)
{
  cairo_set_source_surface (cr, surface, 0, 0);
  cairo_paint (cr);
}

GskRenderNode *
hv_picture_node_new_for_surface (cairo_surface_t *surface)
{
  double x_scale, y_scale;

  if (cairo_surface_status (surface) != CAIRO_STATUS_SUCCESS)
    return NULL;
  cairo_surface_get_device_scale (surface, &x_scale, &y_scale);
  return hv_picture_node_new ((int) (cairo_image_surface_get_width (surface) / x_scale),
                              (int) (cairo_image_surface_get_height (surface) / y_scale), paint_surface,
                              surface);
}
