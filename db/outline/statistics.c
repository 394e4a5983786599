/* How the figure of a row is spread over the locations. */
#include "db/outline/outline-private.h"

#include <math.h>

static double
summarise (const double *values, guint32 n, HvStatistic statistic)
{
  double min = INFINITY, max = -INFINITY, sum = 0, squares = 0;
  guint32 count = 0;

  for (guint32 i = 0; i < n; i++)
    if (!isnan (values[i])) {
      min = MIN (min, values[i]);
      max = MAX (max, values[i]);
      sum += values[i];
      count++;
    }
  if (count == 0)
    return NAN;

  double mean = sum / count;
  for (guint32 i = 0; i < n; i++)
    if (!isnan (values[i]))
      squares += (values[i] - mean) * (values[i] - mean);

  const double all[] = {sum, min, mean, max, sqrt (squares / count), max > 0 ? (max - mean) / max : 0};
  return all[statistic];
}

gboolean
hv_outline_read_statistic (HvOutline *self, const HvColumn *column, const HvSpan *spans, guint32 n,
                           double *out, GCancellable *cancellable, GError **error)
{
  guint32 n_locations = hv_profile_get_locations (self->profile)->n;
  g_autofree double *values = g_new (double, n_locations + 1);

  for (guint32 i = 0; i < n; i++) {
    g_autoptr (GArray) contexts = hv_row_ids_new ();
    HvMeasure measure = column->measure;

    if (self->branches == NULL || spans[i].level == 0)
      g_array_append_val (contexts, spans[i].first);
    else
      for (guint32 k = 0; k < spans[i].n; k++)
        g_array_append_val (contexts, hv_branches_get_members (self->branches)[spans[i].first + k].context);
    if (self->branches != NULL && spans[i].level == 0)
      measure.flavour = HV_INCLUSIVE;

    g_autofree HvInstances *instances =
        hv_instances_new (self->tree, &g_array_index (contexts, HvContextId, 0), contexts->len);
    if (!hv_profile_read_distribution (self->profile, measure, instances, values, cancellable, error))
      return FALSE;
    out[i] = summarise (values, n_locations, column->statistic);
  }
  return TRUE;
}
