/* One row of a tree, drawn whole: a widget for each cell would cost ten times as much. */
#pragma once

#include "views/common/tree/layout.h"

#include <gtk/gtk.h>

#define HV_EXPANDER_WIDTH 16

#define HV_TYPE_TREE_ROW (hv_tree_row_get_type ())
G_DECLARE_FINAL_TYPE (HvTreeRow, hv_tree_row, HV, TREE_ROW, GtkWidget)

/* `layout` outlives it. */
GtkWidget *hv_tree_row_new (const HvTreeLayout *layout);
void hv_tree_row_set_position (HvTreeRow *self, guint32 position);
/* NULL while its page is being read. */
const HvRow *hv_tree_row_get_row (HvTreeRow *self);
/* After the layout or its sight has changed. Unless `moved`, it is redrawn only if it now says something
 * else. */
void hv_tree_row_update (HvTreeRow *self, gboolean moved);
/* Its name and values, as a screen reader gets them. */
const char *hv_tree_row_get_label (HvTreeRow *self);
