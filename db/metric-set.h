/* A run's metrics with their formulas compiled. Private to db/. */
#pragma once

#include "db/db.h"

typedef struct _HvMetricSet HvMetricSet;

/* Copies `metrics`, and works out the aggregation, total and emptiness of those with a formula. Fails when a
 * formula is malformed, names an unknown metric or depends on itself. */
HvMetricSet *hv_metric_set_new (const HvMetric *metrics, guint32 n, GError **error);
void hv_metric_set_free (HvMetricSet *self);

/* As the hv_db_ functions of these names. */
const HvMetric *hv_metric_set_get_metrics (const HvMetricSet *self, guint32 *n);
HvMetricId hv_metric_set_find (const HvMetricSet *self, const char *name, GError **error);
gboolean hv_metric_set_evaluate (const HvMetricSet *self, HvMeasure measure, gsize n, HvStoredFunc func,
                                 gpointer data, double *out, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvMetricSet, hv_metric_set_free)
