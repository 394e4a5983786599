/* Summaries of a spread, no larger than the screen that shows them. Where a function takes `chosen`, it has a
 * flag for each location of the spread, or is NULL for all. */
#pragma once

#include "db/charts/spread.h"

/* NULL when `set` is. */
guint8 *hv_spread_dup_chosen (const HvSpread *self, const HvLocationSet *set);

/* Of the chosen locations that have a value, in the spread's mode; NaN when there are none. */
typedef struct {
  guint32 n;
  double min, lower_quartile, median, upper_quartile, max; /* interpolated between neighbours */
  double mean;
  double stddev;    /* of the population */
  double imbalance; /* (max - mean) / max of the absolute values */
} HvSpreadSummary;

HvSpreadSummary hv_spread_summarise (const HvSpread *self, const guint8 *chosen);

/* Some consecutive locations of an order. */
typedef struct {
  guint32 first, count;
  guint32 n_chosen;
  double min, mean, max; /* NaN when none has a value */
} HvBin;

HvBin hv_spread_read_bin (const HvSpread *self, HvOrder order, guint32 first, guint32 count,
                          const guint8 *chosen);
/* The order in at most `max_bins` HvBins of nearly equal counts. */
GArray *hv_spread_read_columns (const HvSpread *self, HvOrder order, guint max_bins, const guint8 *chosen);
/* `n` HvBins of `by_value`: bin i has the values from low + i * step up to the next bin's start. The first
 * and the last also have what lies beyond them. */
GArray *hv_spread_read_histogram (const HvSpread *self, double low, double step, guint n,
                                  const guint8 *chosen);

/* What is unfolded in the system tree: as many levels as fit in `max_rows`, and the top in any case, except
 * that the nodes in `toggled` are the other way. A process of one thread does not unfold. */
typedef struct {
  guint32 max_rows;
  const GArray *toggled; /* of HvNodeId; may be NULL */
} HvFolding;

typedef struct {
  guint32 entry;
  gboolean expandable;
  gboolean expanded;
} HvSystemRow;

/* The HvSystemRows from position `first`, at most `n`; `n_rows` gets the number of all in sight. */
GArray *hv_spread_read_rows (const HvSpread *self, HvFolding folding, guint32 first, guint32 n,
                             guint32 *n_rows);
