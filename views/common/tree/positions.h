/* The list model of a tree: only how many rows there are and which is selected. A row's widget finds what to
 * show by its position, so that sorting or unfolding rebinds no widget and the list view never asks for more
 * items than it shows. The signal "select" (guint position) passes on an assistive technology's wish. */
#pragma once

#include <gtk/gtk.h>

#define HV_TYPE_POSITIONS (hv_positions_get_type ())
G_DECLARE_FINAL_TYPE (HvPositions, hv_positions, HV, POSITIONS, GObject)

/* `selected` may be G_MAXUINT. */
void hv_positions_set (HvPositions *self, guint n, guint selected);
