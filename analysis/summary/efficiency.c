/* The efficiencies of the POP project, which multiply to the parallel efficiency. */
#include "analysis/summary/parts.h"

#define ACCEPTABLE 0.8
/* With a better load balance than this, who works most is chance. */
#define EVEN 0.99

/* All but MPI, the threads' runtime, sleep and idleness. */
static double
get_useful (const HvSurvey *survey, HvLocationId location)
{
  const HvDoings useful = HV_USEFUL | HV_DOING (GPU_WAIT) | HV_DOING (GPU_API);
  /* The analysis of a trace knows OpenMP's waits, but not those of other threads. */
  HvDoings blocked = HV_DOING (SLEEP) | (survey->activities.has_openmp ? 0 : HV_DOING (LOCK));

  if (survey->outcome != NULL)
    return fmax ((double) survey->outcome->useful[location] / 1e9 -
                     hv_survey_on_location (survey, location, blocked),
                 0);
  return hv_survey_on_location (survey, location, useful);
}

/* The parallel efficiency if each process were one thread that is useful whenever it is outside MPI. */
static double
find_mpi_efficiency (const HvSurvey *survey)
{
  double outside = 0;

  for (guint p = 0; p < survey->n_processes; p++) {
    HvLocationId master = survey->processes[p].master;

    outside += survey->outcome != NULL ? survey->window - (double) survey->outcome->in_mpi[master] / 1e9
                                       : hv_survey_on_location (survey, master, HV_OUTSIDE_MPI);
  }
  return outside / survey->n_processes / survey->window;
}

static HvSummaryRow *
add_efficiency (HvSurvey *survey, guint depth, const char *key, const char *name, const char *meaning,
                double value)
{
  HvSummaryRow *row = hv_survey_add_figure (survey, key, name, value > 1 ? 1 : value, HV_UNIT_SHARE);

  row->share = row->values[0];
  row->depth = depth;
  row->detail = value < ACCEPTABLE ? meaning : NULL;
  row->tone = value < ACCEPTABLE ? HV_TONE_WAITING : HV_TONE_USEFUL;
  return row;
}

/* FALSE for a run that has no efficiencies. Processes that do not talk are no parallel program. */
static gboolean
measure_useful (const HvSurvey *survey, double *mean, double *most)
{
  *mean = *most = 0;
  if (!survey->measures_time || survey->by_location == NULL || survey->n_threads < 2 ||
      !(survey->window > 0) || (survey->n_processes > 1 && !hv_survey_has_mpi (survey)))
    return FALSE;
  for (HvLocationId id = 0; id < survey->n_locations; id++)
    if (survey->process[id] != HV_NONE) {
      *most = MAX (*most, get_useful (survey, id));
      *mean += get_useful (survey, id) / survey->n_threads;
    }
  return TRUE;
}

static const char *
name_busiest (HvSurvey *survey)
{
  HvLocationId busiest = survey->processes[0].master;

  for (HvLocationId id = 0; id < survey->n_locations; id++)
    if (survey->process[id] != HV_NONE && get_useful (survey, id) > get_useful (survey, busiest))
      busiest = id;
  return hv_survey_name_location (survey, busiest);
}

void
hv_add_efficiencies (HvSurvey *survey)
{
  double most, mean, window = survey->window;

  if (!measure_useful (survey, &mean, &most))
    return;

  double ideal =
      survey->outcome != NULL && survey->outcome->ideal > 0 ? (double) survey->outcome->ideal / 1e9 : NAN;
  hv_survey_begin_card (survey,
                        (HvSummaryCard){"efficiency", "Efficiency",
                                        "POP's metrics; 80% and more is acceptable", HV_CARD_FIGURES});
  add_efficiency (survey, 0, "parallel", "Parallel efficiency", NULL, mean / window);
  HvSummaryRow *balance = add_efficiency (survey, 1, "load_balance", "Load balance", NULL, mean / most);
  if (mean / most < EVEN)
    balance->detail = hv_survey_print (survey, "%s works most", name_busiest (survey));
  add_efficiency (survey, 1, "communication", "Communication", "even the busiest waits", most / window);
  add_efficiency (survey, 2, "serialisation", "Serialisation", "they take turns", most / ideal);
  add_efficiency (survey, 2, "transfer", "Transfer", "MPI itself is slow", ideal / window);
  if (survey->n_processes > 1 && survey->n_threads > survey->n_processes) {
    double mpi = find_mpi_efficiency (survey);

    add_efficiency (survey, 0, "mpi", "MPI parallel efficiency", NULL, mpi);
    add_efficiency (survey, 0, "threads", "Thread parallel efficiency", NULL, mean / window / mpi);
  }
}

void
hv_find_inefficiency (HvSurvey *survey)
{
  double most, mean, window = survey->window;

  if (!measure_useful (survey, &mean, &most) || !hv_survey_is_notable (survey, window - mean, 1 - ACCEPTABLE))
    return;

  gboolean is_uneven = mean / most < most / window;
  HvSurveyTally top =
      hv_survey_find_top (survey, survey->cost, HV_BY_SITE, HV_ANYTHING & ~(HV_USEFUL | HV_DOING (STARTUP)));
  HvFinding finding = {
      "inefficiency",
      is_uneven       ? "Some threads have much less to do than others"
      : top.value > 0 ? "Many small waits add up"
                      : "Threads spend long outside all recorded calls",
      hv_survey_print (survey, "Of %s, the mean thread works for %s and the busiest for %s.",
                       hv_survey_amount (survey, window), hv_survey_amount (survey, mean),
                       hv_survey_amount (survey, most)),
      is_uneven ? "Give the other threads a part of the busiest one's work, or run with fewer."
                : "Synchronise less often, or give each rank and thread a larger part of the problem.",
      .saving = window - mean,
      .link = hv_survey_link (survey, NULL, top.context)};

  if (top.value > 0) {
    finding.function = hv_survey_name (survey, top.context);
    finding.place = hv_survey_place_call (survey, top.context);
    finding.evidence =
        hv_survey_print (survey, "%s The call that loses most is %s, with %s in all.", finding.evidence,
                         hv_survey_name_call (survey, top.context), hv_survey_amount (survey, top.value));
  }
  hv_survey_add_finding (survey, finding);
}
