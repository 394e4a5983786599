#include "db/profile/profile-private.h"

#include "base/error.h"
#include "db/comparison/comparison.h"
#include "db/profile/given.h"
#include "db/profile/timed.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  HvProfile *profile;
  const HvContextId *contexts;
  gsize n;
  GCancellable *cancellable;
} Request;

/* An export goes through every metric for each page of rows, so a cache that cannot hold them all is of no
 * use to it. Only what was asked for takes memory. */
static gsize
choose_cache_budget (void)
{
  return MAX ((gsize) sysconf (_SC_PHYS_PAGES) / 4 * (gsize) sysconf (_SC_PAGESIZE), (gsize) 256 << 20);
}

static gboolean
check_restriction (HvDb *db, const HvLocationSet *locations, GError **error)
{
  guint32 n_locations;
  guint32 n_metrics;
  const HvMetric *metrics = hv_db_get_metrics (db, &n_metrics);
  gboolean any_values = FALSE;

  hv_db_get_locations (db, &n_locations);
  if (locations->n > 0 && locations->ids[locations->n - 1] >= n_locations)
    return hv_fail (error, HV_ERROR_INVALID, "the run has no location %u", locations->ids[locations->n - 1]);
  for (HvMetricId m = 0; m < n_metrics; m++) {
    if (!metrics[m].empty && metrics[m].by_location)
      return TRUE;
    any_values |= !metrics[m].empty;
  }
  return !any_values || hv_fail (error, HV_ERROR_INVALID,
                                 "the run has only sums over all its threads, so none can be chosen");
}

static HvTracedMetric *
describe_metrics (HvDb *db, GError **error)
{
  guint32 n;

  hv_db_get_metrics (db, &n);

  g_autofree HvTracedMetric *traced = g_new0 (HvTracedMetric, (gsize) n + 1);
  return hv_trace_describe_metrics (db, traced, error) ? g_steal_pointer (&traced) : NULL;
}

static gboolean
set_range (HvProfile *self, HvTimeRange range, GError **error)
{
  HvTraceInfo trace;

  if (!hv_trace_get_info (self->db, &trace, error))
    return FALSE;
  if (!trace.present)
    return hv_fail (error, HV_ERROR_INVALID, "the run has no trace, so no range of time can be chosen");
  if (range.from < 0 || range.to <= range.from)
    return hv_fail (error, HV_ERROR_INVALID, "the range of time is empty");
  self->range = range;
  self->traced = describe_metrics (self->db, error);
  return self->traced != NULL;
}

static void
clear_filter (gpointer filter)
{
  g_free ((gpointer) ((HvFilter *) filter)->pattern);
}

static void
keep_filters (HvProfile *self, const HvScope *scope)
{
  self->fold_recursion = scope->fold_recursion;
  g_array_set_clear_func (self->filters, clear_filter);
  for (guint i = 0; i < scope->n_filters; i++)
    g_array_append_vals (self->filters,
                         &(HvFilter){scope->filters[i].action, g_strdup (scope->filters[i].pattern)}, 1);
}

HvProfile *
hv_profile_new (HvDb *db, const HvScope *scope, GError **error)
{
  g_autoptr (HvProfile) self = g_atomic_rc_box_new0 (HvProfile);

  self->db = hv_db_ref (db);
  self->tree = hv_db_get_tree (db);
  self->locations = hv_location_set_new_all (db);
  self->costs = hv_cache_new (choose_cache_budget ());
  self->filters = g_array_new (FALSE, FALSE, sizeof (HvFilter));
  if (scope == NULL)
    return g_steal_pointer (&self);
  keep_filters (self, scope);

  if (!hv_time_range_is_whole (scope->range) && !set_range (self, scope->range, error))
    return NULL;
  if (scope->locations != NULL && !hv_location_set_equal (scope->locations, self->locations)) {
    if (!check_restriction (db, scope->locations, error))
      return NULL;
    hv_location_set_unref (self->locations);
    self->locations = hv_location_set_ref (scope->locations);
    self->restricted = TRUE;
  }
  if (scope->n_filters > 0 || scope->fold_recursion) {
    if ((self->filtered = hv_filtered_new (db, scope, error)) == NULL)
      return NULL;
    self->tree = self->filtered->tree;
  }
  return g_steal_pointer (&self);
}

