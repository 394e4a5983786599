/* The top-down tree: every path of calls from the root, with its loops, inlined calls and lines. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

GtkWidget *hv_top_down_view_new (HvRun *run);
