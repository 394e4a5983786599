/* Findings on libraries that take much of the time: MPI itself, I/O, locks, and the measurement. */
#include "analysis/score/proposal.h"
#include "analysis/summary/parts.h"
#include "analysis/summary/waiting.h"
#include "db/statistics/messages.h"

/* A short run is mostly start-up, and nobody minds. */
#define LONG_STARTUP 5.0
/* The usual cost of recording one visit. */
#define VISIT_OVERHEAD 100e-9
/* A call that is quicker than this is mostly latency; a network moves a small message well within the other.
 */
#define QUICK_CALL 50e-6
#define SLOW_CALL 500e-6
#define SMALL_MESSAGE 65536

typedef struct {
  HvDoings doings;
  double threshold;
  const char *kind;
  const char *what; /* starts a sentence */
  const char *advice;
} Library;

static const Library libraries[] = {
    {HV_DOING (IO), HV_NOTABLE_COST, "io", "File I/O",
     "Read and write less often and in larger pieces, with collective MPI-IO, or in the background."},
    {HV_DOING (MEMORY), HV_NOTABLE_COST, "allocation", "Allocating memory",
     "Allocate once outside the loop and reuse the memory, or keep a pool for each thread."},
    {HV_DOING (LOCK), HV_NOTABLE_WASTE, "contention", "Waiting for locks",
     "Hold the lock for less, give each thread its own data and merge at the end, or use a reduction."},
    {HV_DOING (RUNTIME), HV_NOTABLE_COST, "thread_runtime", "The threads' runtime",
     "Threads are started there, spin for lack of work, or get too little at a time. Use fewer threads, or "
     "fewer and larger "
     "regions, chunks or tasks."},
    {HV_DOING (GPU_API), HV_NOTABLE_COST, "gpu_api", "Calling the GPU's runtime",
     "Set the device up and allocate once, copy asynchronously, and launch fewer and larger kernels."},
    {HV_DOING (MEASUREMENT), HV_NOTABLE_WASTE, "measurement", "The measurement itself",
     "Its pauses distort all other figures. Give it larger buffers, or record less."},
};

static const Library startup = {
    HV_DOING (STARTUP), HV_NOTABLE_COST, "mpi_startup", "Starting and ending MPI",
    "Do more work in one job. If the time is in MPI_Finalize, some ranks end long before the others."};

/* Where the threads that pay it run side by side, the mean thread's time is what could go. */
static double
find_saving (const HvSurvey *survey, HvDoings doings)
{
  return fmax (hv_survey_on_masters (survey, doings), hv_survey_sum (survey, doings) / survey->n_threads);
}

/* ", in 320 calls of 5 ms each", where the run counts them. */
static const char *
describe_calls (HvSurvey *survey, double n_calls, double cost)
{
  if (n_calls < 2)
    return "";
  return hv_survey_print (survey, ", in %s calls of %s each", hv_format_value (n_calls, "").text,
                          hv_survey_amount (survey, cost / n_calls));
}

static double
count_calls (HvSurvey *survey, const HvSurveyTally *tally)
{
  g_autofree double *visits = hv_survey_read (survey, "visits");

  return hv_survey_sum_like (survey, tally, visits);
}

static HvFinding
describe_library (HvSurvey *survey, const Library *library, const HvSurveyTally *top, double cost,
                  double saving)
{
  const char *call = hv_survey_name_call (survey, top->context);

  return (HvFinding){
      library->kind,
      hv_survey_print (survey, "%s takes long, %s in %s", library->what,
                       top->value > cost / 2 ? "mostly" : "above all", hv_survey_name (survey, top->context)),
      hv_survey_print (survey, "%s takes %s in all, %s of the threads' time. %s has %s of that%s.",
                       library->what, hv_survey_amount (survey, cost),
                       hv_format_percent (cost / survey->total).text, call,
                       hv_survey_amount (survey, top->value),
                       describe_calls (survey, count_calls (survey, top), top->value)),
      library->advice,
      hv_survey_name (survey, top->context),
      .place = hv_survey_place_call (survey, top->context),
      .saving = saving,
      .link = hv_survey_link (survey, NULL, top->context)};
}

static void
find_library (HvSurvey *survey, const Library *library)
{
  double saving = find_saving (survey, library->doings);
  HvSurveyTally top = hv_survey_find_top (survey, survey->cost, HV_BY_SITE, library->doings);

  if (top.value == 0 || !hv_survey_is_notable (survey, saving, library->threshold))
    return;

  double cost = hv_survey_sum (survey, library->doings);
  HvFinding finding = describe_library (survey, library, &top, cost, saving);
  if (saving > 1.5 * cost / survey->n_threads)
    finding.evidence = hv_survey_print (survey, "%s A process's first thread spends %s there.",
                                        finding.evidence, hv_survey_amount (survey, saving));
  hv_survey_add_finding (survey, finding);
}

/* NaN when the run does not say. */
static double
find_mean_message_size (HvSurvey *survey)
{
  g_autoptr (GArray) classes = NULL;
  HvFlow all = {0};

  if (survey->trace.n_messages > 0 && survey->error == NULL)
    classes = hv_summarise_messages (survey->db, &(HvMessageFilter){{0}}, HV_BY_SIZE, survey->cancellable,
                                     &survey->error);
  for (guint i = 0; classes != NULL && i < classes->len; i++)
    hv_flow_add (&all, &g_array_index (classes, HvMessageClass, i).flow);
  return hv_flow_get (&all, HV_FLOW_MEAN_SIZE);
}

