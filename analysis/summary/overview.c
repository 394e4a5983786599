/* The size of a run, and where its time goes. */
#include "analysis/metric-names.h"
#include "analysis/summary/parts.h"
#include "analysis/summary/waiting.h"
#include "db/given.h"

#define N_HOTSPOTS 8

typedef struct {
  const char *key;
  const char *name;
  HvTone tone;
  double cost;
} Part;

static double
get_path_length (const HvSurvey *survey)
{
  const HvMetric *metric = hv_survey_find (survey, HV_METRIC_CRITICAL_PATH);

  if (survey->outcome != NULL && survey->outcome->path_availability.unavailable == NULL)
    return (double) survey->outcome->path_length / 1e9;
  return survey->outcome == NULL && metric != NULL ? metric->total : NAN;
}

static void
add_size (HvSurvey *survey)
{
  g_autoptr (GHashTable) ranks = g_hash_table_new (NULL, NULL);
  guint most = 0;

  for (guint p = 0; p < survey->n_processes; p++) {
    most = MAX (most, survey->processes[p].n_threads);
    g_hash_table_add (ranks, GINT_TO_POINTER (survey->locations[survey->processes[p].master].rank));
  }

  gboolean are_ranks = g_hash_table_size (ranks) == survey->n_processes;
  hv_survey_add_figure (survey, "ranks",
                        survey->n_processes == 1 ? "Process"
                        : are_ranks              ? "Ranks"
                                                 : "Processes",
                        survey->n_processes, "");

  HvSummaryRow *threads = hv_survey_add_figure (
      survey, "threads", survey->n_threads == 1 ? "Thread" : "Threads", survey->n_threads, "");
  if (survey->n_processes > 1 && are_ranks)
    threads->detail = hv_survey_print (survey, "%s%u per rank",
                                       most * survey->n_processes > survey->n_threads ? "up to " : "", most);
  hv_survey_add_figure (survey, "gpu_streams", "GPU streams", survey->n_streams, "")->quiet =
      survey->n_streams == 0;
  if (survey->n_helpers > 0)
    hv_survey_remark (
        survey, hv_survey_print (survey, "Background threads that do next to no work are left out (%u).",
                                 survey->n_helpers));
}

/* Says so where the total is less than the one that the trees show for the metric. */
static const char *
describe_total (HvSurvey *survey)
{
  gboolean is_time = g_str_equal (survey->unit, "s") && g_ascii_strcasecmp (survey->name, "time") == 0;
  HvMetricId idle = hv_find_included_idleness (survey->db, survey->metric);

  if (idle != HV_NONE && hv_db_get_metrics (survey->db, NULL)[idle].total > 0)
    return "without idle threads";
  if (survey->n_helpers > 0)
    return hv_survey_print (survey, "%s, without background threads", survey->name);
  return is_time ? "of all threads" : survey->name;
}

void
hv_add_headline (HvSurvey *survey)
{
  gboolean has_seconds = g_str_equal (survey->unit, "s");
  gboolean is_traced = survey->trace.present;
  double elapsed = has_seconds ? survey->elapsed : NAN;

  hv_survey_begin_card (survey, (HvSummaryCard){"run", "Run", NULL, HV_CARD_HEADLINE});
  HvSummaryRow *row = hv_survey_add_figure (survey, "elapsed_seconds", "Elapsed", elapsed, "s");
  if (has_seconds && survey->window < 0.95 * survey->elapsed &&
      hv_survey_sum (survey, HV_DOING (STARTUP)) > 0)
    row->detail =
        hv_survey_print (survey, "%s without Init and Finalize", hv_survey_amount (survey, survey->window));
  else if (!is_traced && survey->n_threads > 1)
    row->detail = "of the longest thread";
  add_size (survey);
  if (survey->window < survey->elapsed / 10 && hv_survey_sum (survey, HV_DOING (STARTUP)) > survey->total / 2)
    hv_survey_remark (survey,
                      "This run is little more than MPI_Init and MPI_Finalize; a longer one would say more.");
  if (hv_db_get_path_caveat (survey->db) != NULL)
    hv_survey_remark (survey, hv_db_get_path_caveat (survey->db)->top_down);
  if (survey->metric != HV_NONE) {
    row = hv_survey_add_figure (survey, "total", has_seconds ? "Thread time" : "Total", survey->total,
                                survey->unit);
    row->detail = describe_total (survey);
    row->quiet = survey->total == 0 || (has_seconds && survey->n_threads == 1 && !is_traced);
    row->link = hv_survey_link (survey, NULL, HV_ROOT);
  }
  row =
      hv_survey_add_figure (survey, "critical_path_seconds", "Critical path", get_path_length (survey), "s");
  row->link = hv_survey_link (survey, HV_METRIC_CRITICAL_PATH, HV_ROOT);
}

