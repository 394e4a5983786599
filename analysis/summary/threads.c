/* The threads within a process: serial time, barriers and locks. */
#include "analysis/summary/parts.h"
#include "analysis/summary/waiting.h"

static gboolean
has_teams (const HvSurvey *survey)
{
  return survey->measures_time && survey->by_location != NULL && survey->n_threads > survey->n_processes;
}

static gboolean
shows_parallel_regions (const HvSurvey *survey)
{
  for (guint p = 0; p < survey->n_processes; p++)
    if (hv_survey_in_parallel (survey, survey->processes[p].master) > 0)
      return TRUE;
  return FALSE;
}

/* From fork to join, summed over processes. A master may enter a region long after its workers. */
static double
sum_traced_regions (const HvSurvey *survey)
{
  double sum = 0;

  for (guint i = 0; survey->outcome != NULL && i < survey->outcome->n_regions; i++) {
    const HvBarrierRegion *region = &survey->outcome->regions[i];

    if (region->parallel != HV_ROOT &&
        !survey->activities.in_parallel[survey->tree->parent[region->parallel]])
      sum += (double) region->elapsed / 1e9;
  }
  return sum;
}

/* Of the average process. Where call paths do not show the regions, it is the time of the busiest worker. */
static double
find_parallel_time (const HvSurvey *survey)
{
  g_autofree double *times = g_new0 (double, survey->n_processes);
  gboolean is_shown = shows_parallel_regions (survey);
  double mean = 0;

  for (HvLocationId id = 0; id < survey->n_locations; id++) {
    guint32 p = survey->process[id];

    if (p != HV_NONE && is_shown && (id == survey->processes[p].master || survey->outcome != NULL))
      times[p] = fmax (times[p], hv_survey_in_parallel (survey, id));
    else if (p != HV_NONE && !is_shown && id != survey->processes[p].master)
      times[p] =
          fmax (times[p],
                hv_survey_on_location (survey, id, HV_ANYTHING & ~(HV_DOING (NOTHING) | HV_DOING (SLEEP))));
  }
  for (guint p = 0; p < survey->n_processes; p++)
    mean += times[p] / survey->n_processes;
  return fmax (mean, sum_traced_regions (survey) / survey->n_processes);
}

static void
add_serial_time (HvSurvey *survey)
{
  double parallel = find_parallel_time (survey);
  double whole = fmax (hv_survey_on_masters (survey, HV_ANYTHING), parallel);

  hv_survey_begin_card (survey, (HvSummaryCard){"threading", "Serial and parallel time",
                                                survey->n_processes > 1 ? "Of the average rank" : NULL,
                                                HV_CARD_PARTS});
  HvSummaryRow *row = hv_survey_add_part (survey, "parallel", "Parallel", parallel, whole, HV_TONE_USEFUL);
  row->detail = shows_parallel_regions (survey) ? "in parallel regions" : "of the busiest worker";
  row->quiet = FALSE;
  row = hv_survey_add_part (survey, "serial", "Serial", whole - parallel, whole, HV_TONE_WAITING);
  row->detail = "one thread runs";
  row->quiet = FALSE;
}

static void
add_traced_regions (HvSurvey *survey)
{
  const HvOutcome *outcome = survey->outcome;

  hv_survey_begin_card (
      survey, (HvSummaryCard){"openmp_regions",
                              "OpenMP regions",
                              "From barrier to barrier, summed over their threads",
                              HV_CARD_LIST,
                              {{"time", "Time", "s"}, {"waiting", "Waiting", "s"}, {"count", "Count", ""}}});
  for (guint i = 0; i < MIN (outcome->n_regions, HV_LIST_LENGTH); i++) {
    const HvBarrierRegion *region = &outcome->regions[i];
    HvContextId construct = survey->activities.caller[region->barrier];
    HvSummaryRow *row = hv_survey_add_item (
        survey, hv_survey_name (survey, construct != HV_ROOT ? construct : region->barrier),
        (double) region->thread_time / 1e9, survey->total, HV_TONE_PLAIN);

    row->values[1] = (double) region->waited / 1e9;
    row->values[2] = (double) region->count;
    row->detail = "to the barrier";
    row->place = hv_survey_place_call (survey, region->barrier);
    row->link = hv_survey_link (survey, hv_waiting_get_metric (survey, HV_WAIT_OMP_BARRIER), region->barrier);
  }
}

