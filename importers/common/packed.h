/* What the readers of compressed input share. */
#pragma once

#include <glib.h>

static inline gboolean
hv_is_gzip (const guint8 *head, gsize size)
{
  return size >= 2 && head[0] == 0x1f && head[1] == 0x8b;
}

/* FALSE, with an error that names the file, when `size` bytes are more than it may unpack to. That is
 * `limit`, unless the user has set another. */
gboolean hv_check_unpacked_size (const char *path, guint64 size, double limit, GError **error);
/* The same for what `n_packed` bytes of gzip or zlib streams have given. A reader that calls it after each
 * block refuses a file early, however large it is. */
gboolean hv_check_inflated_size (const char *path, guint64 size, guint64 n_packed, GError **error);
