/* Stores a call graph by unfolding it into a tree. The own costs of functions and lines stay exact, and the
 * inclusive costs of functions and calls are stored as given (db/given.h). How a function's cost divides
 * among the paths that lead to it is an estimate: in proportion to the costs of the calls on them.
 *
 * First add all nodes, calls and lines; then unfold; then give the values of each location and metric. */
#pragma once

#include "db/given.h"

typedef struct _HvGraph HvGraph;

/* Node 0 is the root. Ids of each kind count from 0, in the order of adding. */
#define HV_GRAPH_ROOT 0

typedef struct {
  guint32 caller;
  guint32 callee;
  HvStringId file; /* the call site */
  guint32 line;
  double weight; /* its cost in the whole run, in any unit: weighty paths are unfolded first */
} HvGraphCall;

typedef struct {
  guint32 node;
  HvStringId file;
  guint32 line; /* 0: somewhere in the function */
} HvGraphLine;

HvGraph *hv_graph_new (void);
void hv_graph_free (HvGraph *self);

/* A function may have several nodes, where the input tells its calls apart. `nested` says that the function
 * was already running whenever this node was entered. */
guint32 hv_graph_add_node (HvGraph *self, HvFunctionId function, gboolean nested);
guint32 hv_graph_add_call (HvGraph *self, const HvGraphCall *call);
guint32 hv_graph_add_line (HvGraph *self, const HvGraphLine *line);

/* Adds the contexts. Every call and line gets one, and a bounded number of others follow, which is smaller
 * the more `n_series`, locations times metrics, there are. Returns whether the tree is an estimate. */
gboolean hv_graph_unfold (HvGraph *self, HvWriter *writer, guint64 n_series);

/* After unfolding: the context of the call's weightiest frame. */
HvContextId hv_graph_get_context (const HvGraph *self, guint32 call);

/* One metric on one location. Any array may be NULL. */
typedef struct {
  const double *call_inclusive; /* by call; with it, the metric must have been added with given values */
  const double *call_own;       /* by call: what lies in the callee itself, such as the number of calls */
  const double *line_own;       /* by line */
  /* By function. Without it, a function costs what its calls do, as far as recursion allows. */
  const double *function_inclusive;
} HvGraphValues;

/* Any thread. */
void hv_graph_add_values (const HvGraph *graph, HvValueSink *sink, HvMetricId metric, HvLocationId location,
                          const HvGraphValues *values);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvGraph, hv_graph_free)
