/* Looking metrics up by their exact names, as the passes need to. */
#pragma once

#include "db/db.h"

/* HV_NONE when there is none. Unlike hv_db_find_metric(), a title or another case does not count. */
static inline HvMetricId
hv_find_metric_exactly (HvDb *db, const char *name)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (db, &n);

  for (HvMetricId id = 0; id < n; id++)
    if (g_str_equal (metrics[id].name, name))
      return id;
  return HV_NONE;
}

/* The same, but only a summed metric that has values stored for each location. */
static inline HvMetricId
hv_find_measured_metric (HvDb *db, const char *name)
{
  HvMetricId id = hv_find_metric_exactly (db, name);

  if (id == HV_NONE)
    return HV_NONE;

  const HvMetric *metric = &hv_db_get_metrics (db, NULL)[id];
  gboolean usable = metric->formula == NULL && metric->aggregation == HV_AGGREGATE_SUM &&
                    metric->by_location && !metric->empty;
  return usable ? id : HV_NONE;
}

/* A report that Scalasca has post-processed counts idle threads as time in the master's call paths. Returns
 * that part of `metric`, or HV_NONE. */
static inline HvMetricId
hv_find_included_idleness (HvDb *db, HvMetricId metric)
{
  HvMetricId idle = metric != HV_NONE ? hv_find_metric_exactly (db, "omp_idle_threads") : HV_NONE;

  return idle != HV_NONE && hv_db_get_metrics (db, NULL)[idle].parent == metric ? idle : HV_NONE;
}
