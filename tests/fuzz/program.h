/* The command line program, run within this process. */
#pragma once

#include <glib.h>

/* The linker gives these names to this program's main() and to the command line's. */
int __wrap_main (int argc, char **argv);
int __real_main (int argc, char **argv);

/* Moves into an empty folder, which goes at exit, and which holds the cache too. */
void fuzz_enter_scratch (void);

/* Imports the folder of a bundle, or its file "archive" if it has one. FALSE when that is refused. */
gboolean fuzz_import_bundle (const guint8 *data, gsize size, const char *database);
/* The database of the example, which is choice 0, or of a bundle in inputs/runs/. They are imported on first
 * use. */
const char *fuzz_get_sample (guint choice);
guint fuzz_count_samples (void);
/* Runs one of many commands on a database. */
void fuzz_read_database (const char *database, guint choice);

/* Into a file whose name is the prefix and a hash. */
void fuzz_save_input (const char *prefix, const guint8 *data, gsize size);
