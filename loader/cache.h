/* The entries of the import cache, which lie in cache-folder.h. Private to loader/.
 *
 * A stamp holds its database's size, time of change and checksum, which for a large one leaves out the
 * chunks. The size and time follow for each file that the import consulted, which only the import could find
 * out. */
#pragma once

#include "importers/found-run.h"
#include "loader/loader.h"

/* The path of the run's entry, whether it exists or not. It depends on all that the import's result does. */
char *hv_cache_dup_entry (const HvFoundRun *run, const HvLoadOptions *options, GCancellable *cancellable,
                          GError **error);
/* The same for the comparison of some databases, which the user knows by `paths`; both are NULL-ended. */
char *hv_cache_dup_comparison_entry (const char *const *paths, const char *const *databases);
/* The same for the analysis of the trace in a database. */
char *hv_cache_dup_analysis_entry (const char *database);

/* Writes a database at `path`. `consulted` gets the files that it depends on besides those of the entry's
 * key. */
typedef gboolean (*HvCacheFill) (const char *path, gpointer data, HvJob *job, GPtrArray *consulted,
                                 GError **error);

/* Opens the entry, after `fill` has written it if it was missing, damaged or out of date. Where the cache
 * cannot be written to, a temporary file serves until the program ends. Damage to a chunk of a large entry
 * shows only when that is read, and the entry is then discarded. */
HvDb *hv_cache_load (const char *entry, HvCacheFill fill, gpointer data, HvJob *job, GError **error);
