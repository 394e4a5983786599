#include "db/profile/timed.h"

#include "db/profile/profile-private.h"

#define NS_PER_SECOND 1e9

typedef struct {
  HvProfile *profile;
  HvTracedMetric metric;
  double divisor;
  double *has_cost; /* for a part of another metric: its values in the whole run */
  HvLocationId location;
  double *sums;
  GArray *cells;
} Pass;

static void
pass_clear (Pass *self)
{
  g_free (self->has_cost);
  g_clear_pointer (&self->cells, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pass, pass_clear)

static void
add_cost (HvContextId context, double cost, gpointer data)
{
  Pass *self = data;

  if (self->has_cost != NULL && self->has_cost[context] == 0)
    return;
  if (self->sums != NULL)
    self->sums[context] += cost;
  else
    g_array_append_vals (self->cells, &(HvLooseCell){context, self->location, cost / self->divisor}, 1);
}

static gboolean
run_pass (Pass *self, HvMetricId stored, GCancellable *cancellable, GError **error)
{
  HvProfile *profile = self->profile;

  self->metric = profile->traced[stored];
  self->divisor = self->metric.source == HV_SOURCE_TIME ? NS_PER_SECOND : 1;
  if (hv_db_get_metrics (profile->db, NULL)[stored].empty)
    return TRUE;
  if (self->metric.whole != stored) {
    self->has_cost = g_new0 (double, hv_db_get_tree (profile->db)->n);
    if (!hv_cells_read_sums (profile->db, stored, NULL, self->has_cost, cancellable, error))
      return FALSE;
  }
  for (guint32 i = 0; i < profile->locations->n; i++) {
    self->location = profile->locations->ids[i];
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !hv_trace_sum_costs (profile->db, self->location, self->metric, profile->range, add_cost, self,
                             error))
      return FALSE;
  }
  return TRUE;
}

/* Dozens of metrics are parts of time, and the trace is read once for them all. */
static gboolean
read_part (HvProfile *profile, HvMetricId part, double *out, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvCosts) whole =
      hv_profile_read_costs (profile, profile->traced[part].whole, cancellable, error);

  if (whole == NULL || !hv_cells_read_sums (profile->db, part, NULL, out, cancellable, error))
    return FALSE;
  for (HvContextId c = 0; c < profile->tree->n; c++)
    out[c] = out[c] != 0 ? whole->self[c] : 0;
  return TRUE;
}

gboolean
hv_timed_read_sums (HvProfile *profile, HvMetricId stored, double *out, GCancellable *cancellable,
                    GError **error)
{
  g_auto (Pass) pass = {.profile = profile, .sums = out};

  if (profile->traced[stored].whole != stored && profile->filtered == NULL)
    return read_part (profile, stored, out, cancellable, error);
  if (!run_pass (&pass, stored, cancellable, error))
    return FALSE;
  for (HvContextId c = 0, n = hv_db_get_tree (profile->db)->n; c < n; c++)
    out[c] /= pass.divisor;
  return TRUE;
}

HvCellTable *
hv_timed_read_cells (HvProfile *profile, HvMetricId stored, GCancellable *cancellable, GError **error)
{
  g_auto (Pass) pass = {.profile = profile, .cells = g_array_new (FALSE, FALSE, sizeof (HvLooseCell))};

  if (!run_pass (&pass, stored, cancellable, error))
    return NULL;
  return hv_cell_table_new ((const HvLooseCell *) (gpointer) pass.cells->data, pass.cells->len,
                            hv_db_get_tree (profile->db)->n);
}
