/* The values of stored metrics within a profile's range, from its trace. Private to db/profile/. */
#pragma once

#include "db/profile/cells.h"
#include "db/profile/profile.h"

/* Each of the database's contexts' own cost; `out` starts as zeros. The metric is one that is resolved. */
gboolean hv_timed_read_sums (HvProfile *profile, HvMetricId stored, double *out, GCancellable *cancellable,
                             GError **error);
HvCellTable *hv_timed_read_cells (HvProfile *profile, HvMetricId stored, GCancellable *cancellable,
                                  GError **error);
