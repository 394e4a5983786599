/* What the tree or graph in the middle of the window shows, so that a benchmark can check each step. */
#pragma once

#include <gtk/gtk.h>

/* A JSON object, which is empty while there is nothing to see. */
char *hv_window_describe_scene (GtkWidget *window);
/* The topmost widget of that very type that is on the screen, or NULL. */
GtkWidget *hv_widget_find_mapped (GtkWidget *top, GType type);
