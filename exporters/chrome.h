/* A trace in the JSON format of Chrome's trace viewer, which Perfetto and speedscope also read. */
#pragma once

#include "db/profile/profile.h"
#include "loader/output.h"

/* The profile's locations and range, with its filters applied to the call stacks. */
gboolean hv_export_chrome (HvProfile *profile, HvOutput *output, GCancellable *cancellable, GError **error);
