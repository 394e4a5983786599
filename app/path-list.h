#pragma once

#include <adwaita.h>

/* A titled list of runs, each of which opens in a tab when it is clicked. */
GtkWidget *hv_path_list_new (const char *title, GStrv paths);
