/* Which files make one run. Valgrind writes NAME, numbered dumps as NAME.1, and threads as NAME-01. */
#pragma once

#include <glib.h>

/* These are as in HvImporter. A run's main file is NAME, which is empty when threads have files of their own.
 */
guint hv_callgrind_recognise (const char *path, const guint8 *head, gsize size);
char *hv_callgrind_find_main_file (const char *path, const guint8 *head, gsize size);
void hv_callgrind_list_files (const char *path, GPtrArray *paths);
