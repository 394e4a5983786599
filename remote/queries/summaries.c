#include "remote/queries.h"

#include "remote/ranking.h"

typedef struct {
  HvProfile *profile;
  HvProcessQuestion question; /* for functions, only its metric and grouping */
  HvFunctionOrder order;
  HvRanking functions;
  HvProcessSummary *processes;
} SummaryCall;

static void
ask_summary (HvWire *wire, gpointer data)
{
  SummaryCall *call = data;
  HvProcessQuestion *question = &call->question;

  hv_wire_profile (wire, &call->profile);
  hv_wire_id (wire, &question->metric, HV_ID_METRIC | HV_ID_OR_NONE);
  hv_wire_grouping (wire, &question->grouping);
  HV_WIRE_ENUM (wire, &question->level, HV_BY_NODE);
  hv_wire_uint (wire, &question->max_columns);
  hv_wire_uint (wire, &question->max_rows);
  HV_WIRE_ENUM (wire, &call->order, HV_ORDER_CALLS);
}

static void
clear_summary (gpointer data)
{
  SummaryCall *call = data;

  g_clear_pointer (&call->functions.costs, g_array_unref);
  g_clear_pointer (&call->processes, hv_process_summary_free);
}

/* Of the groups or functions that the answer is about. */
static guint32
count_subjects (const SummaryCall *call)
{
  guint32 n;

  hv_db_get_functions (hv_profile_get_db (call->profile), &n);
  return call->question.grouping != NULL ? hv_grouping_get_n_groups (call->question.grouping) : n;
}

/* --- Functions --- */

double
hv_function_cost_get (const HvFunctionCost *self, HvFunctionOrder figure)
{
  return figure == HV_ORDER_CALLS       ? self->calls
         : figure == HV_ORDER_INCLUSIVE ? self->inclusive
                                        : self->exclusive;
}

static int
compare_costs (gconstpointer a, gconstpointer b, gpointer order)
{
  double left = hv_function_cost_get (a, *(HvFunctionOrder *) order);
  double right = hv_function_cost_get (b, *(HvFunctionOrder *) order);

  return (left < right) - (left > right);
}

static gboolean
read_functions (gpointer data, GCancellable *cancellable, GError **error)
{
  SummaryCall *call = data;
  GArray *costs = hv_summarise_functions (call->profile, call->question.metric, call->question.grouping,
                                          cancellable, error);

  if (costs == NULL)
    return FALSE;
  g_array_sort_with_data (costs, compare_costs, &call->order);
  call->functions = (HvRanking){costs, costs->len};
  for (guint i = 0; i < costs->len; i++)
    call->functions.total += g_array_index (costs, HvFunctionCost, i).exclusive;
  return TRUE;
}

static void
wire_cost (HvWire *wire, gpointer data)
{
  HvFunctionCost *cost = data;

  hv_wire_uint (wire, &cost->id);
  hv_wire_double (wire, &cost->inclusive);
  hv_wire_double (wire, &cost->exclusive);
  hv_wire_double (wire, &cost->calls);
}

static void
wire_functions (HvWire *wire, gpointer data)
{
  SummaryCall *call = data;
  HvRanking *ranking = &call->functions;
  guint32 n = count_subjects (call);

  if (ranking->costs != NULL && ranking->costs->len > HV_MAX_SENT_ROWS)
    g_array_set_size (ranking->costs, HV_MAX_SENT_ROWS);
  hv_wire_array (wire, &ranking->costs, sizeof (HvFunctionCost), wire_cost);
  hv_wire_uint (wire, &ranking->n_all);
  hv_wire_double (wire, &ranking->total);
  hv_wire_require (wire, ranking->costs->len <= ranking->n_all);
  for (guint i = 0; i < ranking->costs->len; i++)
    hv_wire_require (wire, g_array_index (ranking->costs, HvFunctionCost, i).id < n);
}

const HvProcedure hv_function_summary_procedure = {"function-summary", sizeof (SummaryCall), ask_summary,
                                                   read_functions,     wire_functions,       clear_summary};

