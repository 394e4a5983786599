/* Analyses a run's trace in the background, and swaps in the database that has the results. */
#include "views/common/run-private.h"

#include "base/error.h"
#include "db/waits/analysed.h"

/* One core is left to the window. */
static gpointer
analyse (gpointer db, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvJob) job = hv_job_new (MAX (g_get_num_processors (), 2) - 1, cancellable);

  return hv_db_analyse (db, job, error);
}

static void
adopt (gpointer owner, gpointer analysed, const GError *error)
{
  HvRun *self = owner;

  if (analysed == NULL) {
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
}

void
hv_run_start_analysis (HvRun *self)
{
  static const HvQuestionKind kind = {analyse, adopt, (GDestroyNotify) hv_db_unref,
                                      (GDestroyNotify) hv_db_unref};

  if (hv_db_needs_analysis (self->base))
    hv_asker_ask (self->analyser, &kind, hv_db_ref (self->base));
}
