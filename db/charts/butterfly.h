/* A butterfly: the callers and callees around one function, in columns by their distance from it.
 *
 * Every stack that holds the function counts once: its callers are those above its outermost call, and its
 * callees those below its innermost call. A function that calls itself directly is one step. So the first
 * column of callers adds up to the function's inclusive cost, and so does the first column of callees with
 * the function's exclusive cost. Where the input is a call graph, those two columns are its own figures. */
#pragma once

#include "db/profile/profile.h"

typedef struct {
  HvMeasure measure;     /* its flavour is ignored */
  HvFunctionId function; /* HV_NONE: where the hot path branches */
  guint max_distance;
  guint max_rows;   /* nodes in one column; at least 2 */
  double min_share; /* of the function's cost; smaller nodes may be gathered */
} HvButterflyQuestion;

typedef struct {
  int column;            /* callers are negative, the function is 0 */
  HvFunctionId function; /* HV_NONE for gathered functions */
  guint32 n_gathered;
  double value; /* the part of the function's inclusive cost that passes through here */
} HvCallNode;

typedef struct {
  guint caller, callee; /* nodes of neighbouring columns */
  double value;
} HvCallEdge;

typedef struct {
  GArray *nodes; /* HvCallNode; the function is the first, and each column is together, costliest first */
  GArray *edges; /* HvCallEdge */
  double exclusive;
  double recursive; /* the part of the inclusive cost that lies in nested calls of the function */
  double total;
} HvButterfly;

/* HV_ERROR_INVALID says why there is no call graph. */
HvButterfly *hv_butterfly_read (HvProfile *profile, const HvButterflyQuestion *question,
                                GCancellable *cancellable, GError **error);
void hv_butterfly_free (HvButterfly *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvButterfly, hv_butterfly_free)
