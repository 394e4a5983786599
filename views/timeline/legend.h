/* The key to the timeline, where the user also recolours groups and makes new ones by pattern. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_LEGEND (hv_legend_get_type ())
G_DECLARE_FINAL_TYPE (HvLegend, hv_legend, HV, LEGEND, AdwBin)

GtkWidget *hv_legend_new (HvRun *run);
