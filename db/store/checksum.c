#include "base/file.h"
#include "db/store/store-private.h"

#include <zlib.h>

#define PAGES_PER_READ 16

static void
mark_heap (const char *path, guint8 *is_heap, guint64 n_pages)
{
  g_autoptr (HvStore) store = hv_store_open (path, NULL);

  if (store != NULL && hv_store_get_pages (store) != NULL)
    hv_heap_pages_mark_leaves (hv_store_get_pages (store), is_heap, n_pages);
}

/* The pages that say which ones to leave out are among those that are summed. */
guint32
hv_store_checksum (const char *path, gboolean with_heap)
{
  g_autoptr (HvFile) file = hv_file_open (path, NULL);
  guint64 n_pages = file != NULL ? hv_file_get_size (file) / HV_PAGE_SIZE : 0;
  g_autofree guint8 *is_left_out = g_malloc0 (n_pages + 1);
  g_autofree guint8 *block = g_malloc ((gsize) PAGES_PER_READ * HV_PAGE_SIZE);
  uLong checksum = 0;

  if (!with_heap && file != NULL)
    mark_heap (path, is_left_out, n_pages);
  for (guint64 page = 0, n; page < n_pages; page += MAX (n, 1)) {
    for (n = 0; n < PAGES_PER_READ && page + n < n_pages && !is_left_out[page + n];)
      n++;
    if (n > 0 && hv_file_read (file, page * HV_PAGE_SIZE, block, n * HV_PAGE_SIZE, NULL))
      checksum = crc32_z (checksum, block, n * HV_PAGE_SIZE);
  }
  return (guint32) checksum;
}
