/* The pane that shows the selected row over the system, and where ranks and threads are chosen. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

#define HV_TYPE_SYSTEM_VIEW (hv_system_view_get_type ())
G_DECLARE_FINAL_TYPE (HvSystemView, hv_system_view, HV, SYSTEM_VIEW, GtkBox)

GtkWidget *hv_system_view_new (HvRun *run);
/* Whether the run has several locations, and values for each. */
gboolean hv_system_view_has_data (HvRun *run);
