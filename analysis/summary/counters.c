/* What hardware counters say, through the metrics of analysis/ready-made.c. */
#include "analysis/metric-names.h"
#include "analysis/summary/parts.h"

typedef struct {
  const char *metric; /* NULL ends a list */
  const char *name;
  const char *unit;
  HvTone tone;
} Figure;

static const Figure rates[] = {
    {"CPI", "Cycles per instruction", ""},
    {"IPC", "Instructions per cycle", ""},
    {"MFLOPS", "MFLOPS of a thread", ""},
    {"computational_intensity", "Operations per load or store", ""},
    {"stall_share", "Stalled cycles", HV_UNIT_SHARE},
    {"branch_miss_ratio", "Mispredicted branches", HV_UNIT_SHARE},
    {NULL},
};

static const Figure slots[] = {
    {"retiring", "Retiring", HV_UNIT_SHARE, HV_TONE_USEFUL},
    {"back_end_bound", "Back end", HV_UNIT_SHARE, HV_TONE_WAITING},
    {"front_end_bound", "Front end", HV_UNIT_SHARE, HV_TONE_PLAIN},
    {"bad_speculation", "Bad speculation", HV_UNIT_SHARE, HV_TONE_OVERHEAD},
    {NULL},
};

static const Figure mix[] = {
    {"load_share", "Loads", HV_UNIT_SHARE},
    {"store_share", "Stores", HV_UNIT_SHARE},
    {"branch_share", "Branches", HV_UNIT_SHARE},
    {"FP_share", "Floating point", HV_UNIT_SHARE},
    {"vector_share", "Vector", HV_UNIT_SHARE},
    {"integer_share", "Integer", HV_UNIT_SHARE},
    {NULL},
};

static const Figure misses[] = {
    {"L1_miss_ratio", "Level 1 misses", HV_UNIT_SHARE},
    {"L2_miss_ratio", "Level 2 misses", HV_UNIT_SHARE},
    {"L3_miss_ratio", "Last-level misses", HV_UNIT_SHARE},
    {"DTLB_miss_ratio", "Data TLB misses", HV_UNIT_SHARE},
    {NULL},
};

/* The first of these that is bad in a hotspot is reported, with what the usual figure would save. */
static const struct {
  const char *metric;
  double usual, bad;
  const char *title; /* goes on from the function's name */
  const char *what;
  const char *advice;
} stalls[] = {
    {"back_end_bound", 0.4, 0.6, "waits for memory or for execution units",
     "of its pipeline slots stall in the back end",
     "Access memory in order, block loops for the cache, and avoid divisions and long chains of dependent "
     "operations."},
    {"bad_speculation", 0.1, 0.25, "mispredicts its branches",
     "of its pipeline slots go to work that is thrown away",
     "Make the branches predictable by sorting the data, or replace them by arithmetic."},
    {"front_end_bound", 0.15, 0.35, "starves for instructions",
     "of its pipeline slots stall in the front end",
     "Unroll and inline less, or build with profile feedback."},
    {"CPI", 1, 2, "stalls the processor", "cycles go by for each of its instructions",
     "It probably waits for memory: access it in order and block loops for the cache. Cache counters would "
     "tell."},
};

static void
add_card (HvSurvey *survey, HvSummaryCard card, const Figure *figures)
{
  gboolean is_begun = FALSE;

  for (const Figure *figure = figures; figure->metric != NULL; figure++) {
    const HvMetric *metric = hv_survey_find (survey, figure->metric);

    if (metric == NULL || metric->formula == NULL)
      continue;
    if (!is_begun)
      hv_survey_begin_card (survey, card);
    is_begun = TRUE;

    HvSummaryRow *row =
        hv_survey_add_figure (survey, figure->metric, figure->name, metric->total, figure->unit);
    row->share = g_str_equal (figure->unit, HV_UNIT_SHARE) ? metric->total : NAN;
    row->tone = figure->tone;
    row->link = (HvSummaryLink){"flat", figure->metric};
  }
}

