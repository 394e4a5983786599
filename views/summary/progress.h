/* A bar that follows the analysis of a run's trace. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

GtkWidget *hv_analysis_progress_new (HvRun *run);
