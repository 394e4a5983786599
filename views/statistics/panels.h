/* The panels of the Timeline page. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

GtkWidget *hv_function_panel_new (HvRun *run);
GtkWidget *hv_process_panel_new (HvRun *run);
GtkWidget *hv_stack_panel_new (HvRun *run);
