/* The figures of rows: totals over the locations in scope, and statistics. Those that are slow to work out
 * are kept, so that scrolling does not repeat the work. */
#include "db/outline/outline-private.h"

#include "db/outline/given-calls.h"
#include "db/outline/spread.h"
#include "db/profile/given.h"
#include "db/profile/tasks.h"

#include <string.h>

#define MAX_KEPT 65536
/* A row of fewer contexts is summed about as fast as it is looked up. */
#define MIN_KEPT_SPAN 64

typedef struct {
  HvRowSpan span;
  HvMeasure measure;
  gboolean is_statistic; /* otherwise it is the total of a stored metric */
} Key;

typedef struct {
  Key key;
  HvRowSpread figures;
} Kept;

typedef struct {
  HvOutline *outline;
  const HvRowSpan *spans;
  guint32 n;
  GCancellable *cancellable;
} Request;

static guint
hash_key (gconstpointer data)
{
  const Key *key = data;

  return ((key->span.first * 31 + key->span.level) * 127 + key->measure.metric) * 2 + key->measure.flavour;
}

static gboolean
equal_keys (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (Key)) == 0;
}

static const Kept *
look_up (HvOutline *self, const Key *key)
{
  return self->kept != NULL ? g_hash_table_lookup (self->kept, key) : NULL;
}

static void
keep (HvOutline *self, const Kept *kept)
{
  if (self->kept == NULL)
    self->kept = g_hash_table_new_full (hash_key, equal_keys, g_free, NULL);
  if (g_hash_table_size (self->kept) >= MAX_KEPT)
    g_hash_table_remove_all (self->kept);
  g_hash_table_add (self->kept, g_memdup2 (kept, sizeof *kept));
}

static gboolean
has_given_cost (HvOutline *self, HvRowSpan span, const HvCosts *costs)
{
  if (costs->calls == NULL || !hv_row_span_has_calls (span, self->view))
    return FALSE;
  for (guint32 i = span.first; i < span.first + span.n; i++)
    if (!hv_profile_is_recursive_call (self->profile, costs,
                                       hv_branches_get_members (self->branches)[i].context))
      return TRUE;
  return FALSE;
}

static double
join_members (HvOutline *self, HvRowSpan span, const HvCosts *costs, HvFlavour flavour)
{
  const HvMember *members = hv_branches_get_members (self->branches);
  gboolean is_given = has_given_cost (self, span, costs);
  const double *values = flavour == HV_EXCLUSIVE ? costs->exclusive
                         : is_given              ? costs->calls
                                                 : costs->inclusive;
  guint32 level = flavour == HV_INCLUSIVE && !is_given ? span.level : G_MAXUINT32;
  double joined = 0;

  /* The exclusive costs of all functions make up the whole run. */
  if (span.level == 0)
    return costs->inclusive[HV_ROOT];
  /* A product and not a branch, which would be guessed wrongly while the next values wait for memory. */
  for (guint32 i = span.first; i < span.first + span.n; i++)
    joined = hv_aggregate (costs->aggregation, joined,
                           values[members[i].context] * (members[i].outermost_from <= level));
  return span.n > 1 ? hv_costs_limit (costs, joined) : joined;
}

typedef struct {
  HvAggregation how;
  const double *values;
} Source;

static gboolean
join_frames (const HvContextId *frames, guint32 n, double *sum, gpointer data, GError **error G_GNUC_UNUSED)
{
  const Source *source = data;

  for (guint32 i = 0; i < n; i++)
    *sum = hv_aggregate (source->how, *sum, source->values[frames[i]]);
  return TRUE;
}

static double
join_bundles (HvOutline *self, HvRowSpan span, HvMeasure measure, const HvCosts *costs)
{
  const HvBundles *bundles = hv_branches_get_bundles (self->branches, span);
  Source source = {costs->aggregation, measure.flavour == HV_INCLUSIVE ? costs->inclusive : costs->exclusive};
  HvBundleCosts wanted = {measure.metric, measure.flavour, source.how, FALSE, 1, join_frames, &source};
  double joined = 0;

  if (measure.flavour != HV_INCLUSIVE ||
      !hv_given_calls_sum (self->profile, bundles, span.n, measure.metric, costs, &joined))
    hv_bundles_join (bundles, span.n, &wanted, &joined, NULL);
  return span.n > 1 ? hv_costs_limit (costs, joined) : joined;
}

static double
sum_span (HvOutline *self, const Key *key, const HvCosts *costs)
{
  if (key->span.trunk != 0)
    return join_bundles (self, key->span, key->measure, costs);

  gboolean is_large = key->span.n >= MIN_KEPT_SPAN;
  const Kept *kept = is_large ? look_up (self, key) : NULL;

  if (kept != NULL)
    return kept->figures.of[HV_STATISTIC_TOTAL];

  double sum = join_members (self, key->span, costs, key->measure.flavour);
  if (is_large)
    keep (self, &(Kept){*key, {{sum}}});
  return sum;
}

/* Leaves `out` as it is where the row is of one frame, or not of frames. */
static gboolean
count_members_tasks (HvOutline *self, HvTaskCounter *counter, HvRowSpan span, double *out, GError **error)
{
  const HvMember *members = hv_branches_get_members (self->branches) + span.first;
  g_autofree HvContextId *frames = g_new (HvContextId, span.n + 1);
  guint32 n = 0;

  for (guint32 i = 0; i < span.n; i++)
    if (members[i].outermost_from <= span.level &&
        hv_context_kind_is_frame (self->tree->kind[members[i].context]))
      frames[n++] = members[i].context;
  return n < 2 || hv_task_counter_count (counter, frames, n, out, error);
}

