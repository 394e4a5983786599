#include "db/skeleton.h"
#include "remote/protocol.h"
#include "remote/wire-private.h"

static void
wire_question (HvWire *wire, gpointer data)
{
  HvOpenCall *call = data;

  hv_wire_job (wire, &call->job);
  hv_wire_boolean (wire, &call->wants_skeleton);
  call->shelf = wire->shelf;
}

static gboolean
run (gpointer data, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  HvOpenCall *call = data;
  g_autoptr (HvDb) db = hv_shelf_open (call->shelf, call->job, &call->others, error);

  if (db == NULL)
    return FALSE;
  hv_job_begin (call->job, "Fetching the definitions", 0);
  if ((call->skeleton = hv_db_dup_skeleton (db, error)) == NULL)
    return FALSE;
  call->digest = g_compute_checksum_for_bytes (G_CHECKSUM_MD5, call->skeleton);
  return TRUE;
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  HvOpenCall *call = data;

  hv_wire_text (wire, &call->digest);
  if (call->wants_skeleton)
    hv_wire_bytes (wire, &call->skeleton);
  hv_wire_strv (wire, &call->others);
}

static void
clear (gpointer data)
{
  HvOpenCall *call = data;

  g_clear_pointer (&call->digest, g_free);
  g_clear_pointer (&call->skeleton, g_bytes_unref);
  g_clear_pointer (&call->others, g_strfreev);
}

const HvProcedure hv_open_procedure = {"open", sizeof (HvOpenCall), wire_question, run, wire_answer, clear};
