/* Analyses a run's trace in the background, and swaps in the database that has the results. */
#include "views/common/run-private.h"

#include "base/cores.h"
#include "base/error.h"
#include "db/waits/analysed.h"

/* The first pictures need the trace's index too, and must not wait while a thread of low priority reads it.
 */
#define HEAD_START_MS 500

typedef struct {
  HvDb *db;
  HvJob *job;
} Question;

static void
question_free (gpointer data)
{
  Question *question = data;

  hv_db_unref (question->db);
  hv_job_unref (question->job);
  g_free (question);
}

static gpointer
analyse (gpointer data, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  const Question *question = data;

  return hv_db_analyse_in_background (question->db, question->job, error);
}

static void
adopt (gpointer owner, gpointer analysed, const GError *error)
{
  HvRun *self = owner;

  g_clear_pointer (&self->analysis, hv_job_unref);
  if (analysed == NULL) {
    self->analysis_error = g_error_copy (error);
    g_signal_emit_by_name (self, "analysis-ended");
    if (!g_error_matches (error, HV_ERROR, HV_ERROR_UNSUPPORTED))
      hv_run_report_error (self, error);
    return;
  }
  hv_db_unref (self->base);
  self->base = analysed;
  if (self->metric_to_select == NULL)
    self->metric_to_select = g_steal_pointer (&self->awaited_metric);
  self->metrics_stale = TRUE;
  hv_run_remake_profile (self);
  g_signal_emit_by_name (self, "analysis-ended");
}

static void
start (gpointer data)
{
  static const HvQuestionKind kind = {analyse, adopt, question_free, (GDestroyNotify) hv_db_unref,
                                      .in_background = TRUE};
  HvRun *self = data;
  Question *question = g_new (Question, 1);

  self->head_start = 0;
  /* One core is left to the window. */
  self->analysis = hv_job_new (MAX (hv_count_cores (), 2) - 1, NULL);
  *question = (Question){hv_db_ref (self->base), hv_job_ref (self->analysis)};
  hv_asker_ask (self->analyser, &kind, question);
}

void
hv_run_start_analysis (HvRun *self)
{
  if (!hv_run_is_analysing (self))
    return;
  if (self->trace.n_changes < HV_LONG_ANALYSIS_CHANGES)
    start (self);
  else
    self->head_start = g_timeout_add_once (HEAD_START_MS, start, self);
}

void
hv_run_clear_analysis (HvRun *self)
{
  g_clear_handle_id (&self->head_start, g_source_remove);
  if (self->analysis != NULL)
    g_cancellable_cancel (hv_job_get_cancellable (self->analysis));
  g_clear_pointer (&self->analysis, hv_job_unref);
  g_clear_error (&self->analysis_error);
  hv_asker_free (self->analyser);
}

gboolean
hv_run_is_analysing (HvRun *self)
{
  return self->analysis_error == NULL && hv_db_needs_analysis (self->base);
}

double
hv_run_get_analysis_progress (HvRun *self, const char **phase)
{
  *phase = "Starting";
  return self->analysis != NULL ? hv_job_get_progress (self->analysis, phase) : -1;
}

const GError *
hv_run_get_analysis_error (HvRun *self)
{
  return self->analysis_error;
}
