/* The path of a comparison as the window has it. That of remote runs names their host once:
 * "ssh://host/a ⇄ /b". */
#pragma once

#include <glib.h>

gboolean hv_path_is_comparison (const char *path);
/* Each run's own path or address; for a path that is no comparison, only that. */
GStrv hv_compared_paths_split (const char *path);
/* Fails, in a sentence for the user, when they are too many or on different computers. */
char *hv_compared_paths_join (const char *const *paths, GError **error);
