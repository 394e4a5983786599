/* All calls count, also those that lie inside others, so the bundles are those of exclusive costs. Costs that
 * overlap are given for frames, of which only the outermost count. */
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

  return hv_profile_add_given (source->profile, source->metric, frames, n, sums, error);
}

gboolean
hv_given_calls_distribute (HvProfile *profile, const HvBundles *bundles, guint32 n, HvMetricId metric,
                           const HvCosts *costs, double *sums, GError **error)
{
  Source source = {profile, metric, costs};
  HvFlavour flavour = costs->overlap ? HV_INCLUSIVE : HV_EXCLUSIVE;
  guint32 n_locations;
  double total;

  if (!costs->overlap && !hv_given_calls_sum (profile, bundles, n, metric, costs, &total))
    return TRUE;
  hv_db_get_locations (hv_profile_get_db (profile), &n_locations);
  memset (sums, 0, n_locations * sizeof *sums);

  HvBundleCosts wanted = {metric,      flavour,          HV_AGGREGATE_SUM, TRUE,
                          n_locations, add_distribution, &source,          TRUE};
  return hv_bundles_join (bundles, n, &wanted, sums, error) &&
         (!costs->overlap || n == 1 || hv_profile_limit_given (profile, metric, sums, error));
}
