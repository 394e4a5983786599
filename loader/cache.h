/* The entries of the import cache, which lie in cache-folder.h. Private to loader/.
 *
 * A stamp holds its database's size and time of change, so that one that was cut or written over is noticed
 * without reading it, and the checksum of a small one. The size and time follow for each file that the import
 * consulted, which only the import could find out. */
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
/* NULL when the entry is missing, damaged or out of date. Damage deep in a large one shows only when that
 * part is read, and the entry is then discarded. */
HvDb *hv_cache_open (const char *entry);
/* Makes the folder for a new entry. */
void hv_cache_prepare (const char *entry);
/* Stamps a new entry, and removes the least recently used others while the cache is over its size. */
void hv_cache_admit (const char *entry, const GPtrArray *consulted);

/* For when the cache cannot be written to: a new path in a folder that goes when the program ends. */
char *hv_cache_dup_temporary (GError **error);
