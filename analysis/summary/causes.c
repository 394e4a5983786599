/* Findings on ranks that wait for each other. Delay costs name the cause. Without them an uneven function is
 * the likely one, and failing that the wait itself is reported. */
#include "analysis/summary/culprits.h"
#include "analysis/summary/parts.h"
#include "analysis/summary/waiting.h"

#include <string.h>

#define LAST_MPI_DELAY HV_DELAY_BROADCAST
#define N_CANDIDATES 64

static const struct {
  const char *how; /* goes on from "Ranks wait" */
  const char *advice;
} patterns[HV_N_WAITS] = {
    [HV_WAIT_LATE_SENDER] =
        {"for late senders",
         "Send earlier, or receive without blocking and compute while the message is under way."},
    [HV_WAIT_WRONG_ORDER] = {"for messages in the wrong order",
                             "Receive the messages in the order in which they are sent, or post all receives "
                             "first and take them with MPI_Waitany."},
    [HV_WAIT_LATE_RECEIVER] = {"for late receivers",
                               "Post the receive earlier with MPI_Irecv, or send with MPI_Isend."},
    [HV_WAIT_BARRIER] = {"at barriers", "Remove the barrier if the results do not depend on it."},
    [HV_WAIT_NXN] = {"in all-to-all operations",
                     "Call the collective less often, or overlap it with work by its non-blocking form."},
    [HV_WAIT_LATE_BROADCAST] =
        {"for the root of a broadcast",
         "Have the root broadcast before its other work, or let each rank work the data out itself."},
    [HV_WAIT_EARLY_REDUCE] = {"as the root of a reduction",
                              "Give the root more of the work, or let it go on with MPI_Ireduce."},
    [HV_WAIT_EARLY_SCAN] = {"for lower ranks in a scan", "Give the lower ranks less work, or use MPI_Iscan."},
};

/* The cost of each of `functions` with a row of processes, as that of their busiest thread. */
static double *
spread_functions (HvSurvey *survey, const GArray *functions)
{
  guint32 n;

  hv_db_get_functions (survey->db, &n);
  g_autofree guint32 *of_function = g_new0 (guint32, n); /* counting from 1 */
  g_autofree guint32 *keys = g_new (guint32, survey->tree->n);
  double *rows = g_new0 (double, (gsize) functions->len * survey->n_processes);

  for (guint i = 0; i < functions->len; i++)
    of_function[g_array_index (functions, HvSurveyTally, i).key] = i + 1;
  for (HvContextId c = 0; c < survey->tree->n; c++)
    keys[c] =
        hv_survey_is_doing (survey, c, HV_DOING (MPI)) ? HV_NONE : of_function[survey->tree->function[c]] - 1;

  g_autofree double *by_location = hv_survey_spread (survey, keys, functions->len);
  for (gsize i = 0; by_location != NULL && i < functions->len; i++)
    for (HvLocationId id = 0; id < survey->n_locations; id++)
      if (survey->process[id] != HV_NONE) {
        double *most = &rows[i * survey->n_processes + survey->process[id]];

        *most = MAX (*most, by_location[i * survey->n_locations + id]);
      }
  return rows;
}

/* Fills in how far each time is above the mean, within `limits` unless that is NULL. Returns the largest. */
static double
find_excess (const HvSurvey *survey, const double *times, const double *limits, double *excess)
{
  double mean = 0, most = 0;

  for (guint p = 0; p < survey->n_processes; p++)
    mean += times[p] / survey->n_processes;
  for (guint p = 0; p < survey->n_processes; p++) {
    excess[p] = CLAMP (times[p] - mean, 0, limits != NULL ? limits[p] : INFINITY);
    most = MAX (most, excess[p]);
  }
  return most;
}

/* For each process, its master's time outside MPI. */
static double *
measure_work (const HvSurvey *survey)
{
  double *work = g_new (double, survey->n_processes);

  for (guint p = 0; p < survey->n_processes; p++)
    work[p] = hv_survey_on_location (survey, survey->processes[p].master, HV_OUTSIDE_MPI);
  return work;
}

/* What evening out a function's times would save. An excess costs nothing on a rank that has less to do in
 * all. */
