/* Merges runs into one database that compares them, as db/comparison/comparison.h describes it.
 * docs/compare.md has the rules by which metrics, functions and contexts are matched. */
#pragma once

#include "db/comparison/comparison.h"
#include "db/profile/profile.h"

typedef struct {
  guint n_runs; /* from 2 to HV_MAX_COMPARED_RUNS; the first is A */
  HvProfile *const *profiles;
  const char *const *paths; /* what the user calls them */
  /* Those to put first; NULL-ended or NULL. Each is a name that any of the runs has, or one name for each run
   * joined by "=". */
  const char *const *metrics;
  gboolean all_metrics; /* otherwise only those, or with none the default one */
} HvComparisonSpec;

/* Feeds a new writer. Only sums over the locations in each profile's scope are kept. */
gboolean hv_compare (HvWriter *writer, const HvComparisonSpec *spec, GError **error);