/* OpenMP keeps a core for each worker, also while the worker records nothing. */
static double
sum_unrecorded_idleness (const HvSurvey *survey)
{
  double idle = 0;

  /* Cube's metric takes workers for idle until their master enters a region, however late that is. */
  if (survey->outcome == NULL && hv_survey_find (survey, "omp_idle_threads") != NULL)
    return hv_survey_get_total (survey, "omp_idle_threads");
  for (HvLocationId id = 0; survey->activities.has_openmp && id < survey->n_locations; id++)
    if (survey->process[id] != HV_NONE) {
      HvLocationId master = survey->processes[survey->process[id]].master;

      idle += MAX (hv_survey_on_location (survey, master, HV_ANYTHING) -
                       hv_survey_on_location (survey, id, HV_ANYTHING),
                   0);
    }
  return idle;
}

static void
add_parts (HvSurvey *survey, const Part *parts, guint n)
{
  static const Part wholes[] = {{"useful", "Useful", HV_TONE_USEFUL},
                                {"waiting", "Waiting", HV_TONE_WAITING},
                                {"overhead", "Overhead", HV_TONE_OVERHEAD}};
  double sums[HV_TONE_OVERHEAD + 1] = {0}, all = 0;

  for (guint i = 0; i < n; i++) {
    sums[parts[i].tone] += parts[i].cost;
    all += parts[i].cost;
  }
  for (const Part *whole = wholes; whole < wholes + G_N_ELEMENTS (wholes); whole++) {
    hv_survey_add_part (survey, whole->key, whole->name, sums[whole->tone], all, whole->tone)->quiet = FALSE;
    for (guint i = 0; i < n; i++)
      if (parts[i].tone == whole->tone) {
        HvSummaryRow *row =
            hv_survey_add_part (survey, parts[i].key, parts[i].name, parts[i].cost, all, whole->tone);

        row->depth = 1;
        /* That useful time is computation goes without saying. */
        row->quiet |= i == 0 && row->share > 0.999 * sums[whole->tone] / all;
      }
  }
}

