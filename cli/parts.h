/* The other parts of hpcview, which are found relative to this program. */
#pragma once

#include <glib.h>

/* Replaces this process by the window's, so it returns only with an error. */
gboolean hv_exec_window (char **argv, GError **error);
/* The absolute path of the SQLite extension. */
char *hv_find_extension (GError **error);
