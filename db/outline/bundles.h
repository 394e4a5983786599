/* The costs of the first n of a list of frames, for any n, from a logarithmic number of bundles of frames
 * whose own sums are kept. Nothing is subtracted, so a small cost stays exact beside a large one, and minima
 * and maxima work as sums do. Private to db/outline/. */
#pragma once

#include "db/model.h"
#include "db/store/cache.h"

typedef struct _HvBundles HvBundles;

typedef struct {
  HvContextId frame;
  guint32 covered_at; /* the index of the first frame of the list that it lies inside, or the list's length */
} HvListed;

/* Sums go to `cache`, which may be shared by all bundles that take their numbers from one `next_number`. */
HvBundles *hv_bundles_new (const HvListed *list, guint32 n, HvCache *cache, guint32 *next_number);
void hv_bundles_free (HvBundles *self);

/* Joins the costs of `frames` into `sums`. */
typedef gboolean (*HvBundleFunc) (const HvContextId *frames, guint32 n, double *sums, gpointer data,
                                  GError **error);

typedef struct {
  HvMetricId metric;
  HvFlavour flavour; /* an inclusive cost leaves out the frames that lie inside another of the first n */
  HvAggregation aggregation;
  gboolean by_location;
  guint32 n_sums; /* the number of locations, or 1 */
  HvBundleFunc func;
  gpointer data;
  gboolean of_calls; /* the sums are of the costs that the input gives for calls, and are kept apart */
} HvBundleCosts;

/* Joins the costs of the first `n` frames into `sums`. Any thread. */
gboolean hv_bundles_join (const HvBundles *self, guint32 n, const HvBundleCosts *costs, double *sums,
                          GError **error);
