/* timeline-view.c puts the widgets together; timeline-actions.c has what the keys and menus do. */
#pragma once

#include "views/timeline/finder.h"
#include "views/timeline/timeline-view.h"
#include "views/timeline/wait-menu.h"

#define HV_TIMELINE_ACTIONS "timeline"

struct _HvTimelineView {
  GtkBox parent;
  HvBoard *board;
  HvStripArea *master;
  HvFinder *finder;
  HvWaitMenu *wait_menu;
  GSimpleActionGroup *actions;
  GtkWidget *popover; /* of a right click */

  GtkWidget *toolbar;
  GtkWidget *longest;
  GtkSpinButton *depth;
  GtkEditable *filter;
  GtkMenuButton *waits;
  GMenu *rows_menu, *strips_menu, *events_menu;
};

void hv_timeline_view_add_actions (HvTimelineView *self);
