/* Shared by pane.c, which asks the questions, and actions.c, which has the keys, buttons and menu. */
#pragma once

#include "views/common/asker.h"
#include "views/common/tree/pane.h"
#include "views/common/tree/table.h"

struct _HvTreePane {
  GtkWidget parent;
  const HvTreeSpec *spec;
  HvRun *run;
  HvColumns *columns;
  HvTreeWorker *worker;
  HvAsker *asker;
  HvTreeOrder order;
  gboolean order_is_new; /* not yet sent to the worker */
  guint reveal_request;  /* the last that was followed */
  char *searched;        /* the text that `match` is for */
  HvMatch match;
  char *last_error;

  HvTreeTable *table;
  GtkWidget *busy_label;
  guint busy_timeout;
  GtkPopover *menu;
  GdkRectangle menu_area;
  GtkMenuButton *columns_button;
  GSimpleActionGroup *actions;
};

/* `action`, which may be NULL, has its `then` called afterwards. */
void hv_tree_pane_send (HvTreePane *self, HvTreeVerb verb, gint64 argument, const HvTreeAction *action);
/* By a column, or with HV_NONE by name; a second time, the other way round. */
void hv_tree_pane_sort_by (HvTreePane *self, guint index);
/* Stops whatever the tree is working on. */
void hv_tree_pane_cancel (HvTreePane *self);

void hv_tree_pane_add_actions (HvTreePane *self);
void hv_tree_pane_update_actions (HvTreePane *self, const HvTreeSight *sight);
