/* The cards on time in MPI. */
#include "analysis/summary/parts.h"
#include "analysis/summary/waiting.h"

/* What every rank spends in MPI is taken for transfer, and the rest for imbalance. */
static double
estimate_transfer (const HvSurvey *survey)
{
  g_autofree double *of_process = g_new0 (double, survey->n_processes);
  double least = NAN;

  for (HvLocationId id = 0; id < survey->n_locations; id++)
    if (survey->process[id] != HV_NONE)
      of_process[survey->process[id]] += hv_survey_on_location (survey, id, HV_DOING (MPI));
  for (guint p = 0; survey->by_location != NULL && p < survey->n_processes; p++)
    least = fmin (least, of_process[p]);
  return least * survey->n_processes;
}

/* Of the masters, and of other threads that call MPI, without its start and end. */
static double
sum_ranks_time (const HvSurvey *survey)
{
  const HvDoings counted = HV_ANYTHING & ~HV_DOING (STARTUP);
  double sum = 0;

  if (survey->by_location == NULL)
    return hv_survey_sum (survey, counted);
  for (HvLocationId id = 0; id < survey->n_locations; id++)
    if (survey->process[id] != HV_NONE && (survey->processes[survey->process[id]].master == id ||
                                           hv_survey_on_location (survey, id, HV_DOING (MPI)) > 0))
      sum += hv_survey_on_location (survey, id, counted);
  return sum;
}

static void
add_wait_rate (HvSurvey *survey, double mpi)
{
  gboolean is_exact = hv_waiting_is_complete (survey);
  double whole = sum_ranks_time (survey);
  double unexplained = MAX (mpi - hv_waiting_sum_mpi (survey), 0);
  gboolean is_measured = is_exact || unexplained < estimate_transfer (survey);
  double transfer = is_measured ? unexplained : estimate_transfer (survey);

  hv_survey_begin_card (survey,
                        (HvSummaryCard){"mpi", "MPI wait rate",
                                        "Of the ranks' time between MPI's start and end", HV_CARD_FIGURES});
  hv_survey_add_figure (survey, "wait_rate", "Wait rate", mpi / whole, HV_UNIT_SHARE)->quiet = TRUE;
  hv_survey_add_part (survey, "time", "In MPI", mpi, whole, HV_TONE_PLAIN)->quiet = FALSE;

  HvSummaryRow *row =
      hv_survey_add_part (survey, "imbalance", "Imbalance", mpi - transfer, whole, HV_TONE_WAITING);
  row->detail = is_exact      ? "until the other side arrives"
                : is_measured ? "at least: the waits that are known"
                              : "at least: beyond the rank with least";
  row->depth = 1;
  row = hv_survey_add_part (survey, "transfer", "Transfer", transfer, whole, HV_TONE_OVERHEAD);
  row->detail = is_exact ? "once all have arrived" : "at most";
  row->depth = 1;
}

/* One sentence for all patterns that have the same reason. */
static void
remark_on_patterns (HvSurvey *survey, gboolean are_unavailable)
{
  const char *reasons[HV_N_WAITS];

  for (HvWait pattern = 0; pattern < HV_N_WAITS; pattern++) {
    const HvAvailability *availability = &survey->outcome->waits[pattern].availability;

    reasons[pattern] = !availability->applies || hv_wait_get_pattern (pattern)->whole != pattern ? NULL
                       : are_unavailable ? availability->unavailable
                                         : availability->incomplete;
  }
  for (HvWait first = 0; first < HV_N_WAITS; first++) {
    const char *reason = reasons[first];
    g_autoptr (GString) names = g_string_new (NULL);

    for (HvWait pattern = first; reason != NULL && pattern < HV_N_WAITS; pattern++)
      if (g_strcmp0 (reasons[pattern], reason) == 0) {
        g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "",
                                hv_wait_get_pattern (pattern)->title);
        reasons[pattern] = NULL;
      }
    if (reason != NULL)
      hv_survey_remark (survey, hv_survey_print (survey, "%s: %s, because %s.", names->str,
                                                 are_unavailable ? "not available" : "incomplete", reason));
  }
}

static void
add_clocks (HvSurvey *survey)
{
  const HvOutcome *outcome = survey->outcome;
  gint64 n = outcome->n_message_violations + outcome->n_collective_violations;

  hv_survey_begin_card (
      survey,
      (HvSummaryCard){"clocks", "Clocks", "Events that are stamped before their causes", HV_CARD_FIGURES});
  hv_survey_add_figure (survey, "message_violations", "Violations in messages",
                        (double) outcome->n_message_violations, "")
      ->quiet = n == 0 && !outcome->aligned;
  hv_survey_add_figure (survey, "collective_violations", "Violations in collectives",
                        (double) outcome->n_collective_violations, "")
      ->quiet = n == 0 && !outcome->aligned;
  hv_survey_add_figure (survey, "recorded_violations", "In messages, as recorded",
                        (double) outcome->n_recorded_violations, "")
      ->quiet = !outcome->aligned;
  hv_survey_add_figure (survey, "largest_shift", "Largest shift to align them",
                        (double) outcome->largest_shift / 1e9, "s")
      ->quiet = !outcome->aligned;
  if (outcome->aligned)
    hv_survey_remark (
        survey,
        hv_survey_print (
            survey, "The clocks of the processes disagreed by up to %s, and were aligned for this analysis.",
            hv_format_value ((double) outcome->largest_shift, "ns").text));
  if (n > 0)
    hv_survey_remark (survey, hv_survey_print (survey,
                                               "Events are stamped before their causes (%" G_GINT64_FORMAT
                                               "), so waiting times are only as exact as the clocks.",
                                               n));
}

