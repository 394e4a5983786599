/* The inclusive cost of a row on a trunk, which has the first `n` frames of `bundles`, where the input gives
 * the costs of calls. Private to db/outline/. */
#pragma once

#include "db/outline/bundles.h"
#include "db/profile/profile.h"

/* `costs` are the metric's. FALSE, with `sum` left as it is, when the row shows the costs of the tree. */
gboolean hv_given_calls_sum (HvProfile *profile, const HvBundles *bundles, guint32 n, HvMetricId metric,
                             const HvCosts *costs, double *sum);
/* Replaces `sums`, which has one for each location of the database, where the above gives TRUE or the costs
 * overlap. */
gboolean hv_given_calls_distribute (HvProfile *profile, const HvBundles *bundles, guint32 n,
                                    HvMetricId metric, const HvCosts *costs, double *sums, GError **error);
