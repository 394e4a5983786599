/* What it takes to walk folders in a fixed order and without going in circles. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* The paths of a folder's entries, sorted; hidden ones are left out. */
GPtrArray *hv_folder_list (const char *folder, GError **error);

/* A set of files by identity, whatever links lead to them. */
GHashTable *hv_file_set_new (void);
/* FALSE when it was there already. */
gboolean hv_file_set_add (GHashTable *set, const struct stat *status);
