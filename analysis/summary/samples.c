/* Traces that record some calls and sample the rest. The time after a call goes to its caller until the next
 * sample, so a function that makes many calls gets time that belongs to others. */
#include "analysis/summary/parts.h"

#include "analysis/metric-names.h"
#include "db/profile/cells.h"

#define SAMPLES "samples"
#define N_CANDIDATES 16
/* Code is peculiar to some processes when the others have less than this of its samples. */
#define STRAY 0.1

gboolean
hv_has_samples_between_calls (const HvSurvey *survey)
{
  return survey->outcome != NULL && survey->trace.n_samples > 0 &&
         hv_find_measured_metric (survey->db, SAMPLES) != HV_NONE;
}

/* The samples of the mean flagged process, and of the mean other one. */
typedef struct {
  double theirs, others;
} Means;

static Means
average (const HvSurvey *survey, const double *counts, const guint8 *flags)
{
  double sums[2] = {0};
  guint n[2] = {0};

  for (guint p = 0; p < survey->n_processes; p++) {
    sums[flags[p]] += counts[p];
    n[flags[p]]++;
  }
  return (Means){sums[TRUE] / n[TRUE], sums[FALSE] / n[FALSE]};
}

static double
count_excess (HvSurvey *survey, HvFunctionId function, const guint8 *flags)
{
  g_autofree double *counts = g_new0 (double, survey->n_processes);

  hv_survey_add_by_process (survey, SAMPLES, function, counts);

  Means means = average (survey, counts, flags);
  return means.theirs - means.others;
}

static Means
count_below (HvSurvey *survey, HvCells *cells, HvContextId top, const guint8 *flags)
{
  g_autofree double *by_location = g_new0 (double, survey->n_locations);
  g_autofree double *counts = g_new0 (double, survey->n_processes);

  hv_cells_add_range (cells, top, survey->tree->end[top], by_location, &survey->error);
  for (HvLocationId id = 0; id < survey->n_locations; id++)
    if (survey->process[id] != HV_NONE)
      counts[survey->process[id]] += by_location[id];
  return average (survey, counts, flags);
}

/* Samples often fall in a library. This goes up to the outermost caller that only the flagged processes run,
 * and gives its excess. */
static HvContextId
find_peculiar_caller (HvSurvey *survey, HvContextId frame, const guint8 *flags, double *excess)
{
  HvMetricId metric = hv_find_measured_metric (survey->db, SAMPLES);
  g_autoptr (HvCells) cells =
      survey->error == NULL ? hv_cells_open (survey->db, metric, &survey->error) : NULL;

  while (survey->error == NULL && survey->activities.caller[frame] != HV_ROOT) {
    Means means = count_below (survey, cells, survey->activities.caller[frame], flags);

    if (means.others > STRAY * means.theirs)
      break;
    frame = survey->activities.caller[frame];
    *excess = means.theirs - means.others;
  }
  return frame;
}

void
hv_blame_by_samples (HvSurvey *survey, HvFinding *finding, HvFunctionId function, const guint8 *flags)
{
  g_autofree double *samples = hv_survey_read (survey, SAMPLES);
  g_autoptr (GArray) top = hv_survey_tally (survey, samples, HV_BY_FUNCTION, HV_USEFUL, N_CANDIDATES);
  /* A few samples prove nothing. */
  double most = 2 * MAX (count_excess (survey, function, flags), 2);
  HvContextId frame = HV_ROOT;

  for (guint i = 0; i < top->len; i++) {
    const HvSurveyTally *tally = &g_array_index (top, HvSurveyTally, i);
    double excess = count_excess (survey, tally->key, flags);

    if (excess > most) {
      most = excess;
      frame = tally->context;
    }
  }
  if (frame == HV_ROOT)
    return;
  frame = find_peculiar_caller (survey, frame, flags, &most);
  if (survey->tree->function[frame] == function)
    return;

  const char *name = hv_survey_name (survey, frame);
  g_autoptr (GString) title = g_string_new (finding->title);
  if (g_str_has_prefix (finding->title, finding->function))
    g_string_replace (title, finding->function, name, 1);
  finding->title = hv_survey_print (survey, "%s", title->str);
  finding->evidence = hv_survey_print (
      survey, "%s has %.0f more samples on %s than on the others. The trace books that time less exactly: %s",
      name, most, finding->ranks, finding->evidence);
  finding->function = name;
  finding->place = hv_survey_place (survey, frame);
  finding->link = hv_survey_link (survey, SAMPLES, frame);
}
