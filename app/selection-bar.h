/* The bar above all pages: what part of the run they show, as chips that can be removed; what the import had
 * to say; and the tools of the table of panes. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_SELECTION_BAR (hv_selection_bar_get_type ())
G_DECLARE_FINAL_TYPE (HvSelectionBar, hv_selection_bar, HV, SELECTION_BAR, GtkBox)

/* `others`, which may be NULL, are the other runs in the same folder. */
HvSelectionBar *hv_selection_bar_new (HvRun *run, GStrv others);
/* Where the current page's toolbar goes. */
AdwBin *hv_selection_bar_get_toolbar_slot (HvSelectionBar *self);
