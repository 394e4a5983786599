/* The Profile page: the tabs of the table of panes, with its folding panes round them. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_PROFILE_PAGE (hv_profile_page_get_type ())
G_DECLARE_FINAL_TYPE (HvProfilePage, hv_profile_page, HV, PROFILE_PAGE, AdwBin)

GtkWidget *hv_profile_page_new (HvRun *run);
