/* Says which run of a comparison is A, B and so on. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

GtkWidget *hv_compared_runs_new (HvRun *comparison);
