/* The flame graph in the window. A click selects a box and zooms to it. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_FLAME_VIEW (hv_flame_view_get_type ())
G_DECLARE_FINAL_TYPE (HvFlameView, hv_flame_view, HV, FLAME_VIEW, AdwBin)

GtkWidget *hv_flame_view_new (HvRun *run);
