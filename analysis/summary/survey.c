#include "analysis/summary/survey.h"

#include "db/profile/cells.h"

#include <string.h>

/* A thread with less work than this, and little to do with other threads, only serves a library. */
#define HELPER_WORK 0.02

static HvUnit
get_unit (const HvMetric *metric)
{
  /* The kernel's clocks count nanoseconds, which tools do not say. */
  if (*metric->unit == '\0' &&
      g_regex_match_simple ("(cpu|task)[-_]clock", metric->name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return hv_unit_parse ("ns");
  return hv_unit_parse (metric->unit);
}

/* 3 for the time of the CPU's threads, 2 for their cycles, 1 for anything else that adds up. */
static guint
rate_metric (const HvMetric *metric)
{
  if (metric->hidden || metric->empty || metric->aggregation != HV_AGGREGATE_SUM ||
      metric->origin == HV_ORIGIN_USER)
    return 0;
  if (g_regex_match_simple ("^G(PU|KER|XCOPY|ICOPY|MEM|MSET|SYNC|SAMP|INS)", metric->name, G_REGEX_RAW, 0))
    return 1;
  if (get_unit (metric).quantity == HV_QUANTITY_TIME)
    return 3;
  return g_regex_match_simple ("(^|::|/|cpu.|core.)cycles\\b|TOT_CYC|CLK_UNHALTED", metric->name,
                               G_REGEX_CASELESS | G_REGEX_RAW, 0)
             ? 2
             : 1;
}

static void
choose_metric (HvSurvey *self)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (self->db, &n);
  HvMetricId usual = hv_db_get_default_metric (self->db);
  guint best = usual != HV_NONE ? rate_metric (&metrics[usual]) : 0;

  self->metric = best > 0 ? usual : HV_NONE;
  for (HvMetricId id = 0; id < n && best < 3; id++)
    if (rate_metric (&metrics[id]) > best) {
      best = rate_metric (&metrics[id]);
      self->metric = id;
    }
  self->measures_time = best >= 2;
  self->name = hv_survey_print (self, "%s", best > 0 ? metrics[self->metric].name : "");
  self->factor = best == 3 ? get_unit (&metrics[self->metric]).factor : 1;
  self->unit = best == 3   ? "s"
               : best == 2 ? "cycles"
                           : hv_survey_print (self, "%s", best > 0 ? metrics[self->metric].unit : "");
  self->summary->unit = self->unit;
}

static void
read_locations (HvSurvey *self)
{
  g_autofree guint32 *keys = g_new (guint32, self->tree->n);

  for (HvContextId c = 0; c < self->tree->n; c++)
    keys[c] = self->activities.in_parallel[c] * HV_N_DOINGS + self->activities.doing[c];
  self->by_location = hv_survey_spread (self, keys, 2 * HV_N_DOINGS);
}

static double
sum_location (const HvSurvey *self, HvLocationId location, gboolean in_parallel, HvDoings doings)
{
  double sum = 0;

  for (guint doing = 0; self->by_location != NULL && doing < HV_N_DOINGS; doing++)
    if ((1u << doing & doings) != 0)
      sum += self->by_location[(gsize) (in_parallel * HV_N_DOINGS + doing) * self->n_locations + location];
  return sum;
}

double
hv_survey_on_location (const HvSurvey *self, HvLocationId location, HvDoings doings)
{
  return sum_location (self, location, FALSE, doings) + sum_location (self, location, TRUE, doings);
}

double
hv_survey_in_parallel (const HvSurvey *self, HvLocationId location)
{
  return sum_location (self, location, TRUE, HV_ANYTHING);
}

double
hv_survey_on_masters (const HvSurvey *self, HvDoings doings)
{
  double mean = 0;

  for (guint p = 0; p < self->n_processes; p++)
    mean += hv_survey_on_location (self, self->processes[p].master, doings) / self->n_processes;
  return mean;
}

double
hv_survey_sum (const HvSurvey *self, HvDoings doings)
{
  double sum = 0;

  for (HvContextId c = 0; c < self->tree->n; c++)
    sum += hv_survey_is_doing (self, c, doings) ? self->cost[c] : 0;
  return sum;
}

static gboolean
is_helper (const HvSurvey *self, HvLocationId location)
{
  const HvDoings in_team =
      HV_USEFUL | HV_DOING (BARRIER) | HV_DOING (LOCK) | HV_DOING (RUNTIME) | HV_DOING (NOTHING);

  /* Only a sampling tool sees a library's threads. */
  return self->measures_time && hv_survey_find (self, "visits") == NULL &&
         hv_survey_in_parallel (self, location) == 0 &&
         hv_survey_on_location (self, location, in_team & ~HV_DOING (IO)) <
             HELPER_WORK * hv_survey_on_location (self, location, HV_ANYTHING);
}

static void
list_threads (HvSurvey *self)
{
  guint32 n_nodes;

  hv_db_get_nodes (self->db, &n_nodes);
  g_autofree guint32 *of_node = g_new0 (guint32, n_nodes); /* counting from 1 */

  self->process = g_new (guint32, self->n_locations);
  self->processes = g_new0 (HvProcess, n_nodes);
  for (HvLocationId id = 0; id < self->n_locations; id++) {
    const HvLocation *location = &self->locations[id];

    self->process[id] = HV_NONE;
    self->n_streams += location->has_data && location->kind == HV_LOCATION_GPU;
    if (!location->has_data || location->kind != HV_LOCATION_THREAD)
      continue;
    if (of_node[location->parent] == 0) {
      self->processes[self->n_processes].master = id;
      of_node[location->parent] = ++self->n_processes;
    } else if (is_helper (self, id)) {
      self->n_helpers++;
      continue;
    }
    self->process[id] = of_node[location->parent] - 1;
    self->processes[self->process[id]].n_threads++;
    self->n_threads++;
  }
}

static void
take_out_other_locations (HvSurvey *self)
{
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (HvLocationId));

  for (HvLocationId id = 0; id < self->n_locations; id++)
    if (self->process[id] == HV_NONE && hv_survey_on_location (self, id, HV_ANYTHING) != 0)
      g_array_append_val (ids, id);
  if (ids->len == 0 || self->error != NULL)
    return;

  g_autoptr (HvLocationSet) others = hv_location_set_new ((const HvLocationId *) ids->data, ids->len);
  g_autofree double *theirs = g_new0 (double, self->tree->n);
  hv_cells_read_sums (self->db, self->metric, others, theirs, self->cancellable, &self->error);
  for (HvContextId c = 0; c < self->tree->n; c++)
    self->cost[c] = hv_subtract (self->cost[c], theirs[c] * self->factor);
}

