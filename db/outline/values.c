/* The figures of rows: totals over the locations in scope, and statistics. */
#include "db/outline/outline-private.h"

#include "db/outline/spread.h"

#include <string.h>

/* Statistics are slow to read and come five at a time, so those of so many rows are kept. */
#define MAX_KEPT_SPREADS 65536

typedef struct {
  HvSpan span;
  HvMeasure measure;
} SpreadKey;

typedef struct {
  SpreadKey key;
  HvSpread spread;
} KeptSpread;

typedef struct {
  HvOutline *outline;
  const HvSpan *spans;
  guint32 n;
  GCancellable *cancellable;
} Request;

static double
join_members (const HvMember *members, HvSpan span, const HvCosts *costs, HvFlavour flavour)
{
  const double *values = flavour == HV_INCLUSIVE ? costs->inclusive : costs->exclusive;
  guint32 level = flavour == HV_INCLUSIVE ? span.level : G_MAXUINT32;
  double joined = 0;

  /* The exclusive costs of all functions make up the whole run. */
  if (span.level == 0)
    return costs->inclusive[HV_ROOT];
  for (guint32 i = span.first; i < span.first + span.n; i++)
    if (members[i].outermost_from <= level)
      joined = hv_aggregate (costs->aggregation, joined, values[members[i].context]);
  return joined;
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

  const HvMember *members = hv_branches_get_members (self->branches);
  for (guint32 i = 0; i < request->n; i++) {
    if (i % 256 == 0 && g_cancellable_set_error_if_cancelled (request->cancellable, error))
      return FALSE;
    out[i] = join_members (members, request->spans[i], costs, flavour);
  }
  return TRUE;
}

static guint
hash_spread_key (gconstpointer data)
{
  const SpreadKey *key = data;

  return ((key->span.first * 31 + key->span.level) * 127 + key->measure.metric) * 2 + key->measure.flavour;
}

static gboolean
equal_spread_keys (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (SpreadKey)) == 0;
}

static void
keep_spreads (HvOutline *self, HvMeasure measure, const HvSpan *spans, const HvSpread *spreads, guint32 n)
{
  if (n > MAX_KEPT_SPREADS / 2)
    return;
  if (g_hash_table_size (self->spreads) + n > MAX_KEPT_SPREADS)
    g_hash_table_remove_all (self->spreads);
  for (guint32 i = 0; i < n; i++)
    g_hash_table_add (self->spreads,
                      g_memdup2 (&(KeptSpread){{spans[i], measure}, spreads[i]}, sizeof (KeptSpread)));
}

static gboolean
read_statistic (const Request *request, const HvColumn *column, double *out, GError **error)
{
  HvOutline *self = request->outline;
  g_autofree HvSpan *missing = g_new (HvSpan, request->n);
  g_autofree guint32 *places = g_new (guint32, request->n);
  guint32 n = 0;

  if (self->spreads == NULL)
    self->spreads = g_hash_table_new_full (hash_spread_key, equal_spread_keys, g_free, NULL);
  for (guint32 i = 0; i < request->n; i++) {
    const KeptSpread *kept =
        g_hash_table_lookup (self->spreads, &(SpreadKey){request->spans[i], column->measure});

    if (kept != NULL) {
      out[i] = kept->spread.of[column->statistic];
    } else {
      missing[n] = request->spans[i];
      places[n++] = i;
    }
  }
  if (n == 0)
    return TRUE;

  const HvMember *members = self->branches != NULL ? hv_branches_get_members (self->branches) : NULL;
  g_autofree HvSpread *spreads = g_new (HvSpread, n);
  if (!hv_spreads_read (self->profile, column->measure, members, missing, n, spreads, request->cancellable,
                        error))
    return FALSE;
  for (guint32 i = 0; i < n; i++)
    out[places[i]] = spreads[i].of[column->statistic];
  keep_spreads (self, column->measure, missing, spreads, n);
  return TRUE;
}

gboolean
hv_outline_read_spans (HvOutline *self, const HvColumn *column, const HvSpan *spans, guint32 n, double *out,
                       GCancellable *cancellable, GError **error)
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
  g_autofree HvSpan *spans = g_new (HvSpan, n);

  for (guint32 i = 0; i < n; i++)
    spans[i] = hv_outline_get_span (self, rows[i]);
  return hv_outline_read_spans (self, column, spans, n, out, cancellable, error);
}
