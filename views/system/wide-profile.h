/* A profile like the one that the views share, but of all locations. The system pane shows those that are not
 * chosen too, or the choice could never be widened. It is made when a worker thread first needs it. */
#pragma once

#include "db/profile/profile.h"

typedef struct _HvWideProfile HvWideProfile;

HvWideProfile *hv_wide_profile_new (HvProfile *shared);
HvWideProfile *hv_wide_profile_ref (HvWideProfile *self);
void hv_wide_profile_unref (HvWideProfile *self);

/* Whether it will do for another shared profile too, which differs at most in its locations. */
gboolean hv_wide_profile_fits (HvWideProfile *self, HvProfile *shared);
/* Borrowed. It may take long. */
HvProfile *hv_wide_profile_get (HvWideProfile *self, GError **error);
