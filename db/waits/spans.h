/* The stored results of a trace's analysis, beside its metrics: each location's waits and its stretches of
 * the critical path, and named tables of numbers. */
#pragma once

#include "db/trace/ranges.h"
#include "db/waits/patterns.h"
#include "db/writer.h"

typedef enum {
  HV_SPANS_WAITS,
  HV_SPANS_PATH,
  HV_N_SPAN_KINDS,
} HvSpanKind;

/* As HvWaitInstance. On the path the pattern is 0 and `cause` is where the path came from; the slack is the
 * time that it took to start the thread, which goes to `context`. */
typedef struct {
  gint64 start, end;
  gint64 slack; /* of a wait: the part in which tasks ran */
  gint64 pattern, context, cause;
} HvSpan;

/* How much of its length is not slack. */
static inline double
hv_span_get_share (const HvSpan *self)
{
  return 1 - (double) self->slack / (double) MAX (self->end - self->start, 1);
}

typedef struct _HvResultWriter HvResultWriter;

/* `extent` is the trace's. */
HvResultWriter *hv_result_writer_new (HvWriter *writer, HvTimeRange extent);
void hv_result_writer_free (HvResultWriter *self);
/* `size` is in bytes, of gint64 numbers. */
void hv_result_writer_add_table (HvResultWriter *self, const char *name, const void *numbers, gsize size);
/* The file counts as analysed from then on. */
gboolean hv_result_writer_finish (HvResultWriter *self, GError **error);

/* One thread's, for about `n` spans in the order of their starts. */
typedef struct _HvSpanWriter HvSpanWriter;

HvSpanWriter *hv_span_writer_new (HvResultWriter *results, HvSpanKind kind, HvLocationId location, gint64 n);
void hv_span_writer_add (HvSpanWriter *self, const HvSpan *span);
void hv_span_writer_close (HvSpanWriter *self);

/* The rest reads a database that is analysed, from any thread. Others have no spans, and empty tables. */

/* Of gint64. */
GArray *hv_results_read_table (HvDb *db, const char *name, GError **error);

/* Gives the spans that touch a range, chunk by chunk. Starts as zeros but for the first four. */
typedef struct {
  HvDb *db;
  HvSpanKind kind;
  HvLocationId location;
  HvTimeRange range;

  const HvSpan *span; /* NULL after the last */
  gint64 serial;      /* tells it from all others of its kind */

  guint level;
  gboolean started;
  gsize entry;
  gpointer chunk;
  gsize row;
} HvSpanCursor;

gboolean hv_span_cursor_next (HvSpanCursor *self, GError **error);
void hv_span_cursor_clear (HvSpanCursor *self);

typedef struct {
  float share;    /* of the pixel's time, from 0 to 1 */
  guint8 pattern; /* that has most of it */
} HvSpanPixel;

/* `patterns` has a bit for each that counts. Crowded rows are read from cells no wider than a pixel. */
gboolean hv_spans_sample (HvDb *db, HvSpanKind kind, HvLocationId location, guint32 patterns,
                          const HvPixels *pixels, HvSpanPixel *out, GError **error);

/* Whether the spans tell when the metric's values arose. */
gboolean hv_spans_resolve (const HvMetric *metric);
/* As hv_trace_sum_totals(), for such a metric, whose seconds are the cost. */
gboolean hv_spans_sum_totals (HvDb *db, const HvLocationSet *locations, HvMetricId metric, HvTimeRange range,
                              HvTotalFunc func, gpointer data, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvResultWriter, hv_result_writer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSpanWriter, hv_span_writer_close)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvSpanCursor, hv_span_cursor_clear)