/* Corrects the summed inclusive costs. Rows on trunks have too many members to go through. */
static gboolean
count_tasks_once (const Request *request, HvMetricId metric, double *out, GError **error)
{
  HvOutline *self = request->outline;
  g_autoptr (HvTaskCounter) counter = hv_task_counter_new (self->profile, metric, error);
  g_autofree HvRowSpan *on_trunks = g_new (HvRowSpan, request->n);
  guint32 n = 0;

  if (counter == NULL)
    return FALSE;
  for (guint32 i = 0; i < request->n; i++) {
    HvRowSpan span = request->spans[i];

    if (span.trunk != 0)
      on_trunks[n++] = span;
    else if (span.level > 0 && (g_cancellable_set_error_if_cancelled (request->cancellable, error) ||
                                !count_members_tasks (self, counter, span, &out[i], error)))
      return FALSE;
  }

  g_autofree HvRowSpread *spreads = g_new (HvRowSpread, n);
  if (n > 0 && !hv_spreads_read (self->profile, (HvMeasure){metric, HV_INCLUSIVE}, self->view, self->branches,
                                 on_trunks, n, spreads, request->cancellable, error))
    return FALSE;
  for (guint32 i = 0, k = 0; k < n; i++)
    if (request->spans[i].trunk != 0)
      out[i] = spreads[k++].of[HV_STATISTIC_TOTAL];
  return TRUE;
}

static gboolean
read_stored (HvMetricId metric, HvFlavour flavour, double *out, gpointer data, GError **error)
{
  const Request *request = data;
  HvOutline *self = request->outline;
  g_autoptr (HvCosts) costs = hv_profile_read_costs (self->profile, metric, request->cancellable, error);

  if (costs == NULL)
    return FALSE;

  if (self->branches == NULL) {
    const double *values = flavour == HV_INCLUSIVE ? costs->inclusive : costs->exclusive;

    for (guint32 i = 0; i < request->n; i++)
      out[i] = values[request->spans[i].first];
    return TRUE;
  }

  for (guint32 i = 0; i < request->n; i++) {
    if (i % 256 == 0 && g_cancellable_set_error_if_cancelled (request->cancellable, error))
      return FALSE;
    out[i] = sum_span (self, &(Key){request->spans[i], {metric, flavour, FALSE}, FALSE}, costs);
  }
  return flavour == HV_EXCLUSIVE || !hv_profile_repeats_tasks (self->profile, metric) ||
         count_tasks_once (request, metric, out, error);
}

/* Figures that need not be read, or NULL. `prepared` may be NULL. */
static const HvRowSpread *
recall_spread (HvOutline *self, HvRowSpan span, HvMeasure measure, const HvRowSpread *prepared)
{
  guint32 function_level = self->view == HV_VIEW_FLAT ? HV_FLAT_FUNCTION_LEVEL : 1;

  if (prepared != NULL && self->branches != NULL && span.level == function_level)
    return &prepared[self->tree->function[hv_branches_get_members (self->branches)[span.first].context]];

  const Kept *kept = look_up (self, &(Key){span, measure, TRUE});
  return kept != NULL ? &kept->figures : NULL;
}

static gboolean
read_statistic (const Request *request, const HvColumn *column, double *out, GError **error)
{
  HvOutline *self = request->outline;
  g_autofree HvRowSpan *missing = g_new (HvRowSpan, request->n);
  g_autofree guint32 *places = g_new (guint32, request->n);
  HvRowSpread *prepared = hv_function_spreads_lookup (self->profile, column->measure);
  guint32 n = 0;

  for (guint32 i = 0; i < request->n; i++) {
    const HvRowSpread *known = recall_spread (self, request->spans[i], column->measure, prepared);

    if (known != NULL) {
      out[i] = known->of[column->statistic];
    } else {
      missing[n] = request->spans[i];
      places[n++] = i;
    }
  }
  g_clear_pointer (&prepared, hv_function_spreads_unref);
  if (n == 0)
    return TRUE;

  g_autofree HvRowSpread *spreads = g_new (HvRowSpread, n);
  if (!hv_spreads_read (self->profile, column->measure, self->view, self->branches, missing, n, spreads,
                        request->cancellable, error))
    return FALSE;
  for (guint32 i = 0; i < n; i++) {
    out[places[i]] = spreads[i].of[column->statistic];
    if (n <= MAX_KEPT / 2)
      keep (self, &(Kept){{missing[i], column->measure, TRUE}, spreads[i]});
  }
  return TRUE;
}

gboolean
hv_outline_read_spans (HvOutline *self, const HvColumn *column, const HvRowSpan *spans, guint32 n,
                       double *out, GCancellable *cancellable, GError **error)
{
  Request request = {self, spans, n, cancellable};

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (n == 0)
    return TRUE;
  if (column->statistic != HV_STATISTIC_TOTAL)
    return read_statistic (&request, column, out, error);
  return hv_db_evaluate (self->db, column->measure, n, read_stored, &request, out, error);
}

gboolean
hv_outline_read_rows (HvOutline *self, const HvColumn *column, const HvRowId *rows, guint32 n, double *out,
                      GCancellable *cancellable, GError **error)
{
  g_autofree HvRowSpan *spans = g_new (HvRowSpan, n);

  for (guint32 i = 0; i < n; i++)
    spans[i] = hv_outline_get_span (self, rows[i]);
  return hv_outline_read_spans (self, column, spans, n, out, cancellable, error);
}
