/* The overview, the ruler, the master timeline and the strips under it. The run must have a trace. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_TIMELINE_VIEW (hv_timeline_view_get_type ())
G_DECLARE_FINAL_TYPE (HvTimelineView, hv_timeline_view, HV, TIMELINE_VIEW, GtkBox)

GtkWidget *hv_timeline_view_new (HvRun *run);
