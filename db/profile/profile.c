/* A profile's life, and what follows from its scope alone. */
#include "db/profile/profile-private.h"

#include "base/error.h"
#include "base/machine.h"

/* An export goes through every metric for each page of rows, so a cache that cannot hold them all is of no
 * use to it. Only what was asked for takes memory. */
static gsize
choose_cache_budget (void)
{
  return MAX ((gsize) (hv_machine_get_memory () / 4), (gsize) 256 << 20);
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
