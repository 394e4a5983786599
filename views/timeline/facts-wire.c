/* The facts about a pick, as a question. */
#include "views/timeline/facts.h"
#include "views/timeline/strip-wire.h"

typedef struct {
  HvDb *db;
  HvColoring *coloring;
  HvPick pick;
  HvFacts *facts;
} FactsCall;

static void
wire_question (HvWire *wire, gpointer data)
{
  FactsCall *call = data;
  HvPick *pick = &call->pick;

  hv_wire_db (wire, &call->db);
  hv_wire_coloring (wire, &call->coloring);
  HV_WIRE_ENUM (wire, &pick->kind, HV_PICK_BURST);
  hv_wire_id (wire, &pick->location, HV_ID_LOCATION | (pick->kind != HV_PICK_CALL ? HV_ID_OR_NONE : 0));
  hv_wire_int64 (wire, &pick->time);
  if (pick->kind == HV_PICK_CALL) {
    hv_wire_id (wire, &pick->context, HV_ID_DB_CONTEXT);
    hv_wire_int64 (wire, &pick->slack);
    hv_wire_require (wire, pick->slack >= 0);
  } else if (pick->kind == HV_PICK_EVENT) {
    hv_wire_event (wire, &pick->event);
  } else if (pick->kind == HV_PICK_BURST) {
    hv_wire_below (wire, &pick->event.kind, HV_N_EVENT_KINDS);
    hv_wire_burst (wire, &pick->burst);
  }
}

static gboolean
run (gpointer data, GCancellable *cancellable G_GNUC_UNUSED, GError **error)
{
  FactsCall *call = data;

  call->facts = hv_facts_read (call->db, call->coloring, &call->pick, error);
  return call->facts != NULL;
}

static void
wire_fact (HvWire *wire, gpointer data)
{
  HvFact *fact = data;

  hv_wire_text (wire, &fact->name);
  hv_wire_text (wire, &fact->value);
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  FactsCall *call = data;

  if (hv_wire_is_reading (wire))
    call->facts = hv_facts_new_empty (call->pick.location);
  hv_wire_text (wire, &call->facts->title);
  hv_wire_array (wire, &call->facts->facts, sizeof (HvFact), wire_fact);
  hv_wire_call (wire, &call->facts->call);
  hv_wire_int64 (wire, &call->facts->span.from);
  hv_wire_offset (wire, &call->facts->span.to, call->facts->span.from);
}

static void
clear (gpointer data)
{
  g_clear_pointer (&((FactsCall *) data)->facts, hv_facts_free);
}

const HvProcedure hv_facts_procedure = {"facts", sizeof (FactsCall), wire_question, run, wire_answer, clear};

gpointer
hv_facts_question_new (HvDb *db, HvColoring *coloring, const HvPick *pick)
{
  return g_memdup2 (&(FactsCall){hv_db_ref (db), hv_coloring_ref (coloring), *pick}, sizeof (FactsCall));
}

void
hv_facts_question_free (gpointer question)
{
  hv_db_unref (((FactsCall *) question)->db);
  hv_coloring_unref (((FactsCall *) question)->coloring);
  g_free (question);
}

gpointer
hv_facts_answer (gpointer question, GCancellable *cancellable, GError **error)
{
  FactsCall call = *(const FactsCall *) question;

  hv_procedure_run (&hv_facts_procedure, call.db, &call, cancellable, error);
  return call.facts;
}
