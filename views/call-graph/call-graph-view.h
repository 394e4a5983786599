/* The call graph around the selected function, in the window. A click selects another function. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_CALL_GRAPH_VIEW (hv_call_graph_view_get_type ())
G_DECLARE_FINAL_TYPE (HvCallGraphView, hv_call_graph_view, HV, CALL_GRAPH_VIEW, AdwBin)

GtkWidget *hv_call_graph_view_new (HvRun *run);
