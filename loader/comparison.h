/* From runs to the database that compares them.
 *
 * A comparison has a path of its own: those of its runs, joined by " ⇄ ". hv_load() takes that as it takes
 * any other, so a comparison opens in a tab, and on a remote host, as a run does. */
#pragma once

#include "analysis/compare/compare.h"
#include "loader/loader.h"

#define HV_COMPARISON_SEPARATOR " ⇄ "

/* The paths of the runs; NULL for any other path. It does not look at the disk. */
GStrv hv_comparison_split_path (const char *path);

/* Loads the runs and compares all their metrics, by way of the cache. */
HvDb *hv_load_comparison (const char *const *paths, const HvLoadOptions *options, HvJob *job, GError **error);

/* `output` must be a new name or an earlier database. With NULL no file is left, and the result answers all
 * but SQL. */
HvDb *hv_write_comparison (const HvComparisonSpec *spec, const char *output, HvJob *job, GError **error);
