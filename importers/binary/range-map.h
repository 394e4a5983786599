/* Maps half-open address ranges to numbers. Where ranges overlap, the one added last holds. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 low;
  guint64 high;
} HvAddressRange;

typedef struct _HvRangeMap HvRangeMap;

HvRangeMap *hv_range_map_new (void);
void hv_range_map_free (HvRangeMap *self);

/* Only before the first question. An empty range is ignored. */
void hv_range_map_add (HvRangeMap *self, guint64 low, guint64 high, guint32 value);

/* `value` may be NULL. */
gboolean hv_range_map_find (HvRangeMap *self, guint64 address, guint32 *value);

/* How many elements of a sorted array, each starting with a guint64, are at or below `address`. */
guint hv_address_count_up_to (GArray *sorted, guint64 address);
