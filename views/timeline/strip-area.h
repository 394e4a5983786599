/* The widget that shows a strip. Its pictures are made on a worker thread; until the next one arrives, the
 * last is stretched to the range. Signal: "menu" (double x, double y), for a right click. */
#pragma once

#include "views/timeline/board.h"
#include "views/timeline/master.h"

#include <gtk/gtk.h>

#define HV_TYPE_STRIP_AREA (hv_strip_area_get_type ())
G_DECLARE_FINAL_TYPE (HvStripArea, hv_strip_area, HV, STRIP_AREA, GtkWidget)

/* With no `kind`, it is the ruler. */
HvStripArea *hv_strip_area_new (HvBoard *board, const HvStripKind *kind);
void hv_strip_area_set_choice (HvStripArea *self, guint option, guint choice);
/* It gets less when the window has no room. */
void hv_strip_area_set_wanted_height (HvStripArea *self, int height);

/* The rest is for the master timeline. */

/* Makes rows taller or shorter; what is at `y` stays there. */
void hv_strip_area_scale_rows (HvStripArea *self, double factor, double y);
void hv_strip_area_reveal_location (HvStripArea *self, HvLocationId location);
/* Picks the next slice to the left (-1) or right (1) of the cursor in the selected row. */
void hv_strip_area_step_slice (HvStripArea *self, int direction);
