/* A drop-down list of names that come from a run, and so may be many and in any order. They are sorted
 * without regard to case, and with "gpu2" before "gpu10". A long list has a box that searches all of each
 * name. */
#pragma once

#include <gtk/gtk.h>

/* Its items are GtkStringObject. The first of `names` is selected. */
GtkWidget *hv_name_list_new (const char *const *names);

/* These two count in `names`, and also serve a GtkDropDown that was made from strings in the usual way. */

/* Something must be selected. */
guint hv_name_list_get_chosen (GtkDropDown *list);
void hv_name_list_choose (GtkDropDown *list, guint index);