void
hv_add_utilisation (HvSurvey *survey)
{
  if (!survey->measures_time || !(survey->total > 0))
    return;

  double mpi = hv_survey_sum (survey, HV_DOING (MPI));
  gboolean is_split = hv_waiting_is_complete (survey);
  double waited = is_split ? MIN (hv_waiting_sum_mpi (survey), mpi) : mpi;
  double computing = hv_survey_sum (survey, HV_COMPUTING);
  /* Scalasca finds this within the parallel regions' own time. */
  double forking = MIN (hv_survey_get_total (survey, "omp_management"), computing);
  const Part parts[] = {
      {"computation", "Computation", HV_TONE_USEFUL, computing - forking},
      {"io", "File I/O", HV_TONE_USEFUL, hv_survey_sum (survey, HV_DOING (IO))},
      {"mpi", is_split ? "For other ranks" : "In MPI, with its transfers", HV_TONE_WAITING, waited},
      {"thread_barriers", "At thread barriers", HV_TONE_WAITING, hv_survey_sum (survey, HV_DOING (BARRIER))},
      {"locks", "For locks", HV_TONE_WAITING, hv_survey_sum (survey, HV_DOING (LOCK))},
      {"idle_threads", "Idle threads", HV_TONE_WAITING,
       hv_survey_sum (survey, HV_DOING (NOTHING)) + sum_unrecorded_idleness (survey)},
      {"gpu", "For the GPU", HV_TONE_WAITING, hv_survey_sum (survey, HV_DOING (GPU_WAIT))},
      {"sleeping", "Asleep", HV_TONE_WAITING, hv_survey_sum (survey, HV_DOING (SLEEP))},
      {"mpi_transfer", "MPI transfer", HV_TONE_OVERHEAD, mpi - waited},
      {"mpi_startup", "MPI's start and end", HV_TONE_OVERHEAD, hv_survey_sum (survey, HV_DOING (STARTUP))},
      {"thread_runtime", "Thread runtime", HV_TONE_OVERHEAD,
       hv_survey_sum (survey, HV_DOING (RUNTIME)) + forking},
      {"gpu_api", "GPU calls", HV_TONE_OVERHEAD, hv_survey_sum (survey, HV_DOING (GPU_API))},
      {"measurement", "Measurement", HV_TONE_OVERHEAD, hv_survey_sum (survey, HV_DOING (MEASUREMENT))},
  };

  hv_survey_begin_card (survey,
                        (HvSummaryCard){"utilisation", "Utilisation",
                                        "What the threads do, summed over all of them", HV_CARD_PARTS});
  add_parts (survey, parts, G_N_ELEMENTS (parts));
}

static HvTone
get_tone (const HvSurvey *survey, HvContextId context)
{
  const HvDoings overhead =
      HV_DOING (STARTUP) | HV_DOING (RUNTIME) | HV_DOING (GPU_API) | HV_DOING (MEASUREMENT);

  if (hv_survey_is_doing (survey, context, HV_USEFUL))
    return HV_TONE_USEFUL;
  return hv_survey_is_doing (survey, context, overhead) ? HV_TONE_OVERHEAD : HV_TONE_WAITING;
}

static void
list_hotspots (HvSurvey *survey, const char *metric, const double *values, double whole)
{
  g_autoptr (GArray) top = hv_survey_tally (survey, values, HV_BY_FUNCTION, HV_ANYTHING, N_HOTSPOTS);

  for (guint i = 0; i < top->len; i++) {
    const HvSurveyTally *tally = &g_array_index (top, HvSurveyTally, i);
    HvSummaryRow *row = hv_survey_add_tally (survey, tally, metric, whole, get_tone (survey, tally->context));
    double cost;
    HvContextId line = hv_survey_find_hottest_line (survey, values, tally->key, &cost);

    if (line != HV_NONE) {
      row->place = hv_survey_place_call (survey, line);
      row->detail =
          hv_survey_print (survey, "%s on one line", hv_format_percent (MIN (cost / tally->value, 1)).text);
    }
  }
}

void
hv_add_hotspots (HvSurvey *survey)
{
  gboolean has_seconds = g_str_equal (survey->unit, "s");
  const HvSummaryColumn column = {"exclusive", has_seconds ? "Time" : "Cost", survey->unit};
  const char *subtitle =
      hv_survey_print (survey, "Functions by their own %s", has_seconds ? "time" : survey->name);

  hv_survey_begin_card (survey, (HvSummaryCard){"hotspots", "Hotspots", subtitle, HV_CARD_LIST, {column}});
  list_hotspots (survey, NULL, survey->cost, survey->total);

  /* A run may have few timers, and samples that measure a second time what lies within them. */
  const char *sampled = hv_survey_print (survey, "sampled_%s", survey->name);
  if (hv_survey_find (survey, sampled) == NULL)
    return;

  g_autofree double *values = g_new0 (double, survey->tree->n);
  hv_survey_add (survey, sampled, survey->factor, values);
  hv_survey_begin_card (
      survey,
      (HvSummaryCard){
          "sampled_hotspots", "Sampled hotspots", "What ran within the timers", HV_CARD_LIST, {column}});
  list_hotspots (survey, sampled, values, hv_survey_get_total (survey, sampled) * survey->factor);
}