HvProfile *
hv_profile_ref (HvProfile *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_profile (gpointer data)
{
  HvProfile *self = data;

  g_free (self->outermost);
  g_free (self->traced);
  g_array_unref (self->filters);
  hv_cache_free (self->costs);
  g_clear_pointer (&self->filtered, hv_filtered_free);
  hv_location_set_unref (self->locations);
  hv_db_unref (self->db);
}

void
hv_profile_unref (HvProfile *self)
{
  g_atomic_rc_box_release_full (self, clear_profile);
}

HvDb *
hv_profile_get_db (HvProfile *self)
{
  return self->db;
}

HvLocationSet *
hv_profile_get_locations (HvProfile *self)
{
  return self->locations;
}

const HvTree *
hv_profile_get_tree (HvProfile *self)
{
  return self->tree;
}

HvContextId
hv_profile_map_context (HvProfile *self, HvContextId db_context)
{
  return self->filtered != NULL ? self->filtered->target[db_context] : db_context;
}

HvScope
hv_profile_get_scope (HvProfile *self)
{
  return (HvScope){self->restricted ? self->locations : NULL,
                   (const HvFilter *) (gpointer) self->filters->data, self->filters->len,
                   self->fold_recursion, self->range};
}

HvTimeRange
hv_profile_get_range (HvProfile *self)
{
  return self->range;
}

const char *
hv_profile_get_root_name (HvProfile *self)
{
  return hv_time_range_is_whole (self->range) ? "Whole run" : "Chosen range";
}

static gboolean
probe_stored (HvMetricId metric, G_GNUC_UNUSED HvFlavour flavour, double *out, gpointer data,
              G_GNUC_UNUSED GError **error)
{
  HvProfile *self = data;

  *out = 0;
  return self->traced[metric].source != HV_SOURCE_NONE || hv_db_get_metrics (self->db, NULL)[metric].empty;
}

gboolean
hv_profile_resolves (HvProfile *self, HvMetricId metric)
{
  double unused;

  return self->traced == NULL || metric == HV_NONE ||
         hv_db_evaluate (self->db, (HvMeasure){metric}, 1, probe_stored, self, &unused, NULL);
}

gboolean
hv_profile_check_metric (HvProfile *self, HvMetricId metric, GError **error)
{
  if (metric == HV_NONE)
    return hv_fail (error, HV_ERROR_INVALID, "the run has no metric");
  return hv_profile_resolves (self, metric) ||
         hv_fail (error, HV_ERROR_INVALID, "'%s' is known only for the whole run, not for a range of time",
                  hv_db_get_metrics (self->db, NULL)[metric].name);
}

HvMetricId
hv_profile_get_time_metric (HvProfile *self)
{
  g_autofree HvTracedMetric *described = self->traced == NULL ? describe_metrics (self->db, NULL) : NULL;
  const HvTracedMetric *traced = self->traced != NULL ? self->traced : described;
  guint32 n;

  hv_db_get_metrics (self->db, &n);
  for (HvMetricId m = 0; traced != NULL && m < n; m++)
    if (traced[m].source == HV_SOURCE_TIME)
      return m;
  return hv_db_get_default_metric (self->db);
}

HvMetricId
hv_profile_get_default_metric (HvProfile *self)
{
  HvMetricId metric = hv_db_get_default_metric (self->db);

  return hv_profile_resolves (self, metric) ? metric : hv_profile_get_time_metric (self);
}

static guint8 *
find_outermost (HvProfile *self)
{
  const HvTree *tree = self->tree;
  guint8 *outermost = g_new0 (guint8, tree->n);
  guint32 n_functions;

  hv_db_get_functions (self->db, &n_functions);

  /* For each function: the end of its latest outermost frame. */
  g_autofree HvContextId *covered = g_new0 (HvContextId, n_functions);
  for (HvContextId c = 0; c < tree->n; c++)
    if (hv_context_kind_is_frame (tree->kind[c]) && c >= covered[tree->function[c]]) {
      outermost[c] = 1;
      covered[tree->function[c]] = tree->end[c];
    }
  return outermost;
}

const guint8 *
hv_profile_get_outermost (HvProfile *self)
{
  if (g_once_init_enter (&self->outermost))
    g_once_init_leave (&self->outermost, find_outermost (self));
  return self->outermost;
}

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
  return TRUE;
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
