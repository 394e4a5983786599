/* A stretch of a run, in nanoseconds since its start. It includes `from` and excludes `to`. */
#pragma once

#include "base/units.h"

/* All zeros is the whole run. */
typedef struct {
  gint64 from, to;
} HvTimeRange;

static inline gboolean
hv_time_range_is_whole (HvTimeRange self)
{
  return self.from == 0 && self.to == 0;
}

static inline gboolean
hv_time_range_equal (HvTimeRange a, HvTimeRange b)
{
  return a.from == b.from && a.to == b.to;
}

/* The same range, with the whole run spelled out as one that holds every time. */
static inline HvTimeRange
hv_time_range_spell_out (HvTimeRange self)
{
  return hv_time_range_is_whole (self) ? (HvTimeRange){0, G_MAXINT64} : self;
}

/* "1.2 s – 1.9 s", with as many digits as it takes to know the length to about a percent. */
char *hv_time_range_describe (HvTimeRange self);
/* A point in time, to the nanosecond: "1.204 s", "17 ns". */
HvNumberText hv_format_instant (gint64 ns);
