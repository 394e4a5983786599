/* Names for screen readers, for the parts of GTK's and libadwaita's own widgets that are known only by their
 * types. */
#pragma once

#include <gtk/gtk.h>

/* From now on each menu takes the name of its button. */
void hv_name_menus (void);
/* For About and the list of shortcuts, before they are shown. Also hides their pages that do not show. */
void hv_name_stock_window (GtkWindow *window);
