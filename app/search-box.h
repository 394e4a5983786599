/* The header bar's search entry, with the count of matches and the buttons for next and previous. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

#define HV_TYPE_SEARCH_BOX (hv_search_box_get_type ())
G_DECLARE_FINAL_TYPE (HvSearchBox, hv_search_box, HV, SEARCH_BOX, GtkBox)

/* With NULL the box is hidden. The signal "done" asks to give the focus back to the view. */
void hv_search_box_set_run (HvSearchBox *self, HvRun *run);
void hv_search_box_focus (HvSearchBox *self);
void hv_search_box_step (HvSearchBox *self, gboolean backwards);
