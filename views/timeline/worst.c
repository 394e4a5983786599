#include "views/timeline/worst.h"

#include "analysis/trace/outcome.h"
#include "db/waits/analysed.h"
#include "views/timeline/strip.h"

typedef struct {
  HvDb *db;
  guint32 patterns;
  GArray *waits;
} WorstCall;

static void
wire_question (HvWire *wire, gpointer data)
{
  WorstCall *call = data;

  hv_wire_db (wire, &call->db);
  hv_wire_uint (wire, &call->patterns);
}

static int
compare_waits (gconstpointer first, gconstpointer second)
{
  const HvWaitInstance *a = first, *b = second;

  return (a->waited < b->waited) - (a->waited > b->waited);
}

static gboolean
run (gpointer data, GCancellable *cancellable, GError **error)
{
  WorstCall *call = data;
  g_autoptr (HvDb) analysed = hv_db_analyse_quietly (call->db, cancellable, error);
  g_autoptr (HvOutcome) outcome = analysed != NULL ? hv_outcome_read (analysed, error) : NULL;

  if (outcome == NULL)
    return FALSE;
  call->waits = g_array_new (FALSE, FALSE, sizeof (HvWaitInstance));
  for (HvWait wait = 0; wait < HV_N_WAITS; wait++) {
    HvWait whole = hv_wait_get_pattern (wait)->whole;

    /* A pattern's list has those of its parts. */
    if ((call->patterns >> wait & 1) && (whole == wait || !(call->patterns >> whole & 1)))
      g_array_append_vals (call->waits, outcome->waits[wait].worst, outcome->waits[wait].n_worst);
  }
  g_array_sort (call->waits, compare_waits);
  g_array_set_size (call->waits, MIN (call->waits->len, HV_N_WORST));
  return TRUE;
}

static void
wire_wait (HvWire *wire, gpointer data)
{
  HvWaitInstance *wait = data;

  hv_wire_below (wire, &wait->pattern, HV_N_WAITS);
  hv_wire_id (wire, &wait->location, HV_ID_LOCATION);
  hv_wire_id (wire, &wait->context, HV_ID_DB_CONTEXT);
  hv_wire_id (wire, &wait->cause, HV_ID_LOCATION | HV_ID_OR_NONE);
  hv_wire_int64 (wire, &wait->start);
  hv_wire_offset (wire, &wait->end, wait->start);
  hv_wire_int64 (wire, &wait->waited);
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  hv_wire_array (wire, &((WorstCall *) data)->waits, sizeof (HvWaitInstance), wire_wait);
}

static void
clear (gpointer data)
{
  g_clear_pointer (&((WorstCall *) data)->waits, g_array_unref);
}

const HvProcedure hv_worst_waits_procedure = {"worst-waits", sizeof (WorstCall), wire_question,
                                              run,           wire_answer,        clear};

GArray *
hv_fetch_worst_waits (HvDb *db, guint32 patterns, GCancellable *cancellable, GError **error)
{
  WorstCall call = {db, patterns};

  return hv_procedure_run (&hv_worst_waits_procedure, db, &call, cancellable, error) ? call.waits : NULL;
}

char *
hv_worst_waits_describe (const GArray *waits, guint index, HvDb *db)
{
  const HvWaitInstance *wait = &g_array_index (waits, HvWaitInstance, index);
  g_autofree char *waiter = hv_strip_dup_location_name (db, wait->location);
  g_autofree char *cause = wait->cause != HV_NONE ? hv_strip_dup_location_name (db, wait->cause) : NULL;
  g_autofree char *call = hv_db_dup_context_name (db, hv_db_get_tree (db), wait->context);

  return g_strdup_printf ("%s, %u of %u: %s waited %s in %s%s%s", hv_wait_get_pattern (wait->pattern)->title,
                          index + 1, waits->len, waiter,
                          hv_format_value ((double) wait->waited * 1e-9, "s").text, call,
                          cause != NULL ? " for " : "", cause != NULL ? cause : "");
}
