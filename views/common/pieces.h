/* The small widgets that the Summary page and the Score tab are made of. */
#pragma once

#include "analysis/summary/summary.h"

#include <adwaita.h>

/* `classes` are CSS classes between blanks, or "". A label starts at the left, and is cut short at its end.
 */
GtkWidget *hv_piece_label_new (const char *text, const char *classes);
/* It wraps, and can be selected and copied. */
GtkWidget *hv_piece_paragraph_new (const char *text, const char *classes);
/* At the right, never cut, and as wide as the others of `column`, which may be NULL. */
GtkWidget *hv_piece_number_new (const char *text, const char *classes, GtkSizeGroup *column);
GtkBox *hv_piece_box_new (GtkOrientation orientation, int spacing, const char *classes);

typedef struct {
  double share;
  HvTone tone;
} HvBarPart;

/* A rounded bar with these parts from the left. With `width` 0 it takes what it is given. */
GtkWidget *hv_piece_bar_new (const HvBarPart *parts, guint n, int width, int height);
