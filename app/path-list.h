#pragma once

#include <adwaita.h>

/* A titled list of runs, each of which opens in a tab when it is clicked. */
GtkWidget *hv_path_list_new (const char *title, GStrv paths);

/* What to call the run at `path`. Tools give all runs' main files the same name, so a file comes with its
 * folder's. */
char *hv_path_dup_title (const char *path);
