#include "db/profile/totals.h"

#include "db/profile/profile-private.h"

static gboolean
sum_locations (HvProfile *self, HvMetricId stored, double *total, GCancellable *cancellable, GError **error)
{
  static const HvContextId root = HV_ROOT;
  HvAggregation how = hv_db_get_metrics (self->db, NULL)[stored].aggregation;
  g_autofree double *parts = g_new (double, self->locations->n);

  if (!hv_profile_read_distribution (self, (HvMeasure){stored, HV_INCLUSIVE}, &(HvInstances){&root, 1}, parts,
                                     cancellable, error))
    return FALSE;
  *total = 0;
  for (guint32 i = 0; i < self->locations->n; i++)
    *total = hv_aggregate (how, *total, parts[i]);
  return TRUE;
}

static gboolean
read_stored_total (HvProfile *self, HvMetricId stored, double *total, GCancellable *cancellable,
                   GError **error)
{
  const HvMetric *metric = &hv_db_get_metrics (self->db, NULL)[stored];

  *total = metric->total;
  if (metric->empty)
    return TRUE;
  if (self->restricted && self->traced == NULL)
    return sum_locations (self, stored, total, cancellable, error);
  return (self->traced == NULL && !hv_profile_drops_contexts (self)) ||
         hv_profile_read_contexts (self, (HvMeasure){stored, HV_INCLUSIVE}, NULL, 1, total, cancellable,
                                   error);
}

static gboolean
look_up (HvMetricId metric, HvFlavour flavour, double *out, gpointer totals, GError **error G_GNUC_UNUSED)
{
  *out = flavour == HV_INCLUSIVE ? ((const double *) totals)[metric] : 0;
  return TRUE;
}

gboolean
hv_profile_read_metric_totals (HvProfile *self, double *whole, double *own, GCancellable *cancellable,
                               GError **error)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (self->db, &n);
  g_autofree double *stored = g_new0 (double, n);

  for (HvMetricId m = 0; m < n; m++)
    if (metrics[m].formula == NULL && !read_stored_total (self, m, &stored[m], cancellable, error))
      return FALSE;
  for (HvMetricId m = 0; m < n; m++)
    if (!hv_db_evaluate (self->db, (HvMeasure){m, HV_INCLUSIVE, FALSE}, 1, look_up, stored, &whole[m],
                         error) ||
        !hv_db_evaluate (self->db, (HvMeasure){m, HV_INCLUSIVE, TRUE}, 1, look_up, stored, &own[m], error))
      return FALSE;
  return TRUE;
}
