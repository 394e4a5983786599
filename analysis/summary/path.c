/* The cards on what sets the length of a run: the causes of waiting, and the critical path. */
#include "analysis/summary/parts.h"
#include "analysis/summary/waiting.h"

static void
add_causes (HvSurvey *survey)
{
  g_autofree double *costs = hv_waiting_read_delays (survey, 0, HV_N_DELAYS - 1);
  g_autoptr (GArray) top = hv_survey_tally (survey, costs, HV_BY_FUNCTION, HV_ANYTHING, HV_LIST_LENGTH);
  double all = 0;

  if (top->len == 0)
    return;
  hv_survey_begin_card (survey, (HvSummaryCard){"delay_costs", "Delay costs", NULL, HV_CARD_FIGURES});
  for (guint i = 0; i < 2 * HV_N_DELAYS; i++) {
    const char *name = hv_delay_get_metric_name (i / 2, i % 2);

    hv_survey_add_figure (survey, name, name, hv_waiting_get_delay (survey, i / 2, i % 2), "s")->quiet = TRUE;
    all += hv_survey_get_total (survey, name);
  }
  hv_survey_begin_card (survey, (HvSummaryCard){"causes",
                                                "Causes of waiting",
                                                "Functions by how long they make others wait",
                                                HV_CARD_LIST,
                                                {{"delay_cost", "Delay cost", "s"}}});
  for (guint i = 0; i < top->len; i++)
    hv_survey_add_tally (survey, &g_array_index (top, HvSurveyTally, i), HV_METRIC_DELAY, all,
                         HV_TONE_WAITING);
}

static void
add_path_hotspots (HvSurvey *survey)
{
  g_autofree double *on_path = hv_survey_read (survey, HV_METRIC_CRITICAL_PATH);
  g_autofree double *imbalance = hv_survey_read (survey, HV_METRIC_PATH_IMBALANCE);
  g_autoptr (GArray) top = hv_survey_tally (survey, on_path, HV_BY_FUNCTION, HV_ANYTHING, HV_LIST_LENGTH);
  HvSummaryCard card = {"critical_path_hotspots",
                        "On the critical path",
                        "Only these functions can shorten the run",
                        HV_CARD_LIST,
                        {{"time", "Time", "s"}}};

  if (top->len == 0)
    return;
  if (hv_survey_find (survey, HV_METRIC_PATH_IMBALANCE) != NULL)
    card.columns[1] = (HvSummaryColumn){"imbalance", "Imbalance", "s"};
  hv_survey_begin_card (survey, card);
  for (guint i = 0; i < top->len; i++) {
    const HvSurveyTally *tally = &g_array_index (top, HvSurveyTally, i);
    HvSummaryRow *row =
        hv_survey_add_tally (survey, tally, HV_METRIC_CRITICAL_PATH,
                             hv_survey_get_total (survey, HV_METRIC_CRITICAL_PATH), HV_TONE_PLAIN);

    row->values[1] = hv_survey_sum_like (survey, tally, imbalance);
  }
}

static void
add_segments (HvSurvey *survey)
{
  const HvOutcome *outcome = survey->outcome;

  hv_survey_begin_card (survey, (HvSummaryCard){"critical_path_segments",
                                                "Longest segments of the critical path",
                                                "From one MPI call to the next",
                                                HV_CARD_LIST,
                                                {{"time", "Time", "s"}, {"count", "Count", ""}}});
  for (guint i = 0; i < MIN (outcome->n_segments, HV_LIST_LENGTH); i++) {
    const HvPathSegment *segment = &outcome->segments[i];
    const char *name = hv_survey_print (
        survey, "%s → %s", segment->from != HV_ROOT ? hv_survey_name (survey, segment->from) : "start",
        segment->to != HV_ROOT ? hv_survey_name (survey, segment->to) : "end");
    HvSummaryRow *row = hv_survey_add_item (survey, name, (double) segment->time / 1e9,
                                            (double) outcome->path_length / 1e9, HV_TONE_PLAIN);

    row->values[1] = (double) segment->count;
    row->detail = hv_survey_print (survey, "%son %s", segment->count > 1 ? "longest " : "",
                                   hv_survey_name_location (survey, segment->location));
    row->place = hv_survey_place_call (survey, segment->to);
    row->link = hv_survey_link_moment (survey, HV_METRIC_CRITICAL_PATH, segment->to, segment->longest,
                                       segment->location, HV_ROOT);
  }
}

void
hv_add_path_cards (HvSurvey *survey)
{
  add_causes (survey);
  add_path_hotspots (survey);
  if (survey->outcome == NULL)
    return;

  const HvAvailability *availability = &survey->outcome->path_availability;
  const char *reason =
      availability->unavailable != NULL ? availability->unavailable : availability->incomplete;
  if (availability->unavailable == NULL && survey->n_threads > 1)
    add_segments (survey);
  if (availability->applies && reason != NULL)
    hv_survey_remark (
        survey, hv_survey_print (survey, "Critical path and causes of waiting: %s, because %s.",
                                 availability->unavailable != NULL ? "not available" : "incomplete", reason));
}
