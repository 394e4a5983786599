/* Which results a trace has the records for, and the metrics that hold them. */
#pragma once

#include "analysis/trace/outcome.h"
#include "db/writer.h"

/* The stored metrics. The first are those of the patterns. */
enum {
  HV_RESULT_PATH = HV_N_WAITS,
  HV_RESULT_IMBALANCE,
  HV_RESULT_SHORT_TERM,
  HV_RESULT_LONG_TERM = HV_RESULT_SHORT_TERM + HV_N_DELAYS,
  HV_N_RESULTS = HV_RESULT_LONG_TERM + HV_N_DELAYS,
};

/* What only the analysis itself finds out. */
typedef enum {
  HV_GAP_SENDRECV = 1 << 0,    /* calls of MPI_Sendrecv left no records */
  HV_GAP_COLLECTIVES = 1 << 1, /* members are missing, or disagree on the operation */
} HvGaps;

typedef struct {
  HvAvailability waits[HV_N_WAITS];
  HvAvailability path;
} HvPlan;

gboolean hv_plan_make (HvDb *db, HvGaps gaps, HvPlan *plan, GError **error);
/* The metric of an HV_RESULT_ or a pattern, or HV_NONE. */
HvMetricId hv_plan_find_metric (HvDb *db, guint result);
/* Adds the metrics of what is available, as pending. */
gboolean hv_plan_add_metrics (HvWriter *writer, HvDb *db, GError **error);

/* When `name` is that of a result which the run cannot have, says why and returns FALSE. */
gboolean hv_plan_check_metric (HvDb *db, const char *name, GError **error);
