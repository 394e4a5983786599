/* The figures of rows, over all locations in scope. */
#include "db/outline/outline-private.h"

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
    return hv_outline_read_statistic (self, column, spans, n, out, cancellable, error);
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
