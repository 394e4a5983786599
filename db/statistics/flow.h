/* What some point-to-point messages add up to. They are counted where they are sent, so all but the times are
 * right when receives are missing. */
#pragma once

#include "db/trace/trace.h"

/* All zeros when there are none. */
typedef struct {
  gint64 count, bytes, min_bytes, max_bytes;
  /* Of those that were received; times are nanoseconds from send to receive. */
  gint64 n_matched, matched_bytes, time, min_time, max_time;
} HvFlow;

typedef enum {
  HV_FLOW_COUNT,
  HV_FLOW_BYTES,
  HV_FLOW_MIN_SIZE,
  HV_FLOW_MEAN_SIZE,
  HV_FLOW_MAX_SIZE,
  HV_FLOW_TIME,
  HV_FLOW_MIN_TIME,
  HV_FLOW_MEAN_TIME,
  HV_FLOW_MAX_TIME,
  HV_FLOW_BANDWIDTH, /* the bytes of the received ones over their summed time */
  HV_N_FLOW_FIGURES,
} HvFlowFigure;

typedef struct {
  const char *name;  /* on the command line: "mean_bytes" */
  const char *title; /* "Mean size" */
  const char *unit;  /* for hv_format_value() */
} HvFlowFigureInfo;

extern const HvFlowFigureInfo hv_flow_figures[HV_N_FLOW_FIGURES];

HvFlow hv_flow_of_traffic (const HvTraffic *traffic);
void hv_flow_add (HvFlow *self, const HvFlow *other);
/* In bytes and seconds. NaN when there is no message, or for times no received one. */
double hv_flow_get (const HvFlow *self, HvFlowFigure figure);
