/* The whole run's value of every metric, as the metric tree shows it. */
#pragma once

#include "db/profile/profile.h"

/* Within the profile's scope; each array gets one value for each metric. `own` is `whole` less the metric's
 * children. Unlike reading each metric at the root, this decodes next to nothing. */
gboolean hv_profile_read_metric_totals (HvProfile *self, double *whole, double *own,
                                        GCancellable *cancellable, GError **error);
