/* A profile's costs at its contexts and functions, summed over the locations in scope. */
#include "db/profile/profile-private.h"

#include "db/comparison/comparison.h"
#include "db/profile/given.h"
#include "db/profile/tasks.h"
#include "db/profile/timed.h"

#include <math.h>
#include <string.h>

typedef struct {
  HvProfile *profile;
  const HvContextId *contexts;
  gsize n;
  GCancellable *cancellable;
} Request;

static double *
read_self (HvProfile *self, HvMetricId stored, GCancellable *cancellable, GError **error)
{
  const HvMetric *metric = &hv_db_get_metrics (self->db, NULL)[stored];
  guint32 n = hv_db_get_tree (self->db)->n;
  g_autofree double *own = g_new0 (double, n);

  if ((self->restricted && !metric->by_location) || !hv_profile_resolves (self, stored))
    for (HvContextId c = 0; c < n; c++)
      own[c] = NAN;
  else if (self->traced != NULL
               ? !hv_timed_read_sums (self, stored, own, cancellable, error)
               : !hv_cells_read_sums (self->db, stored, self->restricted ? self->locations : NULL, own,
                                      cancellable, error))
    return NULL;
  if (self->filtered == NULL)
    return g_steal_pointer (&own);

  double *moved = g_new0 (double, self->tree->n);
  for (HvContextId c = 0; c < n; c++) {
    HvContextId target = self->filtered->target[c];

    if (target != HV_NONE)
      moved[target] = hv_aggregate (metric->aggregation, moved[target], own[c]);
  }
  return moved;
}

static double *
sum_inclusive (const HvTree *tree, HvAggregation how, const double *own)
{
  double *inclusive = g_memdup2 (own, tree->n * sizeof *own);

  for (HvContextId c = tree->n - 1; c > HV_ROOT; c--)
    inclusive[tree->parent[c]] = hv_aggregate (how, inclusive[tree->parent[c]], inclusive[c]);
  return inclusive;
}

/* NULL when there are only frames, whose exclusive cost is their own. */
static double *
sum_exclusive (const HvTree *tree, HvAggregation how, const double *own)
{
  if (memchr (tree->kind, HV_CONTEXT_LINE, tree->n) == NULL &&
      memchr (tree->kind, HV_CONTEXT_LOOP, tree->n) == NULL)
    return NULL;

  double *exclusive = g_memdup2 (own, tree->n * sizeof *own);
  /* For each depth: the frame at or above the context that is open there. */
  g_autofree HvContextId *frames = g_new (HvContextId, tree->n);

  for (HvContextId c = 0; c < tree->n; c++) {
    guint32 depth = tree->depth[c];
    HvContextId parent = tree->parent[c];

    if (hv_context_kind_is_frame (tree->kind[c])) {
      frames[depth] = c;
      continue;
    }

    HvContextId frame = frames[depth] = frames[depth - 1];
    exclusive[frame] = hv_aggregate (how, exclusive[frame], own[c]);
    if (tree->kind[c] == HV_CONTEXT_LINE && tree->kind[parent] == HV_CONTEXT_LOOP)
      exclusive[parent] = hv_aggregate (how, exclusive[parent], own[c]);
  }
  return exclusive;
}

static void
clear_costs (gpointer data)
{
  HvCosts *costs = data;

  if (costs->exclusive != costs->self)
    g_free ((gpointer) costs->exclusive);
  g_free ((gpointer) costs->calls);
  g_free ((gpointer) costs->inclusive);
  g_free ((gpointer) costs->self);
}

void
hv_costs_unref (HvCosts *self)
{
  g_atomic_rc_box_release_full (self, clear_costs);
}

static gboolean
add_given (HvProfile *self, HvMetricId stored, HvCosts *costs, GCancellable *cancellable, GError **error)
{
  HvMetricId given = hv_profile_get_given (self, stored);
  if (given == HV_NONE)
    return TRUE;

  double *values = hv_profile_read_given (self, given, costs->inclusive[HV_ROOT], cancellable, error);
  if (values == NULL)
    return FALSE;
  costs->overlap = hv_profile_gives_contexts (self);
  if (costs->overlap) {
    for (HvContextId c = 0; c < self->tree->n; c++)
      if (!hv_context_kind_is_frame (self->tree->kind[c]))
        values[c] = costs->inclusive[c];
    g_free ((gpointer) costs->inclusive);
    costs->inclusive = values;
  } else {
    costs->calls = values;
  }
  return TRUE;
}

