/* Counters as curves. Any thread may ask. */
#pragma once

#include "db/trace/trace.h"

typedef struct {
  guint32 id;
  char *name;
  char *unit;
  gboolean accumulates;
} HvCounterInfo;

/* The HvCounterInfo of those that have readings, by ascending id. */
GArray *hv_trace_list_counters (HvDb *db, GError **error);
/* The locations with readings of it, whether or not they have other data. */
HvLocationSet *hv_trace_find_counter_locations (HvDb *db, guint32 counter, GError **error);
/* Whether its first readings there never fall. Tools declare some sensors to accumulate that do not. */
gboolean hv_trace_check_counter_grows (HvDb *db, HvLocationId location, guint32 counter, gboolean *grows,
                                       GError **error);

typedef struct {
  guint32 counter;
  gboolean accumulates; /* it grows evenly from one reading to the next; any other holds its value */
  gboolean as_rate;     /* the change per second */
} HvCurveSpec;

/* NaN before the first reading and after the last. */
typedef struct {
  double min, mean, max;
} HvCurvePoint;

/* Fills `points` for each pixel, none of which may be narrower than a nanosecond. Values are those of the
 * pixel's readings, or where it has none, the curve's at its middle. Rates are those between neighbouring
 * readings, and their mean is weighted by time.
 *
 * Where a pixel has dozens of readings, they are read in groups no wider than itself. A value may then count
 * in the pixel before its own, and the extremes of a rate are those of whole groups. */
gboolean hv_trace_sample_curve (HvDb *db, HvLocationId location, HvCurveSpec spec, const HvPixels *pixels,
                                HvCurvePoint *points, GError **error);
