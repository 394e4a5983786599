/* The calls that the Timeline page's search has found. These are for a worker thread. */
#pragma once

#include "db/trace/calls.h"
#include "remote/procedure.h"
#include "views/chart/coloring.h"

typedef enum {
  HV_SEARCH_COUNT,
  HV_SEARCH_NEXT, /* these two wrap around */
  HV_SEARCH_PREVIOUS,
  HV_SEARCH_LONGEST,
} HvSearchGoal;

typedef struct {
  HvDb *db;
  HvLocationSet *locations;
  HvColoring *coloring; /* with a search */
  HvSearchGoal goal;
  gint64 time; /* to step from, as for hv_trace_find_next_call() */
  HvLocationId location;

  /* The results. */
  guint32 n_calls; /* in a sampled trace, which does not count calls, the call paths */
  HvCall call;
} HvSearch;

gboolean hv_search_run (HvSearch *self, GCancellable *cancellable, GError **error);
extern const HvProcedure hv_search_procedure;
