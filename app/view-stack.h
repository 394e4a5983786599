/* The pages, or the tabs, of the table of panes: one shows at a time. Each is made when it first does, and
 * the other tabs when there is nothing else to do. */
#pragma once

#include "app/panes.h"

#include <adwaita.h>

/* The current view's toolbar goes into `toolbar_slot`. The choice is remembered under `key`. */
AdwViewStack *hv_view_stack_new (HvRun *run, HvPlace place, const char *key, AdwBin *toolbar_slot);
/* Moves the keyboard's focus into the current view. */
void hv_view_stack_focus (AdwViewStack *stack);
/* To the next view or, with a negative step, the previous one; the first follows the last. */
void hv_view_stack_step (AdwViewStack *stack, int step);
