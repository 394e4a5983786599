/* For qsort(), bsearch() and GLib's sorts: the ascending order of items that are, or start with, one value.
 */
#pragma once

#include <glib.h>
#include <string.h>

static inline int
hv_compare_u32 (const void *a, const void *b)
{
  guint32 left = *(const guint32 *) a, right = *(const guint32 *) b;

  return (left > right) - (left < right);
}

static inline int
hv_compare_u64 (const void *a, const void *b)
{
  guint64 left = *(const guint64 *) a, right = *(const guint64 *) b;

  return (left > right) - (left < right);
}

/* Byte by byte, whatever the locale. */
static inline int
hv_compare_strings (const void *a, const void *b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}
