#include "remote/queries.h"

typedef struct {
  HvProfile *profile;
  HvProcessQuestion question; /* for functions, only its metric and grouping */
  GArray *functions;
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
}

static void
clear_summary (gpointer data)
{
  SummaryCall *call = data;

  g_clear_pointer (&call->functions, g_array_unref);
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

static gboolean
read_functions (gpointer data, GCancellable *cancellable, GError **error)
{
  SummaryCall *call = data;

  call->functions = hv_summarise_functions (call->profile, call->question.metric, call->question.grouping,
                                            cancellable, error);
  return call->functions != NULL;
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
  guint32 n = count_subjects (call);

  hv_wire_array (wire, &call->functions, sizeof (HvFunctionCost), wire_cost);
  for (guint i = 0; i < call->functions->len; i++)
    hv_wire_require (wire, g_array_index (call->functions, HvFunctionCost, i).id < n);
}

const HvProcedure hv_function_summary_procedure = {"function-summary", sizeof (SummaryCall), ask_summary,
                                                   read_functions,     wire_functions,       clear_summary};

GArray *
hv_fetch_function_summary (HvProfile *profile, HvMetricId metric, HvGrouping *grouping,
                           GCancellable *cancellable, GError **error)
{
  SummaryCall call = {profile, {metric, grouping}};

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

static void
wire_processes (HvWire *wire, gpointer data)
{
  SummaryCall *call = data;
  HvProcessSummary *summary = HV_WIRE_STRUCT (wire, &call->processes);
  guint32 n_placed = 0;

  if (hv_wire_is_reading (wire))
    summary->parties = hv_parties_new (hv_profile_get_db (call->profile),
                                       hv_profile_get_locations (call->profile), call->question.level);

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
