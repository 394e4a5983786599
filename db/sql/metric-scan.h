/* What the tables with a row for each metric and thing have in common: the walk over both, and the profile.
 */
#pragma once

#include "db/profile/profile.h"
#include "db/sql/table-private.h"

typedef struct {
  HvDb *db;
  GCancellable *cancellable;
  HvProfile *profile;
  HvProfile *unanalysed; /* the one before, of which things may be borrowed */
  const HvMetric *metrics;
  guint32 n_metrics;

  HvMetricId metric;
  HvMetricId end_metric;
  guint32 item; /* a context, function or line */
  guint32 first_item;
  guint32 end_item;
  gboolean started;
} HvMetricScan;

void hv_metric_scan_init (HvMetricScan *self, HvDb *db, GCancellable *cancellable);
void hv_metric_scan_clear (HvMetricScan *self);

/* Over the metric of that name, or all when it is NULL, and for each over items `first` to `end` - 1. */
void hv_metric_scan_start (HvMetricScan *self, const char *metric, guint32 first, guint32 end);
/* Moves to the analysed database, if any of the metrics that it was started on is pending. */
gboolean hv_metric_scan_analyse (HvMetricScan *self, GError **error);
/* FALSE after the last pair. */
gboolean hv_metric_scan_next (HvMetricScan *self);

/* Numbers the current pair, for a scan whose state starts with an HvMetricScan. */
gint64 hv_metric_scan_get_row_id (gpointer scan);

/* NaN is NULL. */
void hv_result_value (sqlite3_context *result, double value);

extern const HvTable hv_location_profile_table;
