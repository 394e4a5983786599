#include "db/profile/timed.h"

#include "db/profile/profile-private.h"
#include "db/waits/spans.h"

#define NS_PER_SECOND 1e9

/* In the profile's cache, apart from metrics and their cells. */
#define TALLY_KEY ((guint64) 1 << 62)

/* For each context. One pass through the trace gives both time and visits. */
typedef struct {
  double time, visits, cost;
} Tally;

typedef struct {
  HvProfile *profile;
  HvTracedMetric metric;
  double *has_cost; /* for a part of another metric: its values in the whole run */
  Tally *tally;
  GArray *cells; /* or NULL */
} Pass;

static void
pass_clear (Pass *self)
{
  g_free (self->has_cost);
  g_clear_pointer (&self->tally, g_atomic_rc_box_release);
  g_clear_pointer (&self->cells, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pass, pass_clear)

static double
get_value (const Pass *self, HvContextId context, Tally tally)
{
  if (self->has_cost != NULL && self->has_cost[context] == 0)
    return 0;
  return self->metric.source == HV_SOURCE_TIME     ? tally.time / NS_PER_SECOND
         : self->metric.source == HV_SOURCE_VISITS ? tally.visits
                                                   : tally.cost;
}

static void
add_total (const HvTotal *total, gpointer data)
{
  Pass *self = data;
  Tally own = {(double) total->time, (double) total->visits, total->cost},
        *sum = &self->tally[total->context];
  double value = self->cells != NULL ? get_value (self, total->context, own) : 0;

  *sum = (Tally){sum->time + own.time, sum->visits + own.visits, sum->cost + own.cost};
  if (value != 0)
    g_array_append_vals (self->cells, &(HvLooseCell){total->context, total->location, value}, 1);
}

/* Leaves no tally for a metric with no values. */
static gboolean
run_pass (Pass *self, HvMetricId stored, GCancellable *cancellable, GError **error)
{
  HvProfile *profile = self->profile;
  guint32 n = hv_db_get_tree (profile->db)->n;

  self->metric = profile->traced[stored];
  if (hv_db_get_metrics (profile->db, NULL)[stored].empty)
    return TRUE;
  if (self->metric.whole != stored) {
    self->has_cost = g_new0 (double, n);
    if (!hv_cells_read_sums (profile->db, stored, NULL, self->has_cost, cancellable, error))
      return FALSE;
  }

  HvMetricId booked = self->metric.source >= HV_SOURCE_COSTS ? self->metric.whole : HV_NONE;
  if (self->cells == NULL && (self->tally = hv_cache_lookup (profile->costs, booked | TALLY_KEY)) != NULL)
    return TRUE;
  self->tally = g_atomic_rc_box_alloc0 (n * sizeof (Tally));
  if (!(self->metric.source == HV_SOURCE_SPANS ? hv_spans_sum_totals : hv_trace_sum_totals) (
          profile->db, profile->locations, booked, hv_time_range_spell_out (profile->range), add_total, self,
          cancellable, error))
    return FALSE;
  hv_cache_insert (profile->costs, booked | TALLY_KEY, self->tally, n * sizeof (Tally),
                   g_atomic_rc_box_release);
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
  g_auto (Pass) pass = {.profile = profile};

  if (profile->traced[stored].whole != stored && profile->filtered == NULL)
    return read_part (profile, stored, out, cancellable, error);
  if (!run_pass (&pass, stored, cancellable, error))
    return FALSE;
  for (HvContextId c = 0, n = hv_db_get_tree (profile->db)->n; pass.tally != NULL && c < n; c++)
    out[c] = get_value (&pass, c, pass.tally[c]);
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
