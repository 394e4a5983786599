/* Which functions of a comparison do not scale, in the selected metric. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_SCALING_VIEW (hv_scaling_view_get_type ())
G_DECLARE_FINAL_TYPE (HvScalingView, hv_scaling_view, HV, SCALING_VIEW, AdwBin)

GtkWidget *hv_scaling_view_new (HvRun *run);
