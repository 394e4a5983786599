/* How one row's value is spread over the system: its value on each location and each node above them. It is
 * read once, never changes, and answers the screen-sized questions of the system charts from any thread. */
#pragma once

#include "db/profile/profile.h"

typedef enum {
  HV_MODE_ABSOLUTE,
  HV_MODE_ROOT_PERCENT,      /* of the metric's total over the whole run */
  HV_MODE_SELECTION_PERCENT, /* of the row's value over all locations */
  HV_MODE_PEER_PERCENT,      /* of the largest location, or the largest node of the same depth */
  HV_MODE_PEER_DISTRIBUTION, /* from the smallest of those peers, 0, to the largest, 100 */
  HV_N_MODES,
} HvValueMode;

/* A location, or a node with some location of the profile below it. */
typedef struct {
  HvNodeId node;         /* HV_NONE for a location, and for the top of a system that has several */
  HvLocationId location; /* HV_NONE unless it is one */
  guint32 depth;
  guint32 end;          /* entries are in preorder, and this is the first that is not below it */
  guint32 first, count; /* its locations, as a range of `by_system` */
  double absolute;      /* NaN where there is no value */
  double value;         /* in the mode: percentages go to 100 */
  double peer_share;    /* of the greatest magnitude among its peers, from -1 to 1 */
} HvSpreadEntry;

/* Locations of the spread, by their index in its `locations`. */
typedef struct {
  guint32 n;
  guint32 *indices;
} HvOrder;

typedef struct {
  HvDb *db;
  HvMeasure measure;
  HvValueMode mode;
  const char *unit; /* of the values: the metric's, or "%" */
  double whole;     /* what the modes of shares divide by */
  HvLocationSet *locations;
  double *absolute; /* one for each location */
  double *values;
  HvOrder by_id;
  HvOrder by_system;
  HvOrder by_value; /* descending, without those that have no value */
  guint32 n_entries;
  HvSpreadEntry *entries; /* the first is the whole system */
} HvSpread;

/* HV_ERROR_INVALID says why there is nothing to show. */
HvSpread *hv_spread_read (HvProfile *profile, HvMeasure measure, const HvInstances *instances,
                          HvValueMode mode, GCancellable *cancellable, GError **error);
/* Makes one again from its entries' absolute values. NULL when they do not fit the profile. */
HvSpread *hv_spread_new_from_values (HvProfile *profile, HvMeasure measure, HvValueMode mode,
                                     const double *absolute, guint32 n, double whole);
HvSpread *hv_spread_ref (HvSpread *self);
void hv_spread_unref (HvSpread *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSpread, hv_spread_unref)
