/* The function summary: where a profile's cost went, by function or by group. For a range of a trace, make a
 * profile with that range; with no filters that costs next to nothing. */
#pragma once

#include "db/profile/profile.h"
#include "db/statistics/grouping.h"

typedef struct {
  guint32 id;       /* an HvFunctionId, or a group */
  double inclusive; /* what is inside several calls of it counts once */
  double exclusive;
  double calls; /* that begin in the range; NaN when the run does not count them */
} HvFunctionCost;

/* The HvFunctionCost of all that have any, the highest exclusive cost first. They are groups when there is a
 * `grouping`. Costs are in the unit of `metric`, for which see hv_profile_get_time_metric(); it is an error
 * when the metric is not resolved in the profile's range. */
GArray *hv_summarise_functions (HvProfile *profile, HvMetricId metric, HvGrouping *grouping,
                                GCancellable *cancellable, GError **error);
