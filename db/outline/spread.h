/* How the figures of many rows are spread over the locations. Asking hv_profile_read_distribution() for each
 * would go through the file once a row; this goes through it once for thousands. Private to db/outline/. */
#pragma once

#include "db/outline/branches.h"

typedef struct {
  double of[HV_STATISTIC_IMBALANCE + 1]; /* by HvStatistic; NaN when no location has a value */
} HvRowSpread;

/* `branches` is NULL for the top-down view. */
gboolean hv_spreads_read (HvProfile *profile, HvMeasure measure, HvTreeView view, const HvBranches *branches,
                          const HvRowSpan *spans, guint32 n, HvRowSpread *out, GCancellable *cancellable,
                          GError **error);

/* A reference to what hv_outline_prepare_statistics() found, by function; NULL until then. */
HvRowSpread *hv_function_spreads_lookup (HvProfile *profile, HvMeasure measure);
void hv_function_spreads_unref (HvRowSpread *spreads);
