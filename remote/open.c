#include "remote/protocol.h"
#include "remote/wire-private.h"

static void
wire_question (HvWire *wire, gpointer data)
{
  HvOpenCall *call = data;

  hv_wire_job (wire, &call->job);
  hv_wire_load_options (wire, &call->options);
  if (hv_wire_is_reading (wire))
    call->path = hv_shelf_get_setup (wire->shelf)->path;
}

static gboolean
run (gpointer data, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  HvOpenCall *call = data;

  call->db = hv_load (call->path, call->options, call->job, &call->others, error);
  hv_job_begin (call->job, "Fetching the definitions", 0);
  return call->db != NULL;
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  HvOpenCall *call = data;

  hv_wire_new_db (wire, &call->db);
  hv_wire_strv (wire, &call->others);
}

static void
clear (gpointer data)
{
  HvOpenCall *call = data;

  g_clear_pointer (&call->db, hv_db_unref);
  g_clear_pointer (&call->others, g_strfreev);
}

const HvProcedure hv_open_procedure = {"open", sizeof (HvOpenCall), wire_question, run, wire_answer, clear};
