/* The tab with a stacked bar for each thread, or a heat map of functions by thread. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_THREADS_VIEW (hv_threads_view_get_type ())
G_DECLARE_FINAL_TYPE (HvThreadsView, hv_threads_view, HV, THREADS_VIEW, GtkBox)

GtkWidget *hv_threads_view_new (HvRun *run);
