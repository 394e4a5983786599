#include "views/threads/fetch.h"

#include "db/statistics/parties.h"

typedef struct {
  HvProfile *profile;
  HvThreadQuestion question;
  HvThreadTable *table;
} Call;

static void
wire_question (HvWire *wire, gpointer data)
{
  Call *call = data;

  hv_wire_profile (wire, &call->profile);
  hv_wire_measure (wire, &call->question.measures[0], HV_ID_METRIC);
  hv_wire_measure (wire, &call->question.measures[1], HV_ID_METRIC | HV_ID_OR_NONE);
  hv_wire_below (wire, &call->question.max_bins, HV_THREAD_TABLE_MAX_BINS + 1);
  hv_wire_require (wire, call->question.max_bins > 0);
}

static gboolean
run (gpointer data, GCancellable *cancellable, GError **error)
{
  Call *call = data;

  call->table = hv_thread_table_read (call->profile, &call->question, cancellable, error);
  return call->table != NULL;
}

static void
wire_function (HvWire *wire, gpointer function)
{
  hv_wire_id (wire, function, HV_ID_FUNCTION | HV_ID_OR_NONE);
}

static guint32
count_threads (HvProfile *profile)
{
  g_autoptr (HvParties) parties =
      hv_parties_new (hv_profile_get_db (profile), hv_profile_get_locations (profile), HV_BY_THREAD);

  return hv_parties_get_n (parties);
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  Call *call = data;

  if (hv_wire_is_reading (wire)) {
    call->table = hv_thread_table_new ();
    call->table->n_threads = count_threads (call->profile);
    call->table->per_bin = hv_thread_table_count_per_bin (call->table, call->question.max_bins);
  }

  HvThreadTable *table = call->table;
  HV_WIRE_ITEMS (wire, &table->functions, &table->n_functions, wire_function);
  if (!hv_wire_require (wire, table->n_threads > 0 && table->n_functions > 0 &&
                                  table->n_functions <= HV_THREAD_TABLE_MAX_FUNCTIONS))
    return;
  for (guint i = 0; i < 2 && call->question.measures[i].metric != HV_NONE; i++)
    hv_wire_doubles (wire, &table->values[i],
                     (gsize) hv_thread_table_count_entries (table) * table->n_functions);
}

static void
clear (gpointer data)
{
  g_clear_pointer (&((Call *) data)->table, hv_thread_table_unref);
}

const HvProcedure hv_thread_table_procedure = {"thread-table", sizeof (Call), wire_question, run,
                                               wire_answer,    clear};

HvThreadTable *
hv_fetch_thread_table (HvProfile *profile, const HvThreadQuestion *question, GCancellable *cancellable,
                       GError **error)
{
  Call call = {profile, *question};

  return hv_procedure_run (&hv_thread_table_procedure, hv_profile_get_db (profile), &call, cancellable, error)
             ? call.table
             : NULL;
}
