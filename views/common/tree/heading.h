/* The title of one column. A run may have hundreds, so it draws its text itself, and only when it is seen. */
#pragma once

#include <gtk/gtk.h>

#define HV_TYPE_TREE_HEADING (hv_tree_heading_get_type ())
G_DECLARE_FINAL_TYPE (HvTreeHeading, hv_tree_heading, HV, TREE_HEADING, GtkWidget)

typedef enum {
  HV_UNSORTED,
  HV_SORTED_ASCENDING,
  HV_SORTED_DESCENDING,
} HvSortMark;

/* `qualifier` is the second line, or NULL for the names. All headings ask for the same height. */
void hv_tree_heading_set (HvTreeHeading *self, const char *title, const char *qualifier, HvSortMark sorted);
