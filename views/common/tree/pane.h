/* A tree with all that can be done to it: its table, keys, toolbar and menu, tied to the run's selection. The
 * three views differ only in the description that they give. */
#pragma once

#include "views/common/run.h"
#include "views/common/tree/command.h"

#include <gtk/gtk.h>

#define HV_TYPE_TREE_PANE (hv_tree_pane_get_type ())
G_DECLARE_FINAL_TYPE (HvTreePane, hv_tree_pane, HV, TREE_PANE, GtkWidget)

/* One thing that the user can do, by key, button or menu. */
typedef struct {
  const char *name;  /* of its action, "tree.NAME"; NULL when it only has keys */
  const char *label; /* puts it into the menu */
  const char *icon;  /* puts it into the toolbar */
  const char *keys;  /* like "z|<Control>z" */
  HvTreeVerb verb;
  int argument;
  /* May be NULL. Runs after the verb, and after all keys that were pressed before. */
  void (*then) (HvTreePane *pane, const HvTreeSight *sight, int argument);
  /* May be NULL. Whether its button and menu item are sensitive. */
  gboolean (*applies) (const HvTreeSight *sight);
} HvTreeAction;

typedef struct {
  HvTreeView view;
  const char *name; /* as in the table of panes */
  const char *title;
  const char *call_site; /* how a tooltip introduces a row's call site */
  gboolean start_on_hot_path;
  const HvTreeAction *actions; /* besides those that all trees have */
  guint n_actions;
} HvTreeSpec;

/* `spec` is static. */
GtkWidget *hv_tree_pane_new (HvRun *run, const HvTreeSpec *spec);
