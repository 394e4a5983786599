/* What one tab of the window holds: the progress of an import, then its error or the run's pages. */
#pragma once

#include "app/opening.h"

#include <adwaita.h>

#define HV_TYPE_RUN_TAB (hv_run_tab_get_type ())
G_DECLARE_FINAL_TYPE (HvRunTab, hv_run_tab, HV, RUN_TAB, AdwBin)

/* Takes `opening`, and emits "finished" when that has worked or failed. Destroying the tab cancels it. */
HvRunTab *hv_run_tab_new (HvOpening *opening);

const char *hv_run_tab_get_path (HvRunTab *self);
gboolean hv_run_tab_has_failed (HvRunTab *self);
/* These two are NULL until the run is open. */
HvRun *hv_run_tab_get_run (HvRunTab *self);
AdwViewStack *hv_run_tab_get_pages (HvRunTab *self);
/* Moves the keyboard's focus to the current view. */
void hv_run_tab_focus (HvRunTab *self);
