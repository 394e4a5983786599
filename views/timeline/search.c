#include "views/timeline/search.h"

#include "views/timeline/strip-wire.h"

static gboolean
count (HvSearch *self, const HvContextId *found, GCancellable *cancellable, GError **error)
{
  const HvTree *tree = hv_db_get_tree (self->db);
  g_autofree gint64 *time = g_new0 (gint64, tree->n);
  g_autofree gint64 *visits = g_new0 (gint64, tree->n);
  guint64 n_calls = 0, n_paths = 0;

  if (!hv_trace_sum_contexts (self->db, self->locations, 0, G_MAXINT64, time, visits, cancellable, error))
    return FALSE;
  for (HvContextId c = tree->n - 1; c > HV_ROOT; c--) {
    time[tree->parent[c]] |= time[c];
    n_calls += found[c] == c ? (guint64) visits[c] : 0;
    n_paths += found[c] == c && time[c] != 0;
  }
  self->n_calls = (guint32) MIN (n_calls > 0 ? n_calls : n_paths, HV_NONE - 1);
  return TRUE;
}

static gboolean
step (HvSearch *self, const HvContextId *found, GCancellable *cancellable, GError **error)
{
  gboolean backwards = self->goal == HV_SEARCH_PREVIOUS;

  return hv_trace_find_next_call (self->db, self->locations, found, self->time, self->location, backwards,
                                  &self->call, cancellable, error) &&
         (self->call.frame != HV_NONE ||
          hv_trace_find_next_call (self->db, self->locations, found, backwards ? G_MAXINT64 : -1, HV_NONE,
                                   backwards, &self->call, cancellable, error));
}

static gboolean
run (gpointer data, GCancellable *cancellable, GError **error)
{
  HvSearch *self = data;
  const HvContextId *found = hv_coloring_get_found (self->coloring);

  if (self->goal == HV_SEARCH_COUNT)
    return count (self, found, cancellable, error);
  if (self->goal == HV_SEARCH_LONGEST)
    return hv_trace_find_longest_call (self->db, self->locations, found, &self->call, cancellable, error);
  return step (self, found, cancellable, error);
}

static void
wire_question (HvWire *wire, gpointer data)
{
  HvSearch *self = data;

  hv_wire_db (wire, &self->db);
  hv_wire_locations (wire, &self->locations);
  hv_wire_coloring (wire, &self->coloring);
  hv_wire_require (wire, self->locations != NULL && self->coloring != NULL &&
                             hv_coloring_get_found (self->coloring) != NULL);
  HV_WIRE_ENUM (wire, &self->goal, HV_SEARCH_LONGEST);
  hv_wire_int64 (wire, &self->time);
  hv_wire_id (wire, &self->location, HV_ID_LOCATION | HV_ID_OR_NONE);
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  HvSearch *self = data;

  if (self->goal == HV_SEARCH_COUNT)
    hv_wire_below (wire, &self->n_calls, HV_NONE);
  else
    hv_wire_call (wire, &self->call);
}

const HvProcedure hv_search_procedure = {"search", sizeof (HvSearch), wire_question, run, wire_answer};

gboolean
hv_search_run (HvSearch *self, GCancellable *cancellable, GError **error)
{
  return hv_procedure_run (&hv_search_procedure, self->db, self, cancellable, error);
}
