#include "analysis/summary/culprits.h"

#include "db/trace/calls.h"

#include <string.h>

/* The ranks that are named account for this much of a cost. */
#define MOST 0.8
/* One figure stands for several when the least is this much of the greatest. */
#define ALIKE 0.9
#define MAX_RANKS_TEXT 30

static gint
compare_falling (gconstpointer first, gconstpointer second)
{
  double a = *(const double *) first, b = *(const double *) second;

  return (a < b) - (a > b);
}

static const char *
name_ranks (HvSurvey *survey, const HvCulprits *culprits)
{
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (HvLocationId));
  g_autofree guint8 *of_node = NULL;
  guint32 n_nodes;

  hv_db_get_nodes (survey->db, &n_nodes);
  of_node = g_new0 (guint8, n_nodes);
  for (guint p = 0; p < survey->n_processes; p++)
    of_node[survey->locations[survey->processes[p].master].parent] = culprits->flags[p];
  for (HvLocationId id = 0; id < survey->n_locations; id++)
    if (survey->locations[id].has_data && of_node[survey->locations[id].parent])
      g_array_append_val (ids, id);

  g_autoptr (HvLocationSet) set = hv_location_set_new ((const HvLocationId *) ids->data, ids->len);
  g_autofree char *text = hv_location_set_describe (set, survey->db);
  if (strlen (text) > MAX_RANKS_TEXT)
    return hv_survey_print (survey, "rank %d and %u others",
                            survey->locations[survey->processes[culprits->foremost].master].rank,
                            culprits->n - 1);
  return hv_survey_print (survey, "%s", text);
}

/* Where some of them take longer than the mean, the others are not to blame. */
static void
keep_slow_culprits (const HvSurvey *survey, HvCulprits *self, const double *times)
{
  double mean = 0;
  guint n_slow = 0;

  for (guint p = 0; p < survey->n_processes; p++)
    mean += times[p] / survey->n_processes;
  for (guint p = 0; p < survey->n_processes; p++)
    n_slow += self->flags[p] && ALIKE * times[p] > mean;
  if (self->n == 0 || n_slow == 0)
    return;
  self->n = 0;
  for (guint p = 0; p < survey->n_processes; p++) {
    self->flags[p] &= times[p] > mean;
    self->n += self->flags[p];
  }
}

HvCulprits
hv_culprits_find (HvSurvey *survey, const double *of_process, const double *times)
{
  guint n = survey->n_processes, n_needed = 0;
  g_autofree double *sorted = g_memdup2 (of_process, n * sizeof (double));
  HvCulprits self = {g_new0 (guint8, n)};
  double all = 0, covered = 0;

  qsort (sorted, n, sizeof (double), compare_falling);
  for (guint p = 0; p < n; p++)
    all += sorted[p];
  while (n_needed < n && covered < MOST * all)
    covered += sorted[n_needed++];
  /* Those that have nearly as much as the last one needed are as guilty. */
  for (guint p = 0; n_needed > 0 && p < n; p++) {
    self.flags[p] = of_process[p] >= MOST * sorted[n_needed - 1];
    self.n += self.flags[p];
  }
  if (self.n > MAX (n / 2, 1))
    self.n = 0;
  keep_slow_culprits (survey, &self, times);
  for (guint p = 0; p < n; p++)
    if (self.flags[p] && (!self.flags[self.foremost] || of_process[p] > of_process[self.foremost]))
      self.foremost = p;
  if (self.n > 0)
    self.text = name_ranks (survey, &self);
  return self;
}

void
hv_culprits_clear (HvCulprits *self)
{
  g_free (self->flags);
}

typedef struct {
  double least, most, mean;
} Spread;

/* Over the culprits, or over the other processes. */
static Spread
measure_spread (const HvSurvey *survey, const double *times, const HvCulprits *culprits, gboolean of_culprits)
{
  Spread spread = {INFINITY, 0, 0};

  for (guint p = 0; p < survey->n_processes; p++)
    if ((culprits->n > 0 && culprits->flags[p]) == of_culprits) {
      spread.least = MIN (spread.least, times[p]);
      spread.most = MAX (spread.most, times[p]);
      spread.mean += times[p] / (of_culprits ? culprits->n : survey->n_processes - culprits->n);
    }
  return spread;
}

static const char *
describe_spread (HvSurvey *survey, Spread spread)
{
  if (spread.least >= ALIKE * spread.most)
    return spread.most > 0 ? hv_survey_amount (survey, spread.mean) : "no time";
  return hv_survey_print (survey, "%s to %s", hv_survey_amount (survey, spread.least),
                          hv_survey_amount (survey, spread.most));
}

const char *
hv_culprits_compare (HvSurvey *survey, const char *name, const double *times, const HvCulprits *culprits)
{
  Spread others = measure_spread (survey, times, culprits, FALSE);

  if (culprits->n == 0 && others.least > 0.99 * others.most)
    return hv_survey_print (survey, "%s takes %s on every rank, but not at the same time.", name,
                            hv_survey_amount (survey, others.mean));
  if (culprits->n == 0)
    return hv_survey_print (survey, "%s takes %s to %s on a rank, and %s on average.", name,
                            hv_survey_amount (survey, others.least), hv_survey_amount (survey, others.most),
                            hv_survey_amount (survey, others.mean));
  return hv_survey_print (survey, "%s takes %s on %s%s, and %s on the other%s.", name,
                          describe_spread (survey, measure_spread (survey, times, culprits, TRUE)),
                          culprits->n > 1 ? "each of " : "", culprits->text, describe_spread (survey, others),
                          survey->n_processes - culprits->n > 1 ? "s" : "");
}

static HvLocationSet *
dup_threads (const HvSurvey *survey, guint process)
{
  g_autofree HvLocationId *ids = g_new (HvLocationId, survey->processes[process].n_threads);
  guint32 n = 0;

  for (HvLocationId id = 0; id < survey->n_locations; id++)
    if (survey->process[id] == process)
      ids[n++] = id;
  return hv_location_set_new (ids, n);
}

HvSummaryLink
hv_culprits_link_longest (HvSurvey *survey, const HvCulprits *culprits, HvContextId frame, const char *metric)
{
  if (survey->outcome == NULL || survey->error != NULL || culprits->n == 0)
    return (HvSummaryLink){NULL};

  g_autofree HvContextId *found = g_new0 (HvContextId, survey->tree->n);
  for (HvContextId c = frame; c < survey->tree->end[frame]; c++) {
    if (!hv_survey_is_doing (survey, c, HV_OUTSIDE_MPI))
      return (HvSummaryLink){NULL};
    found[c] = frame;
  }

  g_autoptr (HvLocationSet) threads = dup_threads (survey, culprits->foremost);
  HvCall call;
  if (!hv_trace_find_longest_call (survey->db, threads, found, &call, survey->cancellable, &survey->error) ||
      call.frame == HV_NONE)
    return (HvSummaryLink){NULL};
  return hv_survey_link_moment (survey, metric, frame, (HvTimeRange){call.begin, call.end}, call.location,
                                frame);
}
