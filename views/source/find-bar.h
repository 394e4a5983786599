/* Finds text in a source view, with next, previous and a count. */
#pragma once

#include <adwaita.h>
#include <gtksourceview/gtksource.h>

#define HV_TYPE_FIND_BAR (hv_find_bar_get_type ())
G_DECLARE_FINAL_TYPE (HvFindBar, hv_find_bar, HV, FIND_BAR, AdwBin)

/* Once. The view keeps its buffer and outlives the bar. Hiding the bar ends the search. */
void hv_find_bar_attach (HvFindBar *self, GtkSourceView *view);
