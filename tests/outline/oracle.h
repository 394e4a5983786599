/* Seeded random runs, and what their rows must hold, worked out the slow and obvious way. */
#pragma once

#include "tests/outline/sample.h"

#define ORACLE_N_LOCATIONS 5

enum {
  METRIC_TIME,
  METRIC_WAIT, /* part of time; on few locations */
  METRIC_LEAST,
  METRIC_MOST,
  N_STORED_METRICS,
  METRIC_RATIO = N_STORED_METRICS, /* wait / time */
  N_METRICS,
};

typedef double OracleCell[N_STORED_METRICS][ORACLE_N_LOCATIONS];

typedef struct {
  HvProfile *profile; /* by the seed, with filters, folded recursion or only some locations */
  const HvTree *tree;
  gboolean folds_recursion;
  OracleCell *own; /* for each of the profile's contexts; whole numbers, so that sums are exact */
} Oracle;

Oracle *oracle_new (guint32 seed);
/* Some recursions hundreds of calls deep, with a few costs so large that sums with them are not exact. */
Oracle *oracle_new_recursive (guint32 seed);
void oracle_free (Oracle *self);

/* From each row's path to the GArray of its contexts. Row 0, whose path is "", is left out. */
GHashTable *oracle_list_rows (const Oracle *self, HvTreeView view);
/* The path of a row whose parent has `parent_path`. */
char *oracle_dup_path (HvTreeView view, const char *parent_path, const HvRow *row);

/* The value of those contexts on one location, or with HV_NONE on all. */
double oracle_get_value (const Oracle *self, const GArray *contexts, HvMeasure measure,
                         HvLocationId location);
double oracle_get_column (const Oracle *self, const GArray *contexts, HvColumn column);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Oracle, oracle_free)
