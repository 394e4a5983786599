#pragma once

#include <glib.h>

/* What to call the run at `path`. Tools give all runs' main files the same name, so a file comes with its
 * folder's. */
char *hv_path_dup_title (const char *path);
