/* The strips that stack under the master timeline. */
#pragma once

#include "views/timeline/strip.h"

/* The selected location's call stack over time, the outermost frame on top. */
extern const HvStripKind hv_process_strip;
/* The share of each group among all locations, stacked. */
extern const HvStripKind hv_summary_strip;
/* One counter on the selected location, and on all as a heat map. Their options are an index of
 * hv_trace_list_counters() and an HvCounterReading. */
extern const HvStripKind hv_counter_strip;
extern const HvStripKind hv_counter_map_strip;

typedef enum {
  HV_READ_AUTOMATIC, /* the rate of a counter that accumulates, and the value of any other */
  HV_READ_VALUE,
  HV_READ_RATE,
} HvCounterReading;

/* For the kinds. A bin is a column of the plot, or a nanosecond where that is wider. */

HvPixels hv_strip_get_bins (const HvStrip *self);
guint hv_strip_get_bin (const HvStrip *self, guint column);
/* HV_NONE outside the plot. */
guint hv_strip_get_column (const HvStrip *self, double x);
/* A line for a tooltip, after a line break. */
void hv_strip_append_time (const HvStrip *self, double x, GString *text);
