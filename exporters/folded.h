/* Folded stacks, as flame graph tools read them: a line "main;solve;norm 120" for each call path with a cost.
 */
#pragma once

#include "db/profile/profile.h"
#include "loader/output.h"

gboolean hv_export_folded (HvProfile *profile, HvMetricId metric, HvOutput *output, GPtrArray *warnings,
                           GCancellable *cancellable, GError **error);
