/* The table of a tree: a header, a list of drawn rows and the scroll bars. It shows the latest sight and
 * turns the pointer's doings into signals; it asks no questions itself.
 *
 *   "command" (int verb, guint argument)   also HV_VERB_REFRESH, when it lacks rows or columns to show
 *   "header-clicked" (guint index)         HV_NONE for the names
 *   "menu" (guint row id, int x, int y)    the id is HV_NONE when the click was not on a row */
#pragma once

#include "views/common/tree/layout.h"

#include <gtk/gtk.h>

#define HV_TYPE_TREE_TABLE (hv_tree_table_get_type ())
G_DECLARE_FINAL_TYPE (HvTreeTable, hv_tree_table, HV, TREE_TABLE, GtkWidget)

HvTreeTable *hv_tree_table_new (HvRun *run, const char *title, const char *call_site);

const HvTreeLayout *hv_tree_table_get_layout (HvTreeTable *self);
/* Takes `sight`. */
void hv_tree_table_show (HvTreeTable *self, HvTreeSight *sight);
/* After the columns or the order have changed. */
void hv_tree_table_update_header (HvTreeTable *self, HvTreeOrder order);
void hv_tree_table_redraw (HvTreeTable *self);

/* Fills in which rows and columns are on the screen. */
void hv_tree_table_describe_screen (HvTreeTable *self, HvTreeCommand *command);
guint32 hv_tree_table_get_n_on_screen (HvTreeTable *self);
/* Whether the sight has all that is on the screen. */
gboolean hv_tree_table_is_filled (HvTreeTable *self);
/* Where a menu for the selected row should point. */
GdkRectangle hv_tree_table_get_cursor_area (HvTreeTable *self);

/* With `whole_metric`, the columns of the same metric beside it come too, if they fit. */
void hv_tree_table_scroll_to_column (HvTreeTable *self, guint index, gboolean whole_metric);
void hv_tree_table_scroll_sideways (HvTreeTable *self, double steps);
