#include "db/statistics/threads.h"

#include "base/error.h"
#include "db/statistics/party-costs.h"

#include <math.h>

/* Threads times functions that are held at once. */
#define MAX_VALUES ((guint32) 1 << 24)

HvThreadTable *
hv_thread_table_new (void)
{
  return g_atomic_rc_box_new0 (HvThreadTable);
}

HvThreadTable *
hv_thread_table_ref (HvThreadTable *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_table (gpointer data)
{
  HvThreadTable *self = data;

  g_free (self->functions);
  g_free (self->values[0]);
  g_free (self->values[1]);
}

void
hv_thread_table_unref (HvThreadTable *self)
{
  g_atomic_rc_box_release_full (self, clear_table);
}

static gboolean
check_measure (HvProfile *profile, HvMeasure measure, GError **error)
{
  if (!hv_profile_check_metric (profile, measure.metric, error))
    return FALSE;

  const HvMetric *metric = &hv_db_get_metrics (hv_profile_get_db (profile), NULL)[measure.metric];
  return metric->by_location || hv_fail (error, HV_ERROR_INVALID,
                                         "the run has '%s' only as sums over all its threads", metric->name);
}

static gint
compare_costs (gconstpointer first, gconstpointer second, gpointer data)
{
  double a = fabs (((const double *) data)[*(const HvFunctionId *) first]);
  double b = fabs (((const double *) data)[*(const HvFunctionId *) second]);

  return (a < b) - (a > b);
}

/* Those that have a value, costliest first. A ratio does not say what matters, so the default metric does. */
static GArray *
rank_functions (HvProfile *profile, HvMeasure measure, GCancellable *cancellable, GError **error)
{
  HvDb *db = hv_profile_get_db (profile);
  g_autoptr (GArray) ranked = g_array_new (FALSE, FALSE, sizeof (HvFunctionId));
  guint32 n;

  hv_db_get_functions (db, &n);

  g_autofree double *costs = g_new (double, n);
  measure.flavour = HV_EXCLUSIVE;
  if (!hv_profile_read_functions (profile, measure, costs, cancellable, error))
    return NULL;
  for (HvFunctionId f = 1; f < n; f++)
    if (costs[f] != 0 && isfinite (costs[f]))
      g_array_append_val (ranked, f);
  if (hv_db_get_metrics (db, NULL)[measure.metric].aggregation != HV_AGGREGATE_SUM &&
      !hv_profile_read_functions (profile, (HvMeasure){hv_profile_get_default_metric (profile), HV_EXCLUSIVE},
                                  costs, cancellable, error))
    return NULL;
  g_array_sort_with_data (ranked, compare_costs, costs);
  return g_steal_pointer (&ranked);
}

/* Returns each function's column. */
static guint32 *
choose_functions (HvThreadTable *self, HvDb *db, const GArray *ranked)
{
  guint32 limit = CLAMP (MAX_VALUES / self->n_threads, 2, HV_THREAD_TABLE_MAX_FUNCTIONS);
  guint32 n;

  hv_db_get_functions (db, &n);
  self->n_functions = MIN (ranked->len, limit);
  self->functions = g_memdup2 (ranked->data, self->n_functions * sizeof *self->functions);
  if (ranked->len > limit)
    self->functions[limit - 1] = HV_NONE;

  guint32 *column_of = g_new (guint32, n);
  for (HvFunctionId f = 0; f < n; f++)
    column_of[f] = ranked->len > limit ? limit - 1 : HV_NONE;
  for (guint32 i = 0; i < self->n_functions; i++)
    column_of[g_array_index (ranked, HvFunctionId, i)] = i;
  return column_of;
}

/* Of `n` values that lie `stride` apart. */
static void
summarise (const double *values, guint32 n, gsize stride, double *out)
{
  double sum = 0;
  double squares = 0;
  guint32 count = 0;

  out[HV_THREADS_MIN] = out[HV_THREADS_MAX] = NAN;
  for (gsize i = 0; i < n; i++) {
    out[HV_THREADS_MIN] = fmin (out[HV_THREADS_MIN], values[i * stride]);
    out[HV_THREADS_MAX] = fmax (out[HV_THREADS_MAX], values[i * stride]);
    sum += isnan (values[i * stride]) ? 0 : values[i * stride];
    count += !isnan (values[i * stride]);
  }
  out[HV_THREADS_MEAN] = count > 0 ? CLAMP (sum / count, out[HV_THREADS_MIN], out[HV_THREADS_MAX]) : NAN;
  for (gsize i = 0; i < n; i++)
    squares += isnan (values[i * stride]) ? 0 : pow (values[i * stride] - out[HV_THREADS_MEAN], 2);
  out[HV_THREADS_STDDEV] = count > 0 ? sqrt (squares / count) : NAN;
}

static double *
condense (const HvThreadTable *self, const double *by_thread)
{
  gsize n = self->n_functions;
  double *values = g_new (double, hv_thread_table_count_entries (self) * n);
  double figures[HV_N_THREAD_SUMMARIES];

  for (gsize f = 0; f < n; f++) {
    summarise (by_thread + f, self->n_threads, n, figures);
    for (gsize i = 0; i < HV_N_THREAD_SUMMARIES; i++)
      values[i * n + f] = figures[i];
  }
  for (guint32 first = 0; first < self->n_threads; first += self->per_bin)
    for (gsize f = 0; f < n; f++) {
      summarise (by_thread + first * n + f, MIN (self->per_bin, self->n_threads - first), n, figures);
      values[(HV_N_THREAD_SUMMARIES + first / self->per_bin) * n + f] = figures[HV_THREADS_MEAN];
    }
  return values;
}

static double *
read_values (const HvThreadTable *self, const HvPartyCosts *costs, HvMeasure measure,
             GCancellable *cancellable, GError **error)
{
  HvAggregation how =
      hv_db_get_metrics (hv_profile_get_db (costs->profile), NULL)[measure.metric].aggregation;
  gboolean zero_is_none = how == HV_AGGREGATE_MIN || how == HV_AGGREGATE_MAX;
  gsize n = (gsize) self->n_threads * self->n_functions;
  g_autofree double *by_thread = g_new (double, n);

  if (!hv_party_costs_read (costs, measure, by_thread, cancellable, error))
    return NULL;
  for (gsize i = 0; i < n; i++)
    if (!isfinite (by_thread[i]) || (zero_is_none && by_thread[i] == 0))
      by_thread[i] = NAN;
  return condense (self, by_thread);
}

HvThreadTable *
hv_thread_table_read (HvProfile *profile, const HvThreadQuestion *question, GCancellable *cancellable,
                      GError **error)
{
  HvDb *db = hv_profile_get_db (profile);
  guint n_measures = question->measures[1].metric != HV_NONE ? 2 : 1;

  for (guint i = 0; i < n_measures; i++)
    if (!check_measure (profile, question->measures[i], error))
      return NULL;

  g_autoptr (GArray) ranked = rank_functions (profile, question->measures[0], cancellable, error);
  g_autoptr (HvParties) parties = hv_parties_new (db, hv_profile_get_locations (profile), HV_BY_THREAD);
  g_autoptr (HvThreadTable) self = hv_thread_table_new ();

  if (ranked == NULL)
    return NULL;
  self->n_threads = hv_parties_get_n (parties);
  if (ranked->len == 0 || self->n_threads == 0) {
    hv_fail (error, HV_ERROR_INVALID, "\"%s\" is zero everywhere in this scope",
             hv_db_get_metrics (db, NULL)[question->measures[0].metric].title);
    return NULL;
  }
  self->per_bin = hv_thread_table_count_per_bin (self, question->max_bins);

  g_autofree guint32 *column_of = choose_functions (self, db, ranked);
  HvPartyCosts costs = {profile, parties, column_of, self->n_functions};

  for (guint i = 0; i < n_measures; i++)
    if ((self->values[i] = read_values (self, &costs, question->measures[i], cancellable, error)) == NULL)
      return NULL;
  return g_steal_pointer (&self);
}
