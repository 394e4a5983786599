/* The kinds of waiting that the analysis of a trace finds; docs/analysis.md defines them. */
#pragma once

#include "db/model.h"

/* These numbers are in databases: add at the end. */
typedef enum {
  HV_WAIT_LATE_SENDER,
  HV_WAIT_WRONG_ORDER,      /* a part of late sender */
  HV_WAIT_WRONG_ORDER_SAME, /* the two parts of wrong order */
  HV_WAIT_WRONG_ORDER_OTHER,
  HV_WAIT_LATE_RECEIVER,
  HV_WAIT_BARRIER,
  HV_WAIT_BARRIER_COMPLETION,
  HV_WAIT_NXN,
  HV_WAIT_NXN_COMPLETION,
  HV_WAIT_LATE_BROADCAST,
  HV_WAIT_EARLY_REDUCE,
  HV_WAIT_EARLY_SCAN,
  HV_WAIT_FINALIZE,
  HV_WAIT_OMP_BARRIER,
  HV_N_WAITS,
} HvWait;

typedef struct {
  const char *name; /* of its metric, such as "late_sender" */
  const char *title;
  const char *description;
  HvWait whole;           /* the pattern that it is a part of, or itself; the latter never overlap */
  gboolean is_completion; /* time after the last arrival: transfer, rather than waiting for anyone */
} HvWaitPattern;

const HvWaitPattern *hv_wait_get_pattern (HvWait wait);
/* HV_N_WAITS when none has that name. */
HvWait hv_wait_find (const char *name);
/* A bit for each pattern that is within `whole`. */
guint32 hv_wait_get_mask (HvWait whole);

/* Two of the metrics beside those of the patterns. */
#define HV_METRIC_WAITING "waiting_time" /* all patterns but the completions */
#define HV_METRIC_CRITICAL_PATH "critical_path"

/* One wait of one location. Times are nanoseconds, on the aligned clocks. */
typedef struct {
  HvWait pattern; /* the most specific */
  HvLocationId location;
  HvContextId context; /* the call that waits */
  gint64 start, end;
  gint64 waited;      /* less than its length where a thread ran tasks meanwhile */
  HvLocationId cause; /* who was waited for, or HV_NONE */
} HvWaitInstance;