static void
measure_elapsed (HvSurvey *self)
{
  self->elapsed = self->window = self->by_location == NULL && self->n_threads == 1 ? self->total : NAN;
  for (HvLocationId id = 0; self->by_location != NULL && id < self->n_locations; id++)
    if (self->process[id] != HV_NONE)
      self->elapsed = fmax (self->elapsed, hv_survey_on_location (self, id, HV_ANYTHING));
  for (guint p = 0; self->by_location != NULL && p < self->n_processes; p++)
    self->window = fmax (self->window, hv_survey_on_location (self, self->processes[p].master,
                                                              HV_ANYTHING & ~HV_DOING (STARTUP)));
  /* A master that only starts its threads takes no CPU time. */
  if (hv_survey_sum (self, HV_DOING (STARTUP)) == 0)
    self->window = self->elapsed;
  /* The first sample of a thread comes some time after its start. */
  if (self->trace.present && g_str_equal (self->unit, "s"))
    self->elapsed = fmax (self->elapsed, (double) (self->trace.end - self->trace.start) / 1e9);
  /* Between its calls a thread is idle, and that time counts too. */
  if (self->trace.n_slices > 0 && self->trace.n_samples == 0 && hv_survey_sum (self, HV_DOING (STARTUP)) == 0)
    self->window = self->elapsed;
  if (self->outcome != NULL && self->outcome->window.to > self->outcome->window.from)
    self->window = (double) (self->outcome->window.to - self->outcome->window.from) / 1e9;
}

HvSurvey *
hv_survey_new (HvDb *db, gboolean is_analysed, HvSummary *summary, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvSurvey) self = g_new0 (HvSurvey, 1);

  *self = (HvSurvey){summary, db, hv_profile_new (db, NULL, error), hv_db_get_tree (db), cancellable};
  if (self->profile == NULL || !hv_trace_get_info (db, &self->trace, error))
    return NULL;
  if (is_analysed && (self->outcome = hv_outcome_read (db, error)) == NULL)
    return NULL;
  if (self->outcome != NULL && self->outcome->useful == NULL)
    g_clear_pointer (&self->outcome, hv_outcome_free);

  self->locations = hv_db_get_locations (db, &self->n_locations);
  self->activities = hv_activities_find (db);
  choose_metric (self);
  self->cost = hv_survey_read_cost (self);
  read_locations (self);
  list_threads (self);
  take_out_other_locations (self);
  self->total = hv_survey_sum (self, HV_ANYTHING);
  measure_elapsed (self);
  return g_steal_pointer (&self);
}

void
hv_survey_free (HvSurvey *self)
{
  g_clear_pointer (&self->profile, hv_profile_unref);
  g_clear_pointer (&self->outcome, hv_outcome_free);
  g_clear_error (&self->error);
  hv_activities_clear (&self->activities);
  g_free (self->process);
  g_free (self->processes);
  g_free (self->cost);
  g_free (self->by_location);
  g_free (self);
}
