/* A calling-context tree summed into a call graph, as the callgrind format sees one. Private to exporters/.
 */
#pragma once

#include "base/numbering.h"
#include "db/profile/profile.h"

/* The parts of a function's key. Function 0 stands for the root: readers take a called function's inclusive
 * cost from its calls alone, so every other one must be called. */
enum {
  HV_FUNCTION_MODULE,
  HV_FUNCTION_FILE,
  HV_FUNCTION_NAME,
};

/* The parts of an entry's key: a line's own cost when the callee is HV_NONE, otherwise its calls of that. */
enum {
  HV_ENTRY_FUNCTION,
  HV_ENTRY_FILE,
  HV_ENTRY_LINE,
  HV_ENTRY_CALLEE,
};

typedef struct {
  const HvTree *tree;
  HvNumbering *functions;
  GArray *first_lines; /* guint32, for each function */
  HvNumbering *entries;

  /* For each context: */
  guint32 *own_entry;
  guint32 *call_entry; /* HV_NONE for the root, a loop or a line */
  guint8 *recursive;   /* it calls a function that is on the path already */
} HvCallGraph;

HvCallGraph *hv_call_graph_new (HvProfile *profile);
void hv_call_graph_free (HvCallGraph *self);

/* Each entry's cost, from each context's own. A recursive call costs nothing, so that the calls of a function
 * add up to its inclusive cost. `call_costs`, unless NULL, says what each context adds to its call. */
guint64 *hv_call_graph_sum_costs (const HvCallGraph *self, const guint64 *own_costs,
                                  const guint64 *call_costs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCallGraph, hv_call_graph_free)
