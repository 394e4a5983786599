/* How busy the GPUs are. Score-P and OTF2 have their time on locations of their own, and HPCToolkit in
 * metrics of their own. */
#include "analysis/summary/parts.h"

#include "db/profile/cells.h"

#include <string.h>

typedef struct {
  double *kernels;    /* seconds in each context */
  const char *metric; /* that shows them */
  double computing, copying, other;
  double available; /* of one GPU for each process that uses any; NaN when the run's length is not known */
  guint n_devices;
} Usage;

static void
clear_usage (Usage *self)
{
  g_free (self->kernels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Usage, clear_usage)

/* HPCToolkit appends the unit: "GKER (sec)". Adds its seconds to `values`, and returns its name or NULL. */
static const char *
add_gpu_metric (HvSurvey *survey, const char *stem, double *values, double *total)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (survey->db, &n);

  for (const HvMetric *metric = metrics; metric < metrics + n; metric++) {
    HvUnit unit = hv_unit_parse (metric->unit);

    if (metric->empty || unit.quantity != HV_QUANTITY_TIME || strcspn (metric->name, " ") != strlen (stem) ||
        !g_str_has_prefix (metric->name, stem))
      continue;
    if (values != NULL)
      hv_survey_add (survey, metric->name, unit.factor, values);
    *total += metric->total * unit.factor;
    return hv_survey_print (survey, "%s", metric->name);
  }
  return NULL;
}

static void
add_streams (HvSurvey *survey, Usage *usage, const GArray *ids)
{
  g_autoptr (HvLocationSet) streams = hv_location_set_new ((const HvLocationId *) ids->data, ids->len);

  if (survey->error != NULL || !hv_cells_read_sums (survey->db, survey->metric, streams, usage->kernels,
                                                    survey->cancellable, &survey->error))
    return;
  for (HvContextId c = 0; c < survey->tree->n; c++) {
    double seconds = usage->kernels[c] * survey->factor;

    usage->kernels[c] = hv_survey_is_doing (survey, c, HV_DOING (WORK)) ? seconds : 0;
    usage->computing += usage->kernels[c];
    usage->other += hv_survey_is_doing (survey, c, HV_DOING (GPU_API)) ? seconds : 0;
  }
}

static Usage
measure_usage (HvSurvey *survey)
{
  Usage usage = {g_new0 (double, survey->tree->n)};
  g_autoptr (GHashTable) ranks = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) streams = g_array_new (FALSE, FALSE, sizeof (HvLocationId));
  gboolean has_seconds = g_str_equal (survey->unit, "s");

  for (HvLocationId id = 0; id < survey->n_locations; id++)
    if (survey->locations[id].kind == HV_LOCATION_GPU && survey->locations[id].has_data) {
      g_hash_table_add (ranks, GINT_TO_POINTER (survey->locations[id].rank));
      g_array_append_val (streams, id);
    }
  usage.metric = add_gpu_metric (survey, "GKER", usage.kernels, &usage.computing);
  add_gpu_metric (survey, "GXCOPY", NULL, &usage.copying);
  add_gpu_metric (survey, "GMSET", NULL, &usage.other);
  if (usage.metric == NULL && streams->len > 0 && has_seconds && survey->by_location != NULL)
    add_streams (survey, &usage, streams);

  double elapsed = has_seconds ? survey->elapsed : NAN;
  usage.n_devices = streams->len > 0 ? g_hash_table_size (ranks) : survey->n_processes;
  usage.available = elapsed * usage.n_devices;
  return usage;
}

static HvSummaryRow *
add_seconds (HvSurvey *survey, const char *key, const char *name, double seconds, double whole, HvTone tone)
{
  HvSummaryRow *row = hv_survey_add_part (survey, key, name, seconds, whole, tone);

  row->unit = "s";
  return row;
}

static gboolean
may_have_gpus (const HvSurvey *survey)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (survey->db, &n);

  for (guint32 i = 0; i < n; i++)
    if (g_str_has_prefix (metrics[i].name, "GKER"))
      return TRUE;
  return survey->n_streams > 0;
}

