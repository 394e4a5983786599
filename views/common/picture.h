/* Opaque pictures as render nodes, in the way that costs a frame least when GTK draws with Cairo. */
#pragma once

#include <gtk/gtk.h>

/* For a worker thread to paint all of. The size is before `scale`. */
cairo_surface_t *hv_picture_surface_new (int width, int height, int scale);

typedef void (*HvPaintFunc) (cairo_t *cr, gpointer data);

/* `paint` is called for each of some bands, and must cover them with opaque colours. */
GskRenderNode *hv_picture_node_new (int width, int height, HvPaintFunc paint, gpointer data);
/* NULL when the surface is in error. Keep the node while the image stays the same. Unlike a texture, it is
 * not converted pixel by pixel for each frame. */
GskRenderNode *hv_picture_node_new_for_surface (cairo_surface_t *surface);
