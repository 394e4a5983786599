/* The function summary in the order in which it is shown, for a run that may be remote. */
#pragma once

#include "db/statistics/functions.h"

typedef enum {
  HV_ORDER_EXCLUSIVE,
  HV_ORDER_INCLUSIVE,
  HV_ORDER_CALLS,
} HvFunctionOrder;

double hv_function_cost_get (const HvFunctionCost *self, HvFunctionOrder figure);

typedef struct {
  GArray *costs; /* HvFunctionCost, the highest first; of a remote run, only the first HV_MAX_SENT_ROWS */
  guint32 n_all;
  double total; /* the exclusive cost of all */
} HvRanking;

/* hv_summarise_functions(). After a failure, `costs` is NULL. */
HvRanking hv_fetch_ranking (HvProfile *profile, HvMetricId metric, HvGrouping *grouping,
                            HvFunctionOrder order, GCancellable *cancellable, GError **error);