/* For each context; the whole time in barriers where waiting is not told apart. */
static double *
read_barrier_waits (HvSurvey *survey)
{
  if (hv_waiting_get_total (survey, HV_WAIT_OMP_BARRIER) > 0)
    return hv_waiting_read (survey, HV_WAIT_OMP_BARRIER);
  return g_memdup2 (survey->cost, survey->tree->n * sizeof (double));
}

static void
add_barriers (HvSurvey *survey)
{
  g_autofree double *waits = read_barrier_waits (survey);
  g_autoptr (GArray) top = hv_survey_tally (survey, waits, HV_BY_SITE, HV_DOING (BARRIER), HV_LIST_LENGTH);

  hv_survey_begin_card (survey, (HvSummaryCard){"thread_barriers",
                                                "Thread barriers",
                                                "Those that wait most",
                                                HV_CARD_LIST,
                                                {{"waiting", "Waiting", survey->unit}}});
  for (guint i = 0; i < top->len; i++)
    hv_survey_add_tally (survey, &g_array_index (top, HvSurveyTally, i), NULL, survey->total,
                         HV_TONE_WAITING);
}

void
hv_add_thread_cards (HvSurvey *survey)
{
  if (!has_teams (survey))
    return;
  add_serial_time (survey);
  if (survey->outcome != NULL && survey->outcome->n_regions > 0)
    add_traced_regions (survey);
  else
    add_barriers (survey);
}

/* The function under `top` with most of `values`. */
static HvSurveyTally
find_top_within (const HvSurvey *survey, const double *values, HvContextId top)
{
  g_autofree double *within = g_new0 (double, survey->tree->n);

  for (HvContextId c = top; c < survey->tree->end[top]; c++)
    within[c] = survey->activities.in_parallel[c] || top != HV_ROOT ? values[c] : 0;
  return hv_survey_find_top (survey, within, HV_BY_FUNCTION, HV_USEFUL);
}

/* A sentence on who is late, in the process whose threads differ most. */
static const char *
compare_threads (HvSurvey *survey, const HvSurveyTally *barrier)
{
  g_autofree guint32 *keys = g_new (guint32, survey->tree->n);
  g_autofree double *most = g_new0 (double, survey->n_processes);
  HvLocationId last = HV_NONE;
  double widest = 0;

  for (HvContextId c = 0; c < survey->tree->n; c++)
    keys[c] = survey->activities.site[c] == barrier->key ? 0 : HV_NONE;

  g_autofree double *times = hv_survey_spread (survey, keys, 1);
  for (HvLocationId id = 0; id < survey->n_locations; id++)
    if (survey->process[id] != HV_NONE)
      most[survey->process[id]] = MAX (most[survey->process[id]], times[id]);
  for (HvLocationId id = 0; id < survey->n_locations; id++)
    if (survey->process[id] != HV_NONE && most[survey->process[id]] - times[id] > widest) {
      widest = most[survey->process[id]] - times[id];
      last = id;
    }
  if (last == HV_NONE || widest < most[survey->process[last]] / 2)
    return " All threads wait about as long, so the late one changes from time to time.";
  return hv_survey_print (survey, " The late one is %s, which spends %s there while another spends %s.",
                          hv_survey_name_location (survey, last), hv_survey_amount (survey, times[last]),
                          hv_survey_amount (survey, most[survey->process[last]]));
}

static void
report_barrier (HvSurvey *survey, const HvSurveyTally *barrier, double waited)
{
  HvContextId construct = survey->activities.caller[barrier->context];
  g_autofree double *delays = hv_waiting_read_delays (survey, HV_DELAY_OMP_BARRIER, HV_DELAY_OMP_BARRIER);
  HvSurveyTally cause = find_top_within (survey, delays, construct);
  gboolean is_proven = cause.value > 0;

  if (!is_proven)
    cause = find_top_within (survey, survey->cost, construct);

  HvContextId frame = cause.value > 0 ? cause.context : construct != HV_ROOT ? construct : barrier->context;
  const char *name = hv_survey_name (survey, frame);
  const char *others = waited > barrier->value
                           ? hv_survey_print (survey, ", and %s at other barriers",
                                              hv_survey_amount (survey, waited - barrier->value))
                           : "";
  hv_survey_add_finding (
      survey,
      (HvFinding){
          "thread_imbalance",
          is_proven ? hv_survey_print (survey, "%s is spread unevenly over the threads", name)
                    : hv_survey_print (survey, "Threads wait at the barrier after %s", name),
          hv_survey_print (
              survey, "Threads wait %s in all at %s%s.%s", hv_survey_amount (survey, barrier->value),
              hv_survey_name (survey, barrier->context), others, compare_threads (survey, barrier)),
          "Use schedule(dynamic) or schedule(guided), or smaller pieces of work. Add nowait if what "
          "follows does not depend on it.",
          name, .place = hv_survey_place (survey, frame), .saving = waited / survey->n_threads,
          .link =
              hv_survey_link (survey, hv_waiting_get_metric (survey, HV_WAIT_OMP_BARRIER), barrier->context),
          .moment = hv_waiting_link_worst (survey, HV_WAIT_OMP_BARRIER, barrier->context, NULL, frame)});
}

