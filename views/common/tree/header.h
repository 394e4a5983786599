/* The titles above a tree's columns. Dragging an edge resizes a column and dragging a title moves it; a click
 * emits "clicked" (guint index), with HV_NONE for the names. */
#pragma once

#include "views/common/tree/layout.h"

#include <gtk/gtk.h>

#define HV_TYPE_TREE_HEADER (hv_tree_header_get_type ())
G_DECLARE_FINAL_TYPE (HvTreeHeader, hv_tree_header, HV, TREE_HEADER, GtkWidget)

/* `layout` outlives it. */
HvTreeHeader *hv_tree_header_new (const HvTreeLayout *layout);
/* After the columns or the order have changed. */
void hv_tree_header_update (HvTreeHeader *self, HvTreeOrder order);
