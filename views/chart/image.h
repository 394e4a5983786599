/* Writes a drawing to a PNG, SVG or PDF file, by the name's extension. Needs no display; any thread. */
#pragma once

#include "views/chart/canvas.h"

#define HV_IMAGE_MIN_SIZE 64
#define HV_IMAGE_MAX_SIZE 16384

/* The background is painted already. */
typedef void (*HvDrawFunc) (HvCanvas *canvas, gconstpointer data);

/* Whether hv_image_write() takes this name and size: to ask before long work. */
gboolean hv_image_check (const char *path, int width, int height, GError **error);
/* The file appears whole or not at all. */
gboolean hv_image_write (const char *path, int width, int height, const HvTheme *theme, HvDrawFunc draw,
                         gconstpointer data, GError **error);
