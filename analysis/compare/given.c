/* Carries over the inclusive costs that a call graph or a flat list gives (db/given.h), so that a function's
 * figure in the comparison is the one in its own run. Tasks that repeat are the exception. */
#include "analysis/compare/compare-private.h"

void
hv_comparer_describe_call_paths (HvComparer *self)
{
  HvRunSet with_paths[HV_PATHS_OVERLAPPING + 1] = {0};

  for (const HvSide *side = self->sides; side < self->sides + self->n_sides; side++)
    with_paths[hv_db_get_call_paths (side->db)] |= side->bit;
  self->paths = hv_db_get_call_paths (self->sides[0].db);
  if (with_paths[self->paths] != self->all) {
    self->paths = with_paths[HV_PATHS_ESTIMATED] != 0 ? HV_PATHS_ESTIMATED : HV_PATHS_MEASURED;
    for (guint run = 0; run < self->n_sides; run++)
      hv_writer_note (self->writer, HV_SEVERITY_WARNING, "call_paths_missing",
                      (with_paths[HV_PATHS_UNKNOWN] & self->sides[run].bit) != 0,
                      "%c has no call paths, so only the flat view compares like with like",
                      hv_run_letter (run));
  }
  hv_writer_note (self->writer, HV_SEVERITY_WARNING, "tasks_repeated", self->paths == HV_PATHS_OVERLAPPING,
                  "A comparison has no values for single tasks, so one that reached a function by several "
                  "stacks counts for each");
  hv_writer_note (self->writer, HV_SEVERITY_WARNING, "tasks_divided",
                  self->paths != HV_PATHS_OVERLAPPING && with_paths[HV_PATHS_OVERLAPPING] != 0,
                  "Only some of the runs have tasks with several stacks, so those tasks are divided evenly "
                  "among their stacks");
  hv_writer_set_call_paths (self->writer, self->paths);
}

/* As in mpi_send_ > PMPI_Send, where the caller has the cost of both. */
static gboolean
is_one_with_caller (const HvSide *side, HvContextId c)
{
  HvContextId parent = side->tree->parent[c];

  return side->tree->function[parent] != side->tree->function[c] &&
         hv_side_get_match (side, parent) == hv_side_get_match (side, c);
}

void
hv_comparer_copy_given (const HvComparer *self, const HvSide *side, const HvCosts *costs, HvValueSink *sink,
                        HvMetricId given)
{
  const guint8 *outermost = hv_profile_get_outermost (side->profile);
  gboolean by_context = self->paths == HV_PATHS_UNKNOWN || self->paths == HV_PATHS_OVERLAPPING;

  for (HvContextId c = 1; c < side->tree->n; c++) {
    gboolean has_own_frame = hv_context_kind_is_frame (side->tree->kind[c]) && side->merged[c] != HV_NONE &&
                             side->merged[c] != side->merged[side->tree->parent[c]];

    if (has_own_frame && (by_context || !is_one_with_caller (side, c)))
      hv_value_sink_add (sink, given, side->merged[c], HV_ALL_LOCATIONS,
                         costs->calls != NULL         ? costs->calls[c]
                         : by_context || outermost[c] ? costs->inclusive[c]
                                                      : 0);
  }
}
