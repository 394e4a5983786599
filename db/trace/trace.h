/* Questions to a trace. Any thread may ask. The work depends on the size of the answer and on the logarithm
 * of the trace's, since whole stretches are read from summaries.
 *
 * Times are nanoseconds since the start of the run. A range includes `from` and excludes `to`. */
#pragma once

#include "db/location-set.h"

/* All zeros in a database with no trace. */
typedef struct {
  gboolean present;
  gint64 start, end; /* of the first and the last record */
  gint64 ticks_per_second;
  gint64 n_changes; /* enters, leaves, samples and other changes of context */
  gint64 n_slices;
  gint64 n_samples;
  gint64 n_messages; /* matched */
  gint64 n_unmatched_sends;
  gint64 n_unmatched_receives;
  gint64 n_counter_readings;
  gint64 n_collectives;
  gint64 n_io;
  gint64 n_transfers;
  gint64 n_markers;
  gint64 n_attributes;
} HvTraceInfo;

gboolean hv_trace_get_info (HvDb *db, HvTraceInfo *info, GError **error);

/* Adds each context's own time within the range to `time`, and the calls that begin in it to `visits`. Both
 * are indexed by context; the root gets nothing. */
gboolean hv_trace_sum_contexts (HvDb *db, const HvLocationSet *locations, gint64 from, gint64 to,
                                gint64 *time, gint64 *visits, GCancellable *cancellable, GError **error);

/* A range cut into equal parts. Pixel i starts at from + (to - from) * i / n, rounded down. */
typedef struct {
  gint64 from, to;
  guint n;
} HvPixels;

/* Neighbouring pixels with one value. They start where the span before ends. */
typedef struct {
  guint32 end;
  guint32 value;
} HvPixelSpan;

/* Fills `contexts` with what the location did most in each pixel: of the group of functions that took
 * longest, the context that did. A pixel is HV_ROOT only when the location
 * is idle throughout, and makes not even a call of no length. One narrower than a nanosecond shows the one
 * that it lies in.
 *
 * Where a pixel covers dozens of changes, it is drawn from cells no wider than itself, each of which shows
 * what dominates it. Its context then occurs within a pixel's width of it, but need not be the exact winner.
 */
gboolean hv_trace_sample_contexts (HvDb *db, HvLocationId location, const HvPixels *pixels,
                                   HvContextId *contexts, GError **error);

/* What one location sent to another. Databases have it as it is here. */
typedef struct {
  gint64 receiver; /* a location; of unmatched sends, the first location of the rank, or HV_NONE */
  gint64 count, bytes, min_bytes, max_bytes;
  gint64 n_matched, time, min_time, max_time; /* from send to receive; 0 when none is matched */
  gint64 matched_bytes;
} HvTraffic;

/* The HvTraffic of the messages that were sent within the range, by ascending receiver. */
GArray *hv_trace_sum_traffic (HvDb *db, HvLocationId sender, gint64 from, gint64 to, GError **error);
