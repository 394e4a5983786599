#include "db/sql/metric-scan.h"

#include "db/waits/analysed.h"

#include <math.h>
#include <string.h>

void
hv_metric_scan_init (HvMetricScan *self, HvDb *db, GCancellable *cancellable)
{
  *self = (HvMetricScan){.db = db, .cancellable = cancellable, .profile = hv_profile_new (db, NULL, NULL)};
  self->metrics = hv_db_get_metrics (db, &self->n_metrics);
}

void
hv_metric_scan_clear (HvMetricScan *self)
{
  hv_profile_unref (self->profile);
  g_clear_pointer (&self->unanalysed, hv_profile_unref);
}

void
hv_metric_scan_start (HvMetricScan *self, const char *metric, guint32 first, guint32 end)
{
  self->metric = 0;
  self->end_metric = first < end ? self->n_metrics : 0;
  if (metric != NULL && first < end) {
    HvMetricId found = hv_db_find_metric (self->db, metric, NULL);

    self->metric = found != HV_NONE ? found : 0;
    self->end_metric = found != HV_NONE ? found + 1 : 0;
  }
  self->item = self->first_item = first;
  self->end_item = end;
  self->started = FALSE;
}

gboolean
hv_metric_scan_analyse (HvMetricScan *self, GError **error)
{
  HvMetricId metric = self->metric;

  while (metric < self->end_metric && !self->metrics[metric].pending)
    metric++;
  if (metric >= self->end_metric)
    return TRUE;

  g_autoptr (HvDb) analysed = hv_db_analyse_quietly (self->db, self->cancellable, error);
  if (analysed == NULL)
    return FALSE;
  self->unanalysed = self->profile;
  self->profile = hv_profile_new (analysed, NULL, NULL);
  self->db = analysed;
  self->metrics = hv_db_get_metrics (analysed, NULL);
  return TRUE;
}

gboolean
hv_metric_scan_next (HvMetricScan *self)
{
  if (self->started && ++self->item >= self->end_item) {
    self->item = self->first_item;
    self->metric++;
  }
  self->started = TRUE;
  while (self->metric < self->end_metric && self->metrics[self->metric].origin == HV_ORIGIN_GIVEN)
    self->metric++;
  return self->metric < self->end_metric;
}

gint64
hv_metric_scan_get_row_id (gpointer scan)
{
  const HvMetricScan *self = scan;

  return (gint64) self->item * self->n_metrics + self->metric;
}

void
hv_result_value (sqlite3_context *result, double value)
{
  if (isnan (value))
    sqlite3_result_null (result);
  else
    sqlite3_result_double (result, value);
}