void
hv_add_gpu_cards (HvSurvey *survey)
{
  if (!may_have_gpus (survey))
    return;

  g_auto (Usage) usage = measure_usage (survey);
  double busy = usage.computing + usage.copying + usage.other;
  double whole = fmax (busy, usage.available);
  if (busy == 0)
    return;

  hv_survey_begin_card (
      survey, (HvSummaryCard){"gpu", "GPU", "The streams of a process count as one device", HV_CARD_PARTS});
  add_seconds (survey, "busy", "Busy", busy, whole, HV_TONE_USEFUL)->quiet = FALSE;
  add_seconds (survey, "kernels", "Kernels", usage.computing, whole, HV_TONE_USEFUL)->depth = 1;
  add_seconds (survey, "copies", "Copies", usage.copying, whole, HV_TONE_USEFUL)->depth = 1;
  add_seconds (survey, "idle", "Idle", isnan (usage.available) ? NAN : whole - busy, whole, HV_TONE_WAITING);
  if (isnan (usage.available))
    hv_survey_remark (
        survey,
        "The GPUs' idle time is not known, because the run has no time of the CPU to measure it against.");

  g_autoptr (GArray) top =
      hv_survey_tally (survey, usage.kernels, HV_BY_FUNCTION, HV_ANYTHING, HV_LIST_LENGTH);
  hv_survey_begin_card (
      survey,
      (HvSummaryCard){
          "gpu_kernels", "GPU kernels", "Those that run longest", HV_CARD_LIST, {{"time", "Time", "s"}}});
  for (guint i = 0; i < top->len; i++)
    hv_survey_add_tally (survey, &g_array_index (top, HvSurveyTally, i), usage.metric, usage.computing,
                         HV_TONE_USEFUL);
}

static void
find_idle_gpus (HvSurvey *survey, const Usage *usage)
{
  double busy = (usage->computing + usage->copying + usage->other) / usage->n_devices;
  double on_host = hv_survey_sum (survey, HV_COMPUTING) / survey->n_threads;
  double saving = MIN (survey->window - busy, on_host);
  HvSurveyTally top = hv_survey_find_top (survey, survey->cost, HV_BY_FUNCTION, HV_COMPUTING);

  if (busy == 0 || busy > survey->window / 2 || top.value == 0 ||
      !hv_survey_is_notable (survey, saving, HV_NOTABLE_COST))
    return;

  const char *name = hv_survey_name (survey, top.context);
  hv_survey_add_finding (
      survey,
      (HvFinding){"gpu_idle", "The GPU idles while the host computes",
                  hv_survey_print (survey,
                                   "A GPU is busy for %s of %s. The host computes for %s, longest in %s.",
                                   hv_survey_amount (survey, busy), hv_survey_amount (survey, survey->window),
                                   hv_survey_amount (survey, on_host), name),
                  "Move this work to the GPU, or launch kernels asynchronously so that both compute at once.",
                  name, .place = hv_survey_place (survey, top.context), .saving = saving,
                  .link = hv_survey_link (survey, NULL, top.context)});
}

static void
find_copying (HvSurvey *survey, const Usage *usage)
{
  double saving = usage->copying / usage->n_devices, total = 0;

  if (usage->copying < usage->computing / 2 || !hv_survey_is_notable (survey, saving, HV_NOTABLE_COST))
    return;

  g_autofree double *copies = g_new0 (double, survey->tree->n);
  const char *metric = add_gpu_metric (survey, "GXCOPY", copies, &total);
  HvSurveyTally top = hv_survey_find_top (survey, copies, HV_BY_SITE, HV_ANYTHING);
  hv_survey_add_finding (
      survey,
      (HvFinding){
          "gpu_copies", "Copying to and from the GPU takes long",
          hv_survey_print (survey, "Copies take %s and kernels %s. %s has %s of the copies.",
                           hv_survey_amount (survey, total), hv_survey_amount (survey, usage->computing),
                           hv_survey_name_call (survey, top.context), hv_survey_amount (survey, top.value)),
          "Keep data on the device between kernels, pin the host's memory, and overlap copies with kernels.",
          hv_survey_name (survey, top.context), .place = hv_survey_place_call (survey, top.context),
          .saving = saving, .link = hv_survey_link (survey, metric, top.context)});
}

void
hv_find_gpu_faults (HvSurvey *survey)
{
  if (!may_have_gpus (survey) || !g_str_equal (survey->unit, "s"))
    return;

  g_auto (Usage) usage = measure_usage (survey);
  find_idle_gpus (survey, &usage);
  find_copying (survey, &usage);
}
