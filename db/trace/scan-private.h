/* What the SQL tables of a trace share: a walk over the tracks and chunks that a query's bounds leave. */
#pragma once

#include "db/sql/table-private.h"
#include "db/trace/reader-private.h"

typedef struct {
  HvDb *db;
  GCancellable *cancellable;
  HvTrace *trace;

  HvTrackKind kind;
  gint64 from, to;     /* wanted chunks have a time at or after `from` and one at or before `to` */
  HvBounds wanted;     /* of changes, the contexts; of messages, the receivers */
  const char *counter; /* the wanted one's name, or NULL */

  guint next_track;
  guint32 end_location;
  const HvTrack *track;
  HvLevels levels;
  HvChunk *paths;
  guint32 next_chunk, end_chunk;
  guint32 checked_node; /* of level 1, found to hold something wanted */
} HvScan;

void hv_scan_init (HvScan *self, HvDb *db, GCancellable *cancellable);
void hv_scan_clear (HvScan *self);

/* Wants everything of `kind` on those locations, until it is narrowed. */
gboolean hv_scan_start (HvScan *self, HvTrackKind kind, const HvBounds *locations, GError **error);
/* For a column of times that lie within their chunk's. */
void hv_scan_narrow (HvScan *self, const HvBounds *times);

/* Sets `track`, to NULL after the last. */
gboolean hv_scan_next_track (HvScan *self, GError **error);
/* Sets `index` to the next chunk of the track, or to HV_NONE. */
gboolean hv_scan_next_chunk (HvScan *self, guint32 *index, GError **error);
HvChunk *hv_scan_load (HvScan *self, guint32 index, GError **error);

static inline gboolean
hv_bounds_contain (const HvBounds *self, gint64 value)
{
  return value >= self->min && value <= self->max;
}

/* The same in every scan, for a row of a chunk of the current track. */
gint64 hv_scan_get_row_id (const HvScan *self, guint32 chunk, gsize row);
/* NULL for the idle path. */
void hv_scan_result_context (const HvScan *self, gint64 path, sqlite3_context *result);

extern const HvTable hv_slices_table;
extern const HvTable hv_samples_table;
