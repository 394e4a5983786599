/* Paths, and what it takes to walk folders in a fixed order and without going in circles. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* The paths of a folder's entries, sorted; hidden ones are left out. */
GPtrArray *hv_folder_list (const char *folder, GError **error);

/* The folder that holds `folder`, by the way that its path takes. */
char *hv_folder_dup_parent (const char *folder);
/* The same file by one name from any working folder. The last step stays, even when it is a link: an importer
 * looks for the run's other files beside it. */
char *hv_path_dup_absolute (const char *path);
/* When the file was last written, in seconds since 1970; 0 when it cannot be found. */
double hv_path_get_time (const char *path);
/* The path with its start replaced by a rule "OLD=NEW". NULL when the rule does not apply, or when the rest
 * of the path, which comes from an input, would lead out of NEW. */
char *hv_path_replace (const char *path, const char *rule);
/* FOLDER/TAIL, or NULL when the tail has a step up. */
char *hv_path_join_below (const char *folder, const char *tail);

/* A set of files by identity, whatever links lead to them. */
GHashTable *hv_file_set_new (void);
/* FALSE when it was there already. */
gboolean hv_file_set_add (GHashTable *set, const struct stat *status);