static void
add_wait_states (HvSurvey *survey)
{
  hv_survey_begin_card (
      survey, (HvSummaryCard){"wait_states", "Wait states", "Summed over all threads", HV_CARD_FIGURES});
  for (HvWait pattern = 0; pattern < HV_N_WAITS; pattern++) {
    const HvWaitPattern *described = hv_wait_get_pattern (pattern);
    HvSummaryRow *row =
        hv_survey_add_part (survey, described->name, described->title, hv_waiting_get_total (survey, pattern),
                            survey->total, described->is_completion ? HV_TONE_OVERHEAD : HV_TONE_WAITING);

    for (HvWait part = pattern; hv_wait_get_pattern (part)->whole != part;
         part = hv_wait_get_pattern (part)->whole)
      row->depth++;
    row->unit = "s";
    row->quiet |= row->depth > 1;
    row->link = hv_survey_link (survey, hv_waiting_get_metric (survey, pattern), HV_ROOT);
  }
}

static void
add_calls (HvSurvey *survey)
{
  gboolean by_waiting = hv_waiting_is_complete (survey) && hv_waiting_sum_mpi (survey) > 0;
  gboolean has_visits = hv_survey_find (survey, "visits") != NULL;
  g_autofree double *waited = by_waiting ? hv_waiting_read (survey, HV_N_WAITS) : NULL;
  g_autofree double *visits = hv_survey_read (survey, "visits");
  g_autoptr (GArray) top = hv_survey_tally (survey, by_waiting ? waited : survey->cost, HV_BY_SITE,
                                            HV_DOING (MPI), HV_LIST_LENGTH);
  HvSummaryCard card = {"mpi_calls", "MPI calls",
                        by_waiting ? "Those that wait most, by call site"
                                   : "Those that take longest, by call site",
                        HV_CARD_LIST};
  guint n = 0;

  if (by_waiting)
    card.columns[n++] = (HvSummaryColumn){"waiting", "Waiting", "s"};
  card.columns[n++] = (HvSummaryColumn){"time", "Time", survey->unit};
  if (has_visits)
    card.columns[n] = (HvSummaryColumn){"calls", "Calls", ""};
  hv_survey_begin_card (survey, card);
  for (guint i = 0; i < top->len; i++) {
    const HvSurveyTally *tally = &g_array_index (top, HvSurveyTally, i);
    HvSummaryRow *row = hv_survey_add_tally (survey, tally, by_waiting ? HV_METRIC_WAITING : NULL,
                                             survey->total, HV_TONE_WAITING);

    row->values[n - 1] = hv_survey_sum_like (survey, tally, survey->cost);
    row->values[n] = hv_survey_sum_like (survey, tally, visits);
  }
}

static void
add_transfers (HvSurvey *survey)
{
  const HvOutcome *outcome = survey->outcome;

  hv_survey_begin_card (
      survey,
      (HvSummaryCard){"transfers",
                      "Least efficient transfers",
                      "From when both sides are ready",
                      HV_CARD_LIST,
                      {{"time", "Time", "s"}, {"rate", "Rate", HV_UNIT_RATE}, {"bytes", "Size", "B"}}});
  for (guint i = 0; i < MIN (outcome->n_transfers, HV_LIST_LENGTH); i++) {
    const HvSlowTransfer *transfer = &outcome->transfers[i];
    gint32 sender = survey->locations[transfer->sender].rank,
           receiver = survey->locations[transfer->receiver].rank;
    double seconds = (double) (transfer->range.to - transfer->range.from) / 1e9;
    HvSummaryRow *row = hv_survey_add_item (
        survey, hv_survey_print (survey, "rank %d → %d", sender, receiver), seconds, NAN, HV_TONE_OVERHEAD);

    row->values[1] = (double) transfer->bytes / seconds;
    row->values[2] = (double) transfer->bytes;
    row->detail = hv_survey_name_call (survey, transfer->context);
    row->place = hv_survey_place_call (survey, transfer->context);
    row->link = hv_survey_link_moment (survey, NULL, transfer->context, transfer->range, transfer->receiver,
                                       transfer->context);
    row->link.ranks = hv_survey_print (survey, "%d,%d", sender, receiver);
    row->quiet = FALSE;
  }
}

void
hv_add_mpi_cards (HvSurvey *survey)
{
  double mpi = survey->measures_time ? hv_survey_sum (survey, HV_DOING (MPI)) : 0;

  if (mpi > 0)
    add_wait_rate (survey, mpi);
  add_wait_states (survey);
  if (mpi > 0)
    add_calls (survey);
  if (survey->outcome == NULL) {
    if (survey->summary->judged && mpi > 0 && !hv_waiting_is_known (survey))
      hv_survey_remark (survey, "Wait states, the critical path and the causes of waiting need a trace of "
                                "calls and messages, such as "
                                "Score-P writes with SCOREP_ENABLE_TRACING=true.");
    return;
  }
  add_transfers (survey);
  add_clocks (survey);
  remark_on_patterns (survey, TRUE);
  remark_on_patterns (survey, FALSE);
}