static double
find_unevenness (const HvSurvey *survey, const double *times, const double *work, double *excess)
{
  g_autofree double *limits = g_new (double, survey->n_processes);

  find_excess (survey, work, NULL, limits);
  return find_excess (survey, times, limits, excess);
}

static HvFinding
describe_function (HvSurvey *survey, const char *kind, const HvSurveyTally *tally, const HvCulprits *culprits,
                   double saving)
{
  HvContextId frame = tally->context;

  return (HvFinding){kind,
                     .function = hv_survey_name (survey, frame),
                     .ranks = culprits->text,
                     .saving = saving,
                     .place = hv_survey_is_doing (survey, frame, HV_DOING (WORK))
                                  ? hv_survey_place (survey, frame)
                                  : hv_survey_place_call (survey, frame),
                     .link = hv_survey_link (survey, NULL, frame)};
}

/* Where samples contradict the times, the finding goes to the function that they show. That function's
 * longest call is better evidence than the longest wait for its rank, which may have another cause. */
static void
add_checked_finding (HvSurvey *survey, HvFinding finding, const HvSurveyTally *tally,
                     const HvCulprits *culprits)
{
  const GArray *earlier = survey->summary->findings;

  if (hv_has_samples_between_calls (survey) && culprits->n > 0) {
    hv_blame_by_samples (survey, &finding, tally->key, culprits->flags);
    for (guint i = 0; i < earlier->len; i++)
      if (g_str_equal (g_array_index (earlier, HvFinding, i).title, finding.title))
        return;
  }

  HvSummaryLink longest =
      hv_culprits_link_longest (survey, culprits, finding.link.context, HV_METRIC_WAITING);
  if (longest.view != NULL)
    finding.moment = longest;
  hv_survey_add_finding (survey, finding);
}

/* Adds a function's delay costs to `caused`, by process, and those that are passed on from rank to rank to
 * `passed_on`. Returns the kind that has most. */
static HvDelay
sum_delays (HvSurvey *survey, const HvSurveyTally *tally, double *caused, double *passed_on)
{
  double most = 0;
  HvDelay main_kind = 0;

  for (HvDelay kind = 0; kind <= LAST_MPI_DELAY; kind++) {
    double cost = 0;

    for (gboolean long_term = FALSE; long_term <= TRUE; long_term++) {
      const char *metric = hv_delay_get_metric_name (kind, long_term);
      g_autofree double *values = hv_survey_read (survey, metric);
      double part = hv_survey_sum_like (survey, tally, values);

      hv_survey_add_by_process (survey, metric, tally->key, caused);
      cost += part;
      *passed_on += long_term ? part : 0;
    }
    main_kind = cost > most ? kind : main_kind;
    most = MAX (most, cost);
  }
  return main_kind;
}

static void
report_delay (HvSurvey *survey, const HvSurveyTally *tally, const double *times, double saving)
{
  g_autofree double *caused = g_new0 (double, survey->n_processes);
  double passed_on = 0;
  HvDelay main_kind = sum_delays (survey, tally, caused, &passed_on);
  g_auto (HvCulprits) culprits = hv_culprits_find (survey, caused, times);
  HvWait pattern = hv_delay_get_pattern (main_kind);
  HvFinding finding = describe_function (survey, "delay", tally, &culprits, saving);
  const char *name = finding.function;
  const char *remedy = "Even out its work within each step, not just over the whole run.";

  if (culprits.n > 0) {
    finding.title = hv_survey_print (survey, "%s on %s makes the other ranks wait", name, culprits.text);
    remedy = hv_survey_print (survey, "Spread this work over more ranks, or give %s less of the rest.",
                              culprits.text);
  } else if (passed_on > tally->value / 2 && main_kind <= HV_DELAY_LATE_RECEIVER) {
    finding.kind = "serialisation";
    finding.title = hv_survey_print (survey, "The ranks take turns in %s", name);
    remedy = "Break the chain: pass data on before computing, or in smaller pieces, so that all ranks work "
             "at once.";
  } else {
    finding.title = hv_survey_print (survey, "%s delays now one rank, now another", name);
  }
  finding.evidence = hv_survey_print (
      survey, "%s That makes ranks wait %s in all, mostly %s%s.",
      hv_culprits_compare (survey, name, times, &culprits), hv_survey_amount (survey, tally->value),
      patterns[pattern].how,
      passed_on > tally->value / 20 ? hv_survey_print (survey, "; %s of it is passed on from rank to rank",
                                                       hv_survey_amount (survey, passed_on))
                                    : "");
  finding.advice = hv_survey_print (survey, "%s %s", remedy, patterns[pattern].advice);
  finding.link = hv_survey_link (
      survey, survey->outcome != NULL ? HV_METRIC_DELAY : hv_delay_get_metric_name (main_kind, FALSE),
      tally->context);
  finding.moment = hv_waiting_link_worst (survey, pattern, HV_ROOT, culprits.n > 0 ? culprits.flags : NULL,
                                          tally->context);
  add_checked_finding (survey, finding, tally, &culprits);
}