static const char *
advise_on_transfer (HvSurvey *survey, double per_call)
{
  if (per_call < QUICK_CALL)
    return "The calls are many and short, so latency is the cost. Put small messages together, and call "
           "collectives less often.";

  double size = find_mean_message_size (survey);
  if (per_call > SLOW_CALL && size < SMALL_MESSAGE)
    return hv_survey_print (survey,
                            "Messages have %s on average, which no network takes this long for. Check that "
                            "each rank has a core of its own, "
                            "and that MPI uses the fast interconnect.",
                            hv_format_value (size, "B").text);
  return "Send less data, overlap the transfers with computation, and place ranks that talk much on one "
         "node.";
}

/* Time in MPI when nobody is late, and the waiting that it causes further on. */
static void
find_transfer (HvSurvey *survey)
{
  static const Library library = {HV_DOING (MPI), HV_NOTABLE_COST, "transfer", "Communication itself"};
  g_autofree double *transfer = hv_waiting_read (survey, HV_N_WAITS);
  double cost = hv_survey_sum (survey, HV_DOING (MPI)) - hv_waiting_sum_mpi (survey);
  double saving = cost / survey->n_processes;

  for (HvContextId c = 0; c < survey->tree->n; c++)
    transfer[c] = survey->cost[c] - transfer[c];
  if (survey->outcome != NULL && survey->outcome->ideal > 0)
    saving = survey->window - (double) survey->outcome->ideal / 1e9;

  HvSurveyTally top = hv_survey_find_top (survey, transfer, HV_BY_SITE, HV_DOING (MPI));
  if (top.value == 0 || !hv_survey_is_notable (survey, saving, library.threshold))
    return;

  HvFinding finding = describe_library (survey, &library, &top, cost, saving);
  finding.advice = advise_on_transfer (survey, top.value / count_calls (survey, &top));
  if (survey->outcome != NULL && survey->outcome->ideal > 0)
    finding.evidence = hv_survey_print (survey, "%s With instant transfers, %s would shrink to %s.",
                                        finding.evidence, hv_survey_amount (survey, survey->window),
                                        hv_survey_amount (survey, survey->window - saving));
  hv_survey_add_finding (survey, finding);
}

/* What even the rank with least spends in MPI, which no better balance would remove. */
static void
find_mpi_time (HvSurvey *survey)
{
  static const Library library = {HV_DOING (MPI), HV_NOTABLE_COST, "mpi", "MPI",
                                  "Communicate less often, or overlap it with computation."};
  HvSurveyTally top = hv_survey_find_top (survey, survey->cost, HV_BY_SITE, library.doings);
  double least = NAN;

  for (guint p = 0; p < survey->n_processes; p++)
    least = fmin (least, hv_survey_on_location (survey, survey->processes[p].master, library.doings));
  if (top.value == 0 || !hv_survey_is_notable (survey, least, library.threshold))
    return;

  HvFinding finding =
      describe_library (survey, &library, &top, hv_survey_sum (survey, library.doings), least);
  finding.evidence = hv_survey_print (
      survey,
      "%s No rank spends less than %s in MPI. That is transfer, or waiting that moves from rank to rank; %s.",
      finding.evidence, hv_survey_amount (survey, least),
      survey->outcome != NULL ? "this trace cannot tell which"
                              : "a trace of calls and messages would tell which");
  hv_survey_add_finding (survey, finding);
}

static void
find_short_regions (HvSurvey *survey)
{
  /* All visits together bound the estimate, and most runs end here. */
  if (!hv_score_applies (survey->db) || survey->error != NULL || !g_str_equal (survey->unit, "s") ||
      !hv_survey_is_notable (survey,
                             hv_survey_get_total (survey, "visits") * VISIT_OVERHEAD / survey->n_threads,
                             HV_NOTABLE_WASTE))
    return;

  g_autoptr (HvScore) score = hv_score_new (survey->db, NULL, 0, survey->cancellable, &survey->error);
  const HvScoreRegion *top = NULL;
  double visits = 0, overhead = 0;

  for (guint i = 0; score != NULL && i < score->regions->len; i++) {
    const HvScoreRegion *region = &g_array_index (score->regions, HvScoreRegion, i);

    if (!hv_score_proposes (score, region, HV_SCORE_DEFAULT_LIMITS))
      continue;
    top = top == NULL ? region : top;
    visits += region->cost.visits;
    overhead += MIN (region->cost.visits * VISIT_OVERHEAD, region->cost.time);
  }
  if (top == NULL || !hv_survey_is_notable (survey, overhead / survey->n_threads, HV_NOTABLE_WASTE))
    return;

  HvContextId frame = 1;
  while (survey->tree->function[frame] != top->function)
    frame++;

  const char *name = hv_survey_name (survey, frame);
  hv_survey_add_finding (
      survey,
      (HvFinding){
          "instrumentation",
          hv_survey_print (survey, "Measuring short functions such as %s inflates the run", name),
          hv_survey_print (survey,
                           "Functions that take less than 1 µs are recorded %s times; %s takes %s a call. At "
                           "a usual 100 ns for each record, that is about %s of the threads' time.",
                           hv_format_value (visits, "").text, name,
                           hv_survey_amount (survey, top->cost.time / top->cost.visits),
                           hv_survey_amount (survey, overhead)),
          "Filter them, and measure again before trusting the other figures. Scoring (hpcview score) "
          "proposes the filter.",
          name, .place = hv_survey_place (survey, frame), .saving = overhead / survey->n_threads,
          .link = {"score"}});
}

void
hv_find_overheads (HvSurvey *survey)
{
  for (guint i = 0; i < G_N_ELEMENTS (libraries); i++)
    find_library (survey, &libraries[i]);
  if (g_str_equal (survey->unit, "s") && find_saving (survey, startup.doings) >= LONG_STARTUP)
    find_library (survey, &startup);
  if (hv_waiting_is_complete (survey))
    find_transfer (survey);
  else
    find_mpi_time (survey);
  find_short_regions (survey);
}
