#pragma once

#include "db/trace/clock-private.h"
#include "db/trace/trace.h"

/* The starts of the pixels, of which there must be some, and the range's end. */
static inline gint64 *
hv_pixels_dup_edges (const HvPixels *pixels)
{
  gint64 from = CLAMP (pixels->from, 1 - HV_MAX_TIME, HV_MAX_TIME);
  gint64 length = CLAMP (pixels->to, from, HV_MAX_TIME) - from;
  gint64 n = pixels->n, step = length / n, rest = length % n, owed = 0;
  gint64 *edges = g_new (gint64, n + 1);

  /* Without a division for each: that took as long as the rest of a row. */
  edges[0] = from;
  for (gint64 i = 1; i <= n; i++) {
    gint64 carry = owed + rest >= n;

    owed += rest - (-carry & n);
    edges[i] = edges[i - 1] + step + carry;
  }
  return edges;
}