/* Returns the waiting that is accounted for, by these findings or by slow MPI calls. */
static double
find_delays (HvSurvey *survey, const double *delays)
{
  g_autoptr (GArray) top = hv_survey_tally (survey, delays, HV_BY_FUNCTION, HV_OUTSIDE_MPI, HV_LIST_LENGTH);
  g_autofree double *times = spread_functions (survey, top);
  g_autofree double *work = measure_work (survey);
  g_autofree double *excess = g_new (double, survey->n_processes);
  double explained = 0;

  for (HvContextId c = 0; c < survey->tree->n; c++)
    explained += hv_survey_is_doing (survey, c, HV_OUTSIDE_MPI) ? 0 : delays[c];
  for (guint i = 0; i < top->len; i++) {
    const HvSurveyTally *tally = &g_array_index (top, HvSurveyTally, i);
    const double *row = &times[(gsize) i * survey->n_processes];
    double saving = tally->value / survey->n_processes;

    /* Slow transfers hide part of a delay, which would show once they are mended. */
    if (hv_survey_is_doing (survey, tally->context, HV_USEFUL))
      saving = fmax (saving, find_unevenness (survey, row, work, excess));

    if (hv_survey_is_notable (survey, saving, HV_NOTABLE_WASTE)) {
      report_delay (survey, tally, row, saving);
      explained += tally->value;
    }
  }
  return explained;
}

/* `times` are the function's; or with `of_all`, those of all work, in which it differs most. Returns what
 * evening them out would save, if that is notable. */
static double
report_imbalance (HvSurvey *survey, const HvSurveyTally *tally, gboolean of_all, const double *times,
                  const double *work)
{
  g_autofree double *excess = g_new (double, survey->n_processes);
  double saving = find_unevenness (survey, times, work, excess);

  if (!hv_survey_is_notable (survey, saving, HV_NOTABLE_WASTE))
    return 0;

  g_auto (HvCulprits) culprits = hv_culprits_find (survey, excess, times);
  HvFinding finding = describe_function (survey, "imbalance", tally, &culprits, saving);
  const char *name = of_all ? "Work outside MPI" : finding.function;
  finding.title = culprits.n > 0 ? hv_survey_print (survey, "%s takes longer on %s", name, culprits.text)
                                 : hv_survey_print (survey, "%s is spread unevenly over the ranks", name);
  finding.evidence = hv_survey_print (survey, "%s The slowest rank sets the pace.",
                                      hv_culprits_compare (survey, name, times, &culprits));
  if (of_all)
    finding.evidence =
        hv_survey_print (survey, "%s The ranks differ most in %s.", finding.evidence, finding.function);
  finding.advice =
      "Divide this work more evenly. If it is even, look for a slow node, or for ranks that share a core.";
  add_checked_finding (survey, finding, tally, &culprits);
  return saving;
}

