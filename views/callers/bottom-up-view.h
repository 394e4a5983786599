/* The bottom-up tree: every function, and under it its callers, one row for each call site. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

GtkWidget *hv_bottom_up_view_new (HvRun *run);
