/* The Timeline page: the timelines, with the panels and panes that the table puts around them. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_TIMELINE_PAGE (hv_timeline_page_get_type ())
G_DECLARE_FINAL_TYPE (HvTimelinePage, hv_timeline_page, HV, TIMELINE_PAGE, AdwBin)

GtkWidget *hv_timeline_page_new (HvRun *run);