static void
add_bandwidth (HvSurvey *survey)
{
  double of_thread = hv_survey_get_total (survey, "memory_bandwidth") * 1e6;

  if (!(of_thread > 0))
    return;
  hv_survey_begin_card (survey, (HvSummaryCard){"memory_bandwidth", "Memory bandwidth",
                                                "At 64 bytes for each line from memory", HV_CARD_FIGURES});
  hv_survey_add_figure (survey, "run", "Of the whole run", of_thread * survey->total / survey->elapsed,
                        HV_UNIT_RATE);
  hv_survey_add_figure (survey, "thread", "Of a thread", of_thread, HV_UNIT_RATE)->link =
      (HvSummaryLink){"flat", "memory_bandwidth"};
}

void
hv_add_counter_cards (HvSurvey *survey)
{
  add_card (survey, (HvSummaryCard){"processor", "Processor", NULL, HV_CARD_FIGURES}, rates);
  add_card (survey,
            (HvSummaryCard){"top_down", "Top-down breakdown", "Of the pipeline's slots", HV_CARD_PARTS},
            slots);
  add_card (survey, (HvSummaryCard){"instruction_mix", "Instruction mix", NULL, HV_CARD_FIGURES}, mix);
  add_card (survey, (HvSummaryCard){"caches", "Caches", "Of the accesses to each", HV_CARD_FIGURES}, misses);
  add_bandwidth (survey);
}

static gboolean
report_stall (HvSurvey *survey, guint kind, const HvSurveyTally *hotspot, double figure)
{
  gboolean is_share = stalls[kind].bad < 1;
  double lost = is_share ? figure - stalls[kind].usual : 1 - stalls[kind].usual / figure;
  double saving = lost * hotspot->value / survey->n_threads;

  if (!(figure >= stalls[kind].bad) || !isfinite (figure) ||
      !hv_survey_is_notable (survey, saving, HV_NOTABLE_WASTE))
    return FALSE;

  const char *name = hv_survey_name (survey, hotspot->context);
  hv_survey_add_finding (
      survey,
      (HvFinding){
          "stalls", hv_survey_print (survey, "%s %s", name, stalls[kind].title),
          hv_survey_print (
              survey, "It has %s of the threads' time, and %s %s. The saving assumes that this falls to %s.",
              hv_format_percent (hotspot->value / survey->total).text,
              (is_share ? hv_format_percent (figure) : hv_format_value (figure, "")).text, stalls[kind].what,
              (is_share ? hv_format_percent (stalls[kind].usual) : hv_format_value (stalls[kind].usual, ""))
                  .text),
          stalls[kind].advice, name, .place = hv_survey_place (survey, hotspot->context), .saving = saving,
          .link = {"flat", stalls[kind].metric, .function = hotspot->key}});
  return TRUE;
}

void
hv_find_stalls (HvSurvey *survey)
{
  g_autoptr (GArray) top =
      hv_survey_tally (survey, survey->cost, HV_BY_FUNCTION, HV_DOING (WORK), HV_LIST_LENGTH);
  gboolean is_reported[HV_LIST_LENGTH] = {FALSE};
  guint32 n;

  hv_db_get_functions (survey->db, &n);
  g_autofree double *figures = g_new (double, n);
  for (guint kind = 0; kind < G_N_ELEMENTS (stalls); kind++) {
    HvMeasure measure = {hv_find_metric_exactly (survey->db, stalls[kind].metric), HV_EXCLUSIVE};

    if (hv_survey_find (survey, stalls[kind].metric) == NULL || survey->error != NULL ||
        !hv_profile_read_functions (survey->profile, measure, figures, survey->cancellable, &survey->error))
      continue;
    for (guint i = 0; i < top->len; i++) {
      const HvSurveyTally *hotspot = &g_array_index (top, HvSurveyTally, i);

      is_reported[i] = is_reported[i] || report_stall (survey, kind, hotspot, figures[hotspot->key]);
    }
  }
}
