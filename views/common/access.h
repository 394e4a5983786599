/* What GTK 4.8 leaves undone for those who use the keyboard or a screen reader. */
#pragma once

#include <gtk/gtk.h>

/* The `focus` method for a container with a `grab_focus` of its own. GTK's would call that on every Tab into
 * the container and every Shift+Tab out of it, and so never reach its other children. */
gboolean hv_container_focus (GtkWidget *widget, GtkDirectionType direction);
/* Tab leaves the list instead of going through all its rows, which the arrow keys do. */
void hv_list_take_one_tab_stop (gpointer list);
/* Also labels the button inside, which is what has the focus. */
void hv_drop_down_set_label (gpointer drop_down, const char *label);
/* With that label, which is also its tooltip. */
GtkDropDown *hv_drop_down_new (const char *const *choices, const char *label, int selected);
