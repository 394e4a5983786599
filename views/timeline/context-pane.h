/* Tells all that is known of what was last clicked in a timeline. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_CONTEXT_PANE (hv_context_pane_get_type ())
G_DECLARE_FINAL_TYPE (HvContextPane, hv_context_pane, HV, CONTEXT_PANE, AdwBin)

GtkWidget *hv_context_pane_new (HvRun *run);
