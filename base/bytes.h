/* Numbers in as few bytes as they need, for inner loops that check their bounds elsewhere. */
#pragma once

#include <glib.h>
#include <string.h>

/* Of the low `size` bytes, from 0 to 8. */
static inline guint64
hv_bytes_get_mask (guint size)
{
  static const guint64 masks[] = {
      0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, G_MAXUINT64};

  return masks[size];
}

/* The little-endian number in the first `size` bytes. All 8 must be readable. */
static inline guint64
hv_bytes_peek (const guint8 *bytes, guint size)
{
  guint64 word;

  memcpy (&word, bytes, sizeof word);
  return GUINT64_FROM_LE (word) & hv_bytes_get_mask (size);
}
