/* All calls count, also those that lie inside others, so the bundles are those of exclusive costs. */
#include "db/outline/given-calls.h"

#include "db/profile/given.h"

#include <string.h>

enum {
  SUM_OF_COSTS,
  SUM_OF_GIVEN, /* the number of calls that are not recursive */
  N_SUMS,
};

typedef struct {
  HvProfile *profile;
  HvMetricId metric;
  const HvCosts *costs;
  guint32 n_locations;
} Source;

static gboolean
add_totals (const HvContextId *frames, guint32 n, double *sums, gpointer data, GError **error G_GNUC_UNUSED)
{
  const Source *source = data;

  for (guint32 i = 0; i < n; i++) {
    sums[SUM_OF_COSTS] += source->costs->calls[frames[i]];
    sums[SUM_OF_GIVEN] += !hv_profile_is_recursive_call (source->profile, source->costs, frames[i]);
  }
  return TRUE;
}

gboolean
hv_given_calls_sum (HvProfile *profile, const HvBundles *bundles, guint32 n, HvMetricId metric,
                    const HvCosts *costs, double *sum)
{
  Source source = {profile, metric, costs};
  HvBundleCosts wanted = {metric, HV_EXCLUSIVE, HV_AGGREGATE_SUM, FALSE, N_SUMS, add_totals, &source, TRUE};
  double sums[N_SUMS] = {0};

  if (costs->calls == NULL || !hv_bundles_join (bundles, n, &wanted, sums, NULL) || sums[SUM_OF_GIVEN] == 0)
    return FALSE;
  *sum = sums[SUM_OF_COSTS];
  return TRUE;
}

static gboolean
add_distribution (const HvContextId *frames, guint32 n, double *sums, gpointer data, GError **error)
{
  const Source *source = data;
  g_autofree double *part = g_new (double, source->n_locations);

  if (!hv_profile_read_given_distribution (source->profile, source->metric,
                                           &(HvInstances){NULL, 0, frames, n, TRUE}, part, error))
    return FALSE;
  for (guint32 i = 0; i < source->n_locations; i++)
    sums[i] += part[i];
  return TRUE;
}

gboolean
hv_given_calls_distribute (HvProfile *profile, const HvBundles *bundles, guint32 n, HvMetricId metric,
                           const HvCosts *costs, double *sums, GError **error)
{
  Source source = {profile, metric, costs};
  double total;

  if (!hv_given_calls_sum (profile, bundles, n, metric, costs, &total))
    return TRUE;
  hv_db_get_locations (hv_profile_get_db (profile), &source.n_locations);
  memset (sums, 0, source.n_locations * sizeof *sums);

  HvBundleCosts wanted = {metric,  HV_EXCLUSIVE, HV_AGGREGATE_SUM, TRUE, source.n_locations, add_distribution,
                          &source, TRUE};
  return hv_bundles_join (bundles, n, &wanted, sums, error);
}
