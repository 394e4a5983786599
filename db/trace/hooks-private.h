/* Where the trace code joins the rest of db/. */
#pragma once

#include "db/store/cache.h"
#include "db/store/spill.h"
#include "db/writer.h"

/* What the trace code may use of a writer. */
HvStore *hv_writer_get_store (HvWriter *self);
HvSpill *hv_writer_get_spill (HvWriter *self);
const HvLocation *hv_writer_get_locations (HvWriter *self, guint32 *n);
/* Any thread. */
void hv_writer_mark_location (HvWriter *self, HvLocationId location);

/* The trace's share of a writer. `finish` is called once, with the contexts sealed and before the values are
 * stored; `free` when the writer goes. */
typedef struct {
  gpointer data;
  gboolean (*finish) (gpointer data, GError **error);
  GDestroyNotify free;
} HvWriterPart;

HvWriterPart *hv_writer_get_trace_part (HvWriter *self);

/* What it may use of an open database. */
HvStore *hv_db_get_store (HvDb *self);
HvCache *hv_db_get_chunk_cache (HvDb *self);

/* What lies in that cache. */
typedef enum {
  HV_CACHED_CELLS,
  HV_CACHED_SUMS,
  HV_CACHED_TRACK,
  HV_CACHED_SPAN_INDEX,
  HV_CACHED_SPANS,
  HV_CACHED_PAIRS,
  HV_CACHED_CELL_DIRECTORY,
} HvCachedKind;

/* No number, not even one from a damaged file, makes one kind pass for another. */
static inline guint64
hv_chunk_cache_key (HvCachedKind kind, guint64 number)
{
  return (guint64) kind << 61 | (number & G_MAXUINT64 >> 3);
}

/* The trace's share of an open database: made by `load` on first use, and kept until the file is closed. It
 * must not keep `self`, which may go first when the file is shared through hv_db_derive(). */
gpointer hv_db_get_trace_part (HvDb *self, gpointer (*load) (HvDb *, GError **), GDestroyNotify free_part,
                               GError **error);

/* Given by the trace code: the SQL that makes its plain tables in a new file. */
extern const char hv_trace_schema[];
