/* The callgrind format, in the form that KCachegrind and callgrind_annotate both read right. */
#pragma once

#include "db/profile/profile.h"
#include "loader/output.h"

/* The metrics must add up. */
gboolean hv_export_callgrind (HvProfile *profile, const HvMetricId *metrics, guint n_metrics,
                              HvOutput *output, GPtrArray *warnings, GCancellable *cancellable,
                              GError **error);
