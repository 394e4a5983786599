/* Finds the other parts of hpcview from where this program lies, so that a whole prefix can be moved. */
#pragma once

#include <glib.h>

/* The two paths are relative to this program's folder: as installed, and in the build tree. `title` names the
 * part in the error. */
char *hv_find_own_part (const char *title, const char *installed, const char *built, GError **error);
