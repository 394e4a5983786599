/* The page that a run opens on: its figures and findings, each of which leads to the view that shows more. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_SUMMARY_PAGE (hv_summary_page_get_type ())
G_DECLARE_FINAL_TYPE (HvSummaryPage, hv_summary_page, HV, SUMMARY_PAGE, AdwBin)

GtkWidget *hv_summary_page_new (HvRun *run);
