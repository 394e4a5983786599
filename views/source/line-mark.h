/* The highlighted line of a text view. Lines count from 1. */
#pragma once

#include <gtk/gtk.h>

typedef struct _HvLineMark HvLineMark;

/* The view is in a scrolled window, and outlives the mark. */
HvLineMark *hv_line_mark_new (GtkTextView *view);
void hv_line_mark_free (HvLineMark *self);

void hv_line_mark_set (HvLineMark *self, guint32 line);
/* Also puts the cursor there, and keeps it in sight until the user scrolls, clicks or types in the view. */
void hv_line_mark_go_to (HvLineMark *self, guint32 line);
