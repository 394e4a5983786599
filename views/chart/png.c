#include "views/chart/png.h"

#include <glib.h>
#include <string.h>
#include <zlib.h>

enum {
  FILTER_NONE = 0,
  FILTER_UP = 2,
  COLOR_RGB = 2,
  COLOR_RGBA = 6,
};

static void
append_u32 (GByteArray *out, guint32 value)
{
  value = GUINT32_TO_BE (value);
  g_byte_array_append (out, (const guint8 *) &value, sizeof value);
}

static void
append_chunk (GByteArray *out, const char *type, const GByteArray *data)
{
  append_u32 (out, data->len);

  guint start = out->len;
  g_byte_array_append (out, (const guint8 *) type, 4);
  g_byte_array_append (out, data->data, data->len);
  append_u32 (out, (guint32) crc32_z (0, out->data + start, out->len - start));
}

/* Cairo multiplies colours by their alpha, and PNG does not. */
static void
convert_row (const guint32 *pixels, gsize width, gsize channels, guint8 *out)
{
  for (gsize x = 0; x < width; x++, out += channels) {
    guint32 alpha = pixels[x] >> 24;

    for (guint c = 0; c < 3; c++) {
      guint32 value = pixels[x] >> (16 - 8 * c) & 0xff;

      out[c] = alpha == 0xff || alpha == 0 ? value : MIN ((value * 0xff + alpha / 2) / alpha, 0xff);
    }
    if (channels == 4)
      out[3] = alpha;
  }
}

static gboolean
compress_row (z_stream *stream, guint8 *row, gsize size, int flush, GByteArray *out)
{
  guint8 buffer[16384];

  stream->next_in = row;
  stream->avail_in = (uInt) size;
  do {
    stream->next_out = buffer;
    stream->avail_out = sizeof buffer;
    if (deflate (stream, flush) == Z_STREAM_ERROR)
      return FALSE;
    g_byte_array_append (out, buffer, sizeof buffer - stream->avail_out);
  } while (stream->avail_out == 0);
  return TRUE;
}

/* Most rows of a timeline repeat the one above. */
static gboolean
compress_rows (const guint32 *pixels, gsize width, gsize height, gsize stride, gsize channels,
               GByteArray *out)
{
  gsize size = 1 + width * channels;
  g_autofree guint8 *row = g_malloc (size);
  g_autofree guint8 *repeat = g_malloc0 (size);
  z_stream stream = {0};
  gboolean ok = deflateInit (&stream, Z_BEST_SPEED) == Z_OK;

  row[0] = FILTER_NONE;
  repeat[0] = FILTER_UP;
  for (gsize y = 0; ok && y < height; y++, pixels += stride) {
    gboolean repeats = y > 0 && memcmp (pixels, pixels - stride, width * sizeof *pixels) == 0;

    if (!repeats)
      convert_row (pixels, width, channels, row + 1);
    ok = compress_row (&stream, repeats ? repeat : row, size, y + 1 < height ? Z_NO_FLUSH : Z_FINISH, out);
  }
  deflateEnd (&stream);
  return ok;
}

static gboolean
is_opaque (const guint32 *pixels, gsize n)
{
  guint32 all = G_MAXUINT32;

  for (gsize i = 0; i < n; i++)
    all &= pixels[i];
  return all >> 24 == 0xff;
}

void
hv_png_attach (cairo_surface_t *image)
{
  const guint32 *pixels = (const guint32 *) (gconstpointer) cairo_image_surface_get_data (image);
  gsize width = (gsize) cairo_image_surface_get_width (image),
        height = (gsize) cairo_image_surface_get_height (image);
  gsize stride = (gsize) cairo_image_surface_get_stride (image) / sizeof *pixels;
  g_autoptr (GByteArray) header = g_byte_array_new ();
  g_autoptr (GByteArray) data = g_byte_array_new ();
  gboolean opaque = pixels != NULL && is_opaque (pixels, stride * height);

  if (pixels == NULL || height == 0 || !compress_rows (pixels, width, height, stride, opaque ? 3 : 4, data))
    return;
  append_u32 (header, (guint32) width);
  append_u32 (header, (guint32) height);
  g_byte_array_append (header, (const guint8[]){8, opaque ? COLOR_RGB : COLOR_RGBA, 0, 0, 0}, 5);

  GByteArray *png = g_byte_array_append (g_byte_array_new (), (const guint8 *) "\x89PNG\r\n\x1a\n", 8);
  append_chunk (png, "IHDR", header);
  append_chunk (png, "IDAT", data);
  append_chunk (png, "IEND", g_byte_array_set_size (data, 0));
  if (cairo_surface_set_mime_data (image, CAIRO_MIME_TYPE_PNG, png->data, png->len,
                                   (cairo_destroy_func_t) g_byte_array_unref, png) != CAIRO_STATUS_SUCCESS)
    g_byte_array_unref (png);
}
