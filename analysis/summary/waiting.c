#include "analysis/summary/waiting.h"

#include "analysis/metric-names.h"

static const char *const scalasca_names[HV_N_WAITS][2] = {
    [HV_WAIT_LATE_SENDER] = {"mpi_latesender"},
    [HV_WAIT_WRONG_ORDER] = {"mpi_latesender_wo"},
    [HV_WAIT_WRONG_ORDER_SAME] = {"mpi_lswo_same"},
    [HV_WAIT_WRONG_ORDER_OTHER] = {"mpi_lswo_different"},
    [HV_WAIT_LATE_RECEIVER] = {"mpi_latereceiver"},
    [HV_WAIT_BARRIER] = {"mpi_barrier_wait"},
    [HV_WAIT_BARRIER_COMPLETION] = {"mpi_barrier_completion"},
    [HV_WAIT_NXN] = {"mpi_wait_nxn"},
    [HV_WAIT_NXN_COMPLETION] = {"mpi_nxn_completion"},
    [HV_WAIT_LATE_BROADCAST] = {"mpi_latebroadcast"},
    [HV_WAIT_EARLY_REDUCE] = {"mpi_earlyreduce"},
    [HV_WAIT_EARLY_SCAN] = {"mpi_earlyscan"},
    [HV_WAIT_FINALIZE] = {"mpi_finalize_wait"},
    [HV_WAIT_OMP_BARRIER] = {"omp_ibarrier_wait", "omp_ebarrier_wait"},
};

/* NULL when the pattern has no such part. */
static const char *
get_part (const HvSurvey *survey, HvWait pattern, guint part)
{
  if (survey->outcome != NULL)
    return part == 0 ? hv_wait_get_pattern (pattern)->name : NULL;
  return scalasca_names[pattern][part];
}

/* The summaries of profiles may list these metrics too, all empty. */
static gboolean
is_analysed_by_scalasca (const HvSurvey *survey)
{
  for (HvWait pattern = 0; pattern < HV_N_WAITS; pattern++)
    if (hv_survey_find (survey, scalasca_names[pattern][0]) != NULL)
      return TRUE;
  return FALSE;
}

gboolean
hv_waiting_is_in_mpi (HvWait pattern)
{
  const HvWaitPattern *described = hv_wait_get_pattern (pattern);

  return described->whole == pattern && !described->is_completion && pattern != HV_WAIT_FINALIZE &&
         pattern != HV_WAIT_OMP_BARRIER;
}

gboolean
hv_waiting_is_known (const HvSurvey *survey)
{
  for (HvWait pattern = 0; pattern < HV_N_WAITS; pattern++)
    if (hv_waiting_is_in_mpi (pattern) && !isnan (hv_waiting_get_total (survey, pattern)))
      return TRUE;
  return FALSE;
}

gboolean
hv_waiting_is_complete (const HvSurvey *survey)
{
  for (HvWait pattern = 0; survey->outcome != NULL && pattern < HV_N_WAITS; pattern++) {
    const HvAvailability *availability = &survey->outcome->waits[pattern].availability;

    if (hv_waiting_is_in_mpi (pattern) && availability->applies &&
        (availability->unavailable != NULL || availability->incomplete != NULL))
      return FALSE;
  }
  return hv_waiting_is_known (survey);
}

const char *
hv_waiting_get_metric (const HvSurvey *survey, HvWait pattern)
{
  const char *first = get_part (survey, pattern, 0), *second = get_part (survey, pattern, 1);

  return second != NULL && hv_survey_get_total (survey, second) > hv_survey_get_total (survey, first) ? second
                                                                                                      : first;
}

double
hv_waiting_get_total (const HvSurvey *survey, HvWait pattern)
{
  if (survey->outcome != NULL) {
    const HvWaitTotal *total = &survey->outcome->waits[pattern];

    return total->availability.applies && total->availability.unavailable != NULL
               ? NAN
               : (double) total->waited / 1e9;
  }
  if (!is_analysed_by_scalasca (survey))
    return NAN;

  const char *second = scalasca_names[pattern][1];
  return hv_survey_get_total (survey, scalasca_names[pattern][0]) +
         (second != NULL ? hv_survey_get_total (survey, second) : 0);
}

double
hv_waiting_sum_mpi (const HvSurvey *survey)
{
  double sum = 0;

  for (HvWait pattern = 0; pattern < HV_N_WAITS; pattern++)
    if (hv_waiting_is_in_mpi (pattern))
      sum += fmax (hv_waiting_get_total (survey, pattern), 0);
  return sum;
}

double *
hv_waiting_read (HvSurvey *survey, HvWait pattern)
{
  double *values = g_new0 (double, survey->tree->n);

  for (HvWait each = 0; each < HV_N_WAITS; each++)
    if (pattern == HV_N_WAITS ? hv_waiting_is_in_mpi (each) : each == pattern)
      for (guint part = 0; part < 2 && get_part (survey, each, part) != NULL; part++)
        hv_survey_add (survey, get_part (survey, each, part), 1, values);
  return values;
}

double
hv_waiting_get_delay (const HvSurvey *survey, HvDelay kind, gboolean long_term)
{
  const char *name = hv_delay_get_metric_name (kind, long_term);
  gboolean is_known = survey->outcome != NULL
                          ? !isnan (hv_waiting_get_total (survey, hv_delay_get_pattern (kind)))
                          : hv_find_metric_exactly (survey->db, name) != HV_NONE;

  return is_known ? hv_survey_get_total (survey, name) : NAN;
}

double *
hv_waiting_read_delays (HvSurvey *survey, HvDelay first, HvDelay last)
{
  double *values = g_new0 (double, survey->tree->n);

  for (HvDelay kind = first; kind <= last; kind++) {
    hv_survey_add (survey, hv_delay_get_metric_name (kind, FALSE), 1, values);
    hv_survey_add (survey, hv_delay_get_metric_name (kind, TRUE), 1, values);
  }
  return values;
}

HvSummaryLink
hv_waiting_link_worst (HvSurvey *survey, HvWait pattern, HvContextId context, const guint8 *causes,
                       HvContextId work)
{
  const HvContextId *site = survey->activities.site;

  for (guint i = 0; survey->outcome != NULL && i < survey->outcome->waits[pattern].n_worst; i++) {
    const HvWaitInstance *wait = &survey->outcome->waits[pattern].worst[i];
    guint32 cause = wait->cause != HV_NONE ? survey->process[wait->cause] : HV_NONE;
    gboolean marks_work = work != HV_ROOT && wait->cause != HV_NONE;

    if ((context == HV_ROOT || site[context] == site[wait->context]) &&
        (causes == NULL || (cause != HV_NONE && causes[cause])))
      return hv_survey_link_moment (survey, hv_waiting_get_metric (survey, pattern), wait->context,
                                    (HvTimeRange){wait->start, wait->end},
                                    marks_work ? wait->cause : wait->location,
                                    marks_work ? work : wait->context);
  }
  return (HvSummaryLink){NULL};
}
