/* The timeline's menu of waits: it turns the overlays on, and goes to the longest waits of a pattern. */
#pragma once

#include "views/timeline/strip-area.h"

#define HV_TYPE_WAIT_MENU (hv_wait_menu_get_type ())
G_DECLARE_FINAL_TYPE (HvWaitMenu, hv_wait_menu, HV, WAIT_MENU, GObject)

/* Fills `button`, which it hides in a run with nothing to analyse. Its actions join `actions`, the group
 * "timeline". */
HvWaitMenu *hv_wait_menu_new (HvBoard *board, HvStripArea *master, GtkMenuButton *button,
                              GActionMap *actions);
/* To the next shorter (1) or longer (-1) of the longest waits that are marked, or of all. */
void hv_wait_menu_step (HvWaitMenu *self, int direction);
