#include "db/statistics/functions.h"

#include "db/profile/tasks.h"

#include <math.h>
#include <string.h>

typedef struct {
  HvProfile *profile;
  const guint32 *groups; /* NULL: functions */
  guint32 n;
  GCancellable *cancellable;
} Request;

static gboolean
read_stored (HvMetricId metric, HvFlavour flavour, double *out, gpointer data, GError **error)
{
  const Request *self = data;
  const HvTree *tree = hv_profile_get_tree (self->profile);
  g_autoptr (HvCosts) costs = hv_profile_read_costs (self->profile, metric, self->cancellable, error);
  /* For each group: the end of its latest outermost frame. */
  g_autofree HvContextId *covered = g_new0 (HvContextId, self->n);

  if (costs == NULL)
    return FALSE;
  memset (out, 0, self->n * sizeof *out);
  for (HvContextId c = HV_ROOT + 1; c < tree->n; c++) {
    guint32 group = self->groups[tree->function[c]];

    if (flavour == HV_EXCLUSIVE) {
      out[group] = hv_aggregate (costs->aggregation, out[group], costs->self[c]);
    } else if (c >= covered[group]) {
      out[group] = hv_costs_limit (costs, hv_aggregate (costs->aggregation, out[group], costs->inclusive[c]));
      covered[group] = tree->end[c];
    }
  }
  return flavour == HV_EXCLUSIVE || hv_profile_count_tasks_once (self->profile, metric, self->groups, self->n,
                                                                 out, self->cancellable, error);
}

static gboolean
read_measure (Request *self, HvMeasure measure, double *out, GError **error)
{
  if (self->groups == NULL)
    return hv_profile_read_functions (self->profile, measure, out, self->cancellable, error);
  return hv_db_evaluate (hv_profile_get_db (self->profile), measure, self->n, read_stored, self, out, error);
}

static gboolean
read_calls (Request *self, double *out, GError **error)
{
  HvDb *db = hv_profile_get_db (self->profile);
  HvMetricId visits = hv_db_find_metric (db, "visits", NULL);

  if (visits != HV_NONE && !hv_db_get_metrics (db, NULL)[visits].empty)
    return read_measure (self, (HvMeasure){visits, HV_EXCLUSIVE}, out, error);
  for (guint32 i = 0; i < self->n; i++)
    out[i] = NAN;
  return TRUE;
}

static double
or_zero (double value)
{
  return isnan (value) ? 0 : value;
}

static gint
compare_costs (gconstpointer first, gconstpointer second)
{
  const HvFunctionCost *a = first, *b = second;

  if (or_zero (a->exclusive) != or_zero (b->exclusive))
    return or_zero (a->exclusive) > or_zero (b->exclusive) ? -1 : 1;
  if (or_zero (a->inclusive) != or_zero (b->inclusive))
    return or_zero (a->inclusive) > or_zero (b->inclusive) ? -1 : 1;
  return (a->id > b->id) - (a->id < b->id);
}

GArray *
hv_summarise_functions (HvProfile *profile, HvMetricId metric, HvGrouping *grouping,
                        GCancellable *cancellable, GError **error)
{
  Request self = {profile, grouping != NULL ? hv_grouping_get_groups (grouping) : NULL, 0, cancellable};
  /* The root's function is none of the program's. */
  guint32 root = grouping != NULL ? HV_NONE : hv_profile_get_tree (profile)->function[HV_ROOT];

  hv_db_get_functions (hv_profile_get_db (profile), &self.n);
  if (grouping != NULL)
    self.n = hv_grouping_get_n_groups (grouping);

  g_autofree double *inclusive = g_new (double, self.n);
  g_autofree double *exclusive = g_new (double, self.n);
  g_autofree double *calls = g_new (double, self.n);
  if (!hv_profile_check_metric (profile, metric, error) ||
      !read_measure (&self, (HvMeasure){metric, HV_INCLUSIVE}, inclusive, error) ||
      !read_measure (&self, (HvMeasure){metric, HV_EXCLUSIVE}, exclusive, error) ||
      !read_calls (&self, calls, error))
    return NULL;

  GArray *costs = g_array_new (FALSE, FALSE, sizeof (HvFunctionCost));
  for (guint32 id = 0; id < self.n; id++)
    if (id != root &&
        (or_zero (inclusive[id]) != 0 || or_zero (exclusive[id]) != 0 || or_zero (calls[id]) != 0))
      g_array_append_vals (costs, &(HvFunctionCost){id, inclusive[id], exclusive[id], calls[id]}, 1);
  g_array_sort (costs, compare_costs);
  return costs;
}
