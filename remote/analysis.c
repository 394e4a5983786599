#include "db/waits/analysed.h"
#include "remote/protocol.h"

typedef struct {
  HvDb *db;
  HvJob *job;
  HvDb *analysed;
} AnalysisCall;

static void
wire_question (HvWire *wire, gpointer data)
{
  AnalysisCall *call = data;

  hv_wire_db (wire, &call->db);
  hv_wire_job (wire, &call->job);
}

static gboolean
run (gpointer data, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  AnalysisCall *call = data;

  call->analysed = hv_db_analyse_in_background (call->db, call->job, error);
  return call->analysed != NULL;
}

/* Only what the definitions lack: the values stay with the server. */
static void
wire_answer (HvWire *wire, gpointer data)
{
  AnalysisCall *call = data;
  guint32 n;
  const HvMetric *known = hv_db_get_metrics (call->analysed != NULL ? call->analysed : call->db, &n);
  g_autofree HvMetric *metrics = g_memdup2 (known, n * sizeof *known);

  for (HvMetricId m = 0; m < n; m++) {
    hv_wire_double (wire, &metrics[m].total);
    hv_wire_boolean (wire, &metrics[m].empty);
  }
  if (hv_wire_has_read (wire))
    call->analysed = hv_db_adopt_analysis (call->db, metrics, NULL);
  hv_wire_require (wire, call->analysed != NULL);
}

static void
clear (gpointer data)
{
  g_clear_pointer (&((AnalysisCall *) data)->analysed, hv_db_unref);
}

const HvProcedure hv_analysis_procedure = {"analysis", sizeof (AnalysisCall), wire_question,
                                           run,        wire_answer,           clear};

HvDb *
hv_fetch_analysed (HvDb *db, HvJob *job, GError **error)
{
  AnalysisCall call = {db, job};

  hv_procedure_run (&hv_analysis_procedure, db, &call, hv_job_get_cancellable (job), error);
  return call.analysed;
}