HvRanking
hv_fetch_ranking (HvProfile *profile, HvMetricId metric, HvGrouping *grouping, HvFunctionOrder order,
                  GCancellable *cancellable, GError **error)
{
  SummaryCall call = {profile, {metric, grouping}, order};

  hv_procedure_run (&hv_function_summary_procedure, hv_profile_get_db (profile), &call, cancellable, error);
  return call.functions;
}

/* --- Processes --- */

static gboolean
read_processes (gpointer data, GCancellable *cancellable, GError **error)
{
  SummaryCall *call = data;

  call->processes = hv_summarise_processes (call->profile, &call->question, cancellable, error);
  return call->processes != NULL;
}

static void
wire_column (HvWire *wire, gpointer column)
{
  hv_wire_uint (wire, column);
}

static void
wire_process_row (HvWire *wire, gpointer data)
{
  HvProcessRow *row = data;

  hv_wire_uint (wire, &row->n_members);
  hv_wire_double (wire, &row->total);
}

/* Each `step` rows become their mean. Their members lie together already. */
static void
merge_rows (HvProcessSummary *self, guint32 step)
{
  g_autofree double *sums = g_new (double, self->n_columns + 1);
  guint32 n = 0;

  for (guint32 first = 0; first < self->n_rows; first += step, n++) {
    double *costs = self->costs + (gsize) n * self->n_columns;
    HvProcessRow merged = {self->rows[first].members, 0, costs};

    memset (sums, 0, self->n_columns * sizeof *sums);
    for (const HvProcessRow *row = &self->rows[first]; row < self->rows + MIN (first + step, self->n_rows);
         row++) {
      merged.n_members += row->n_members;
      for (guint32 i = 0; i < self->n_columns; i++)
        sums[i] += row->costs[i] * row->n_members;
    }
    for (guint32 i = 0; i < self->n_columns; i++)
      merged.total += costs[i] = sums[i] / merged.n_members;
    self->rows[n] = merged;
  }
  self->n_rows = n;
}

static void
wire_processes (HvWire *wire, gpointer data)
{
  SummaryCall *call = data;
  HvProcessSummary *summary = HV_WIRE_STRUCT (wire, &call->processes);
  guint32 n_placed = 0;

  if (hv_wire_is_reading (wire))
    summary->parties = hv_parties_new (hv_profile_get_db (call->profile),
                                       hv_profile_get_locations (call->profile), call->question.level);
  else if (summary->n_rows > HV_MAX_SENT_BARS)
    merge_rows (summary, (summary->n_rows - 1) / HV_MAX_SENT_BARS + 1);

  guint32 n_parties = hv_parties_get_n (summary->parties);
  HV_WIRE_ITEMS (wire, &summary->columns, &summary->n_columns, wire_column);
  HV_WIRE_ITEMS (wire, &summary->rows, &summary->n_rows, wire_process_row);
  hv_wire_doubles (wire, &summary->costs, (gsize) summary->n_rows * summary->n_columns);
  hv_wire_struct (wire, &summary->members, n_parties * sizeof *summary->members);
  hv_wire_steps (wire, summary->members, n_parties, n_parties);

  hv_wire_require (wire, call->question.max_columns == 0 ||
                             summary->n_columns <= (guint64) call->question.max_columns + 1);
  for (guint32 i = 0; i < summary->n_columns; i++)
    hv_wire_require (wire, summary->columns[i] == HV_NONE || summary->columns[i] < count_subjects (call));
  for (guint32 i = 0; i < summary->n_rows && hv_wire_has_read (wire); i++) {
    HvProcessRow *row = &summary->rows[i];

    row->members = summary->members + n_placed;
    row->costs = summary->costs + (gsize) i * summary->n_columns;
    hv_wire_require (wire, row->n_members > 0 && row->n_members <= n_parties - n_placed);
    n_placed += row->n_members;
  }
}

const HvProcedure hv_process_summary_procedure = {"process-summary", sizeof (SummaryCall), ask_summary,
                                                  read_processes,    wire_processes,       clear_summary};

HvProcessSummary *
hv_fetch_process_summary (HvProfile *profile, const HvProcessQuestion *question, GCancellable *cancellable,
                          GError **error)
{
  SummaryCall call = {profile, *question};

  hv_procedure_run (&hv_process_summary_procedure, hv_profile_get_db (profile), &call, cancellable, error);
  return call.processes;
}
