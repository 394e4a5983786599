/* One metric in the metric tree: its expander, name, total and share. */
#pragma once

#include "db/model.h"

#include <gtk/gtk.h>

#define HV_TYPE_METRIC_ROW (hv_metric_row_get_type ())
G_DECLARE_FINAL_TYPE (HvMetricRow, hv_metric_row, HV, METRIC_ROW, GtkListBoxRow)

/* Its expander activates the action "metrics.toggle" with the metric's id. */
HvMetricRow *hv_metric_row_new (const HvMetric *metric, HvMetricId id, guint depth, gboolean expandable);
HvMetricId hv_metric_row_get_metric (HvMetricRow *self);
gboolean hv_metric_row_is_expandable (HvMetricRow *self);
/* `share` is of the metric's root, or NaN. */
void hv_metric_row_show (HvMetricRow *self, gboolean expanded, const char *value, double share);
