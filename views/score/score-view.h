/* The size of a Score-P trace of the run, and a filter that is made by ticking regions. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_SCORE_VIEW (hv_score_view_get_type ())
G_DECLARE_FINAL_TYPE (HvScoreView, hv_score_view, HV, SCORE_VIEW, AdwBin)

GtkWidget *hv_score_view_new (HvRun *run);
