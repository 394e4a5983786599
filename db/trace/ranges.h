/* What one location did within a range, exactly: its costs, and its records one by one. Any thread may ask.
 */
#pragma once

#include "db/time-range.h"
#include "db/trace/trace.h"

/* Where a trace has a stored metric's values. The numbers are in the table `trace_metrics`. */
typedef enum {
  HV_SOURCE_NONE, /* it does not say when they arose */
  HV_SOURCE_TIME,
  HV_SOURCE_VISITS,
  HV_SOURCE_COSTS, /* booked at single moments, such as the readings of a hardware counter */
  HV_SOURCE_SPANS, /* of db/waits/spans.h, which the table leaves out */
} HvMetricSource;

typedef struct {
  HvMetricSource source;
  HvMetricId whole; /* itself, or a metric that it equals on the contexts where it has any cost */
} HvTracedMetric;

gboolean hv_trace_describe_metrics (HvDb *db, HvTracedMetric *for_each_metric, GError **error);

/* What a context has for its own on one location. */
typedef struct {
  HvLocationId location;
  HvContextId context;
  gint64 time, visits; /* nanoseconds, and the calls that begin */
  double cost;
} HvTotal;

typedef void (*HvTotalFunc) (const HvTotal *total, gpointer data);

/* Sums the cost of the metric `booked`, whose source is HV_SOURCE_COSTS, or for HV_NONE the time and the
 * visits. `range` is spelled out, and NULL is all locations. `func` is called on this thread, location after
 * location. A context may come several times, and the root never does. */
gboolean hv_trace_sum_totals (HvDb *db, const HvLocationSet *locations, HvMetricId booked, HvTimeRange range,
                              HvTotalFunc func, gpointer data, GCancellable *cancellable, GError **error);

/* A message that was received. */
typedef struct {
  HvLocationId receiver;
  gint64 sent, received;
  gint64 bytes;
  guint32 tag;
} HvDelivery;

/* These return FALSE, with the error set, to stop. */
typedef gboolean (*HvChangeFunc) (gint64 time, HvContextId now, gpointer data, GError **error);
typedef gboolean (*HvReadingFunc) (const char *counter, gint64 time, double value, gpointer data,
                                   GError **error);
typedef gboolean (*HvDeliveryFunc) (const HvDelivery *message, gpointer data, GError **error);

/* The context that the location is in as the range begins comes first, unless it is idle. */
gboolean hv_trace_walk_changes (HvDb *db, HvLocationId location, HvTimeRange range, HvChangeFunc func,
                                gpointer data, GError **error);
/* Those that it sent within the range. */
gboolean hv_trace_walk_deliveries (HvDb *db, HvLocationId sender, HvTimeRange range, HvDeliveryFunc func,
                                   gpointer data, GError **error);
/* Counter after counter. */
gboolean hv_trace_walk_readings (HvDb *db, HvLocationId location, HvTimeRange range, HvReadingFunc func,
                                 gpointer data, GError **error);