/* Each barrier that is notable alone, or else all of them together. */
static void
find_barrier_waits (HvSurvey *survey)
{
  g_autofree double *waits = read_barrier_waits (survey);
  g_autoptr (GArray) top = hv_survey_tally (survey, waits, HV_BY_SITE, HV_DOING (BARRIER), G_MAXUINT);
  double all = 0;
  guint n = 0;

  for (guint i = 0; i < top->len; i++) {
    const HvSurveyTally *barrier = &g_array_index (top, HvSurveyTally, i);

    all += barrier->value;
    if (n < HV_LIST_LENGTH &&
        hv_survey_is_notable (survey, barrier->value / survey->n_threads, HV_NOTABLE_WASTE)) {
      report_barrier (survey, barrier, barrier->value);
      n++;
    }
  }
  if (n == 0 && hv_survey_is_notable (survey, all / survey->n_threads, 2 * HV_NOTABLE_WASTE))
    report_barrier (survey, &g_array_index (top, HvSurveyTally, 0), all);
}

static void
find_serial_work (HvSurvey *survey)
{
  g_autofree double *serial = g_new0 (double, survey->tree->n);
  double team = (double) survey->n_threads / survey->n_processes, work = 0;

  for (HvContextId c = 0; c < survey->tree->n; c++)
    if (!survey->activities.in_parallel[c] && hv_survey_is_doing (survey, c, HV_COMPUTING)) {
      serial[c] = survey->cost[c];
      work += serial[c] / survey->n_processes;
    }
  /* Other threads than OpenMP's work outside its regions too. */
  work = fmin (work, hv_survey_on_masters (survey, HV_ANYTHING) - find_parallel_time (survey));
  if (!hv_survey_is_notable (survey, work * (1 - 1 / team), HV_NOTABLE_WASTE))
    return;

  HvFinding finding = {"serial",
                       "Threads idle while one of them works",
                       hv_survey_print (survey, "For %s a process computes on one of its %.0f threads.",
                                        hv_survey_amount (survey, work), team),
                       "Parallelise this work too, or run more ranks with fewer threads each.",
                       .saving = work * (1 - 1 / team),
                       .link = hv_survey_link (survey, "omp_idle_threads", HV_ROOT)};
  /* Delay costs leave out what a late master does after the fork. */
  g_autofree double *delays = hv_waiting_read_delays (survey, HV_DELAY_OMP_IDLE, HV_DELAY_OMP_IDLE);
  HvSurveyTally top = hv_survey_find_top (survey, delays, HV_BY_FUNCTION, HV_COMPUTING);
  if (top.value > 0)
    top.value = hv_survey_sum_like (survey, &top, serial);
  else
    top = hv_survey_find_top (survey, serial, HV_BY_FUNCTION, HV_COMPUTING);
  if (shows_parallel_regions (survey) && top.value > 0) {
    finding.function = hv_survey_name (survey, top.context);
    finding.place = hv_survey_place (survey, top.context);
    finding.link.context = top.context;
    finding.title = hv_survey_print (survey, "%s runs on one thread while the others idle", finding.function);
    finding.evidence =
        hv_survey_print (survey, "%s %s takes %s of that.", finding.evidence, finding.function,
                         hv_survey_amount (survey, fmin (top.value / survey->n_processes, work)));
  }
  hv_survey_add_finding (survey, finding);
}

void
hv_find_thread_faults (HvSurvey *survey)
{
  if (!has_teams (survey))
    return;
  find_barrier_waits (survey);
  if (survey->activities.has_openmp)
    find_serial_work (survey);
}
