/* How the results of an analysis are stored; docs/analysis.md tells why.
 *
 * Each table is a row of `parts`, and one of them is the index of all chunks of spans. Level 0 has the spans
 * themselves. A higher level cuts the trace into equal cells, and has a span for each cell and pattern. */
#pragma once

#include "db/trace/rows-private.h"
#include "db/waits/analysed-private.h"
#include "db/waits/spans.h"

#define HV_SPAN_LAYOUT "tonkkp"
#define HV_SPAN_INDEX "spans"
#define HV_SPAN_CHUNK_SIZE 1024
#define HV_SPAN_LEVELS 4

/* A row of the index, which is sorted by its first four columns. */
typedef struct {
  gint64 kind, location, level;
  gint64 serial;      /* of the chunk in its track */
  gint64 first, last; /* its first start, and the latest end of the track so far */
  gint64 cell;        /* the width of the level's cells */
  gint64 count, offset, size;
} HvSpanEntry;

static inline int
hv_span_entry_compare (gconstpointer first, gconstpointer second)
{
  const gint64 *a = first, *b = second;

  for (guint i = 0; i < 4; i++)
    if (a[i] != b[i])
      return a[i] < b[i] ? -1 : 1;
  return 0;
}
