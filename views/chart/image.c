#include "views/chart/image.h"

#include "base/error.h"
#include "base/replacement.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <string.h>

typedef enum {
  FORMAT_PNG,
  FORMAT_SVG,
  FORMAT_PDF,
  FORMAT_UNKNOWN,
} Format;

static Format
get_format (const char *path)
{
  static const char *const extensions[] = {".png", ".svg", ".pdf"};
  const char *dot = strrchr (path, '.');

  for (Format format = FORMAT_PNG; dot != NULL && format < FORMAT_UNKNOWN; format++)
    if (g_ascii_strcasecmp (dot, extensions[format]) == 0)
      return format;
  return FORMAT_UNKNOWN;
}

gboolean
hv_image_check (const char *path, int width, int height, GError **error)
{
  if (get_format (path) == FORMAT_UNKNOWN)
    return hv_fail (error, HV_ERROR_INVALID, "%s: the name of a picture must end in .png, .svg or .pdf",
                    path);
  if (MIN (width, height) < HV_IMAGE_MIN_SIZE || MAX (width, height) > HV_IMAGE_MAX_SIZE)
    return hv_fail (error, HV_ERROR_INVALID, "%s: each side of a picture must be from %d to %d pixels", path,
                    HV_IMAGE_MIN_SIZE, HV_IMAGE_MAX_SIZE);
  return TRUE;
}

static cairo_status_t
append_bytes (void *closure, const unsigned char *data, unsigned int length)
{
  g_string_append_len (closure, (const char *) data, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *
create_surface (Format format, int width, int height, GString *bytes)
{
  if (format == FORMAT_PNG)
    return cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height);
  if (format == FORMAT_PDF)
    return cairo_pdf_surface_create_for_stream (append_bytes, bytes, width, height);

  cairo_surface_t *surface = cairo_svg_surface_create_for_stream (append_bytes, bytes, width, height);
  cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);
  return surface;
}

static cairo_status_t
paint (cairo_surface_t *surface, const HvTheme *theme, HvDrawFunc draw, gconstpointer data)
{
  cairo_t *cr = cairo_create (surface);
  HvCanvas *canvas = hv_canvas_new (cr, theme);

  hv_canvas_set_color (canvas, theme->background, 1);
  cairo_paint (cr);
  draw (canvas, data);
  hv_canvas_free (canvas);

  cairo_status_t status = cairo_status (cr);
  cairo_destroy (cr);
  return status;
}

gboolean
hv_image_write (const char *path, int width, int height, const HvTheme *theme, HvDrawFunc draw,
                gconstpointer data, GError **error)
{
  if (!hv_image_check (path, width, height, error))
    return FALSE;

  g_autoptr (HvReplacement) file = hv_replacement_new (path, error);
  if (file == NULL)
    return FALSE;

  Format format = get_format (path);
  g_autoptr (GString) bytes = g_string_new (NULL);
  cairo_surface_t *surface = create_surface (format, width, height, bytes);
  cairo_status_t status = paint (surface, theme, draw, data);

  if (status == CAIRO_STATUS_SUCCESS && format == FORMAT_PNG)
    status = cairo_surface_write_to_png_stream (surface, append_bytes, bytes);
  cairo_surface_finish (surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status (surface);
  cairo_surface_destroy (surface);
  if (status != CAIRO_STATUS_SUCCESS)
    return hv_fail (error, HV_ERROR_IO, "%s: cannot draw: %s", path, cairo_status_to_string (status));

  if (!hv_write_all (hv_replacement_get_fd (file), bytes->str, bytes->len))
    return hv_fail_errno (error, path, "write");
  return hv_replacement_commit (file, error);
}
