/* The given inclusive costs of db/given.h, within a profile's scope. */
#pragma once

#include "db/given.h"
#include "db/profile/profile.h"

/* As hv_db_get_given(), but HV_NONE when the profile's filters have made the given values wrong. */
HvMetricId hv_profile_get_given (HvProfile *self, HvMetricId stored);
/* Whether given values are the inclusive costs of frames, and not only those of functions and calls. */
gboolean hv_profile_gives_contexts (HvProfile *self);

/* One for each context of the profile's tree; g_free() it. The root gets `total`. */
double *hv_profile_read_given (HvProfile *self, HvMetricId given, double total, GCancellable *cancellable,
                               GError **error);

/* Whether the frame is a recursive call. Those add nothing to the given costs, so a row that has no others
 * shows the costs of the tree. `costs` must have `calls`. */
static inline gboolean
hv_profile_is_recursive_call (HvProfile *self, const HvCosts *costs, HvContextId frame)
{
  return costs->calls[frame] == 0 && !hv_profile_get_outermost (self)[frame];
}

/* Whether the inclusive cost of `instances` is a given one. */
gboolean hv_profile_gives_instances (HvProfile *self, HvMetricId stored, const HvInstances *instances);
/* That cost. `out` has one for each location of the database. */
gboolean hv_profile_read_given_distribution (HvProfile *self, HvMetricId stored, const HvInstances *instances,
                                             double *out, GError **error);

/* Its two steps, for sums that are made in parts. The given costs of several frames may overlap, but not by
 * more than the location has. */
gboolean hv_profile_add_given (HvProfile *self, HvMetricId stored, const HvContextId *contexts, gsize n,
                               double *sums, GError **error);
gboolean hv_profile_limit_given (HvProfile *self, HvMetricId stored, double *sums, GError **error);