/* Returns the waiting that these findings account for. */
static double
find_imbalances (HvSurvey *survey)
{
  g_autoptr (GArray) top = hv_survey_tally (survey, survey->cost, HV_BY_FUNCTION, HV_USEFUL, N_CANDIDATES);
  g_autofree double *times = spread_functions (survey, top);
  g_autofree double *work = measure_work (survey);
  g_autofree double *excess = g_new (double, survey->n_processes);
  const HvSurveyTally *least_even = NULL;
  double saved = 0, widest = 0;

  for (guint i = 0; i < top->len; i++) {
    const HvSurveyTally *tally = &g_array_index (top, HvSurveyTally, i);
    const double *row = &times[(gsize) i * survey->n_processes];
    double most = find_unevenness (survey, row, work, excess);

    saved += report_imbalance (survey, tally, FALSE, row, work);
    if (most > widest) {
      widest = most;
      least_even = tally;
    }
  }
  if (saved == 0 && least_even != NULL)
    saved = report_imbalance (survey, least_even, TRUE, work, work);
  return saved * survey->n_processes;
}

/* `open` is the share of the pattern's time that no other finding accounts for. */
static void
report_pattern (HvSurvey *survey, HvWait pattern, double open)
{
  double waited = hv_waiting_get_total (survey, pattern);
  double saving = open * waited / survey->n_processes;

  if (patterns[pattern].how == NULL || !hv_survey_is_notable (survey, saving, HV_NOTABLE_WASTE))
    return;

  g_autofree double *values = hv_waiting_read (survey, pattern);
  HvSurveyTally top = hv_survey_find_top (survey, values, HV_BY_SITE, HV_ANYTHING);
  const char *call = hv_survey_name_call (survey, top.context);
  hv_survey_add_finding (
      survey,
      (HvFinding){hv_wait_get_pattern (pattern)->name,
                  hv_survey_print (survey, "%s waits %s", call, patterns[pattern].how),
                  hv_survey_print (survey, "The ranks together wait %s %s, %s of it in this call.%s",
                                   hv_survey_amount (survey, waited), patterns[pattern].how,
                                   hv_format_percent (top.value / waited).text,
                                   pattern == HV_WAIT_WRONG_ORDER
                                       ? " Meanwhile a message that was sent earlier is not yet received."
                                       : ""),
                  patterns[pattern].advice, hv_survey_name (survey, top.context),
                  .place = hv_survey_place_call (survey, top.context), .saving = saving,
                  .link = hv_survey_link (survey, hv_waiting_get_metric (survey, pattern), top.context),
                  .moment = hv_waiting_link_worst (survey, pattern, top.context, NULL, HV_ROOT)});
}

/* MPI_Waitall needs all its messages, so no order would help it. */
static gboolean
receives_in_wrong_order (HvSurvey *survey)
{
  if (!(hv_waiting_get_total (survey, HV_WAIT_WRONG_ORDER) >
        hv_waiting_get_total (survey, HV_WAIT_LATE_SENDER) / 2))
    return FALSE;

  g_autofree double *values = hv_waiting_read (survey, HV_WAIT_WRONG_ORDER);
  HvSurveyTally top = hv_survey_find_top (survey, values, HV_BY_SITE, HV_ANYTHING);
  return strcasestr (hv_survey_name (survey, top.context), "waitall") == NULL;
}

void
hv_find_waiting (HvSurvey *survey)
{
  if (hv_has_samples_between_calls (survey))
    hv_survey_remark (survey,
                      "Between its recorded calls this run is sampled, so the times of other functions "
                      "are rough. The metric samples shows where they ran.");
  if (survey->n_processes < 2 || survey->by_location == NULL || !hv_survey_has_mpi (survey))
    return;

  g_autofree double *delays = hv_waiting_read_delays (survey, 0, LAST_MPI_DELAY);
  gboolean has_delays = hv_survey_find_top (survey, delays, HV_BY_FUNCTION, HV_ANYTHING).value > 0;
  double waited = hv_waiting_sum_mpi (survey);
  gboolean is_misordered = receives_in_wrong_order (survey);

  if (is_misordered)
    report_pattern (survey, HV_WAIT_WRONG_ORDER, 1);

  guint n_before = survey->summary->findings->len;
  double explained = has_delays ? find_delays (survey, delays) : 0;
  if (survey->summary->findings->len == n_before)
    explained += find_imbalances (survey);
  for (HvWait pattern = 0; explained < waited / 3 && pattern < HV_N_WAITS; pattern++)
    if (hv_waiting_is_in_mpi (pattern) && !(pattern == HV_WAIT_LATE_SENDER && is_misordered))
      report_pattern (survey, pattern, 1 - explained / waited);
}