HvCosts *
hv_profile_read_costs (HvProfile *self, HvMetricId stored, GCancellable *cancellable, GError **error)
{
  HvCosts *costs = hv_cache_lookup (self->costs, stored);

  if (costs != NULL)
    return costs;
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  HvAggregation how = hv_db_get_metrics (self->db, NULL)[stored].aggregation;
  double *own = read_self (self, stored, cancellable, error);
  if (own == NULL)
    return NULL;

  double *exclusive = sum_exclusive (self->tree, how, own);
  costs = g_atomic_rc_box_new (HvCosts);
  *costs = (HvCosts){how, own, sum_inclusive (self->tree, how, own), exclusive != NULL ? exclusive : own};
  if (!add_given (self, stored, costs, cancellable, error)) {
    hv_costs_unref (costs);
    return NULL;
  }
  hv_cache_insert (self->costs, stored, costs, 3 * sizeof *own * self->tree->n,
                   (GDestroyNotify) hv_costs_unref);
  return costs;
}

static gboolean
read_stored_contexts (HvMetricId metric, HvFlavour flavour, double *out, gpointer data, GError **error)
{
  const Request *request = data;
  g_autoptr (HvCosts) costs = hv_profile_read_costs (request->profile, metric, request->cancellable, error);

  if (costs == NULL)
    return FALSE;

  const double *column = flavour == HV_INCLUSIVE ? costs->inclusive : costs->exclusive;
  for (gsize i = 0; i < request->n; i++)
    out[i] = column[request->contexts != NULL ? request->contexts[i] : i];
  return TRUE;
}

gboolean
hv_profile_read_contexts (HvProfile *self, HvMeasure measure, const HvContextId *contexts, gsize n,
                          double *out, GCancellable *cancellable, GError **error)
{
  Request request = {self, contexts, n, cancellable};

  return hv_db_evaluate (self->db, measure, n, read_stored_contexts, &request, out, error);
}

static gboolean
read_stored_functions (HvMetricId metric, HvFlavour flavour, double *out, gpointer data, GError **error)
{
  const Request *request = data;
  const HvTree *tree = request->profile->tree;
  const guint8 *outermost = hv_profile_get_outermost (request->profile);
  g_autoptr (HvCosts) costs = hv_profile_read_costs (request->profile, metric, request->cancellable, error);

  if (costs == NULL)
    return FALSE;
  memset (out, 0, request->n * sizeof *out);
  for (HvContextId c = 0; c < tree->n; c++) {
    double *sum = &out[tree->function[c]];

    if (flavour == HV_EXCLUSIVE)
      *sum = hv_aggregate (costs->aggregation, *sum, costs->self[c]);
    else if (costs->calls != NULL)
      *sum += costs->calls[c];
    else if (outermost[c] && *sum == 0)
      *sum = costs->inclusive[c];
    else if (outermost[c])
      *sum = hv_costs_limit (costs, hv_aggregate (costs->aggregation, *sum, costs->inclusive[c]));
  }
  return flavour == HV_EXCLUSIVE || hv_profile_count_tasks_once (request->profile, metric, NULL, request->n,
                                                                 out, request->cancellable, error);
}

gboolean
hv_profile_read_functions (HvProfile *self, HvMeasure measure, double *out, GCancellable *cancellable,
                           GError **error)
{
  guint32 n;

  hv_db_get_functions (self->db, &n);
  return hv_db_evaluate (self->db, measure, n, read_stored_functions, &(Request){self, NULL, n, cancellable},
                         out, error);
}

gboolean
hv_profile_read_total (HvProfile *self, HvMetricId metric, double *out, GCancellable *cancellable,
                       GError **error)
{
  HvChange change = hv_db_get_change (self->db, metric);

  /* A difference is a share of the first run, since its own total may well be 0. */
  if (change.role == HV_ROLE_DIFFERENCE)
    metric = change.before;

  const HvMetric *definition = &hv_db_get_metrics (self->db, NULL)[metric];
  *out = definition->aggregation == HV_AGGREGATE_SUM ? definition->total : NAN;
  if (definition->aggregation != HV_AGGREGATE_SUM ||
      (!self->restricted && self->filtered == NULL && self->traced == NULL))
    return TRUE;
  return hv_profile_read_contexts (self, (HvMeasure){metric, HV_INCLUSIVE}, NULL, 1, out, cancellable, error);
}
