#include "analysis/summary/survey.h"

#include "analysis/metric-names.h"
#include "db/profile/cells.h"

const HvMetric *
hv_survey_find (const HvSurvey *self, const char *metric)
{
  HvMetricId id = hv_find_metric_exactly (self->db, metric);
  const HvMetric *found = id != HV_NONE ? &hv_db_get_metrics (self->db, NULL)[id] : NULL;

  return found != NULL && !found->empty && found->origin != HV_ORIGIN_USER ? found : NULL;
}

double
hv_survey_get_total (const HvSurvey *self, const char *metric)
{
  const HvMetric *found = hv_survey_find (self, metric);

  return found != NULL ? found->total : 0;
}

void
hv_survey_add (HvSurvey *self, const char *metric, double factor, double *values)
{
  const HvMetric *found = hv_survey_find (self, metric);
  HvMetricId id = hv_find_metric_exactly (self->db, metric);
  const HvTree *tree = self->tree;

  if (found == NULL || self->error != NULL)
    return;
  if (found->formula == NULL) {
    g_autoptr (HvCosts) costs = hv_profile_read_costs (self->profile, id, self->cancellable, &self->error);

    for (HvContextId c = 0; costs != NULL && c < tree->n; c++)
      values[c] += factor * costs->self[c];
    return;
  }

  g_autofree double *exclusive = g_new (double, tree->n);
  if (hv_profile_read_contexts (self->profile, (HvMeasure){id, HV_EXCLUSIVE}, NULL, tree->n, exclusive,
                                self->cancellable, &self->error))
    for (HvContextId c = 0; c < tree->n; c++)
      values[c] +=
          hv_context_kind_is_frame (tree->kind[c]) && isfinite (exclusive[c]) ? factor * exclusive[c] : 0;
}

double *
hv_survey_read (HvSurvey *self, const char *metric)
{
  double *values = g_new0 (double, self->tree->n);

  hv_survey_add (self, metric, 1, values);
  return values;
}

/* NULL when the cost includes no idle threads. */
static const char *
name_idleness (const HvSurvey *self)
{
  HvMetricId idle = hv_find_included_idleness (self->db, self->metric);

  return idle != HV_NONE ? hv_db_get_metrics (self->db, NULL)[idle].name : NULL;
}

double *
hv_survey_read_cost (HvSurvey *self)
{
  double *cost = g_new0 (double, self->tree->n);

  hv_survey_add (self, self->name, self->factor, cost);
  if (name_idleness (self) != NULL)
    hv_survey_add (self, name_idleness (self), -self->factor, cost);
  return cost;
}

static void
add_cells (HvSurvey *self, HvMetricId metric, const guint32 *keys, double *rows)
{
  g_autoptr (HvCells) cells = self->error == NULL ? hv_cells_open (self->db, metric, &self->error) : NULL;
  HvContextId end;

  for (HvContextId first = 0; first < self->tree->n && self->error == NULL; first = end) {
    for (end = first + 1; end < self->tree->n && keys[end] == keys[first];)
      end++;
    if (keys[first] != HV_NONE && !g_cancellable_set_error_if_cancelled (self->cancellable, &self->error))
      hv_cells_add_range (cells, first, end, &rows[(gsize) keys[first] * self->n_locations], &self->error);
  }
}

double *
hv_survey_spread (HvSurvey *self, const guint32 *keys, guint32 n_keys)
{
  const char *idleness = name_idleness (self);
  HvMetricId idle = idleness != NULL ? hv_find_measured_metric (self->db, idleness) : HV_NONE;
  gsize size = (gsize) n_keys * self->n_locations;

  if (hv_find_measured_metric (self->db, self->name) == HV_NONE)
    return NULL;

  double *rows = g_new0 (double, size);
  g_autofree double *idle_rows = idle != HV_NONE ? g_new0 (double, size) : NULL;
  add_cells (self, self->metric, keys, rows);
  if (idle != HV_NONE)
    add_cells (self, idle, keys, idle_rows);
  for (gsize i = 0; i < size; i++)
    rows[i] = self->factor * hv_subtract (rows[i], idle != HV_NONE ? idle_rows[i] : 0);
  return rows;
}

void
hv_survey_add_by_process (HvSurvey *self, const char *metric, HvFunctionId function, double *values)
{
  const HvLocationSet *locations = hv_profile_get_locations (self->profile);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (HvContextId));
  g_autofree double *found = g_new (double, locations->n);

  if (hv_survey_find (self, metric) == NULL || self->error != NULL)
    return;
  for (HvContextId c = 1; c < self->tree->n; c++)
    if (self->tree->function[c] == function && hv_context_kind_is_frame (self->tree->kind[c]))
      g_array_append_val (frames, c);

  HvInstances instances = {.all = (const HvContextId *) frames->data, .n_all = frames->len};
  HvMeasure measure = {hv_find_metric_exactly (self->db, metric), HV_EXCLUSIVE};
  if (!hv_profile_read_distribution (self->profile, measure, &instances, found, self->cancellable,
                                     &self->error))
    return;
  for (guint32 i = 0; i < locations->n; i++)
    if (self->process[locations->ids[i]] != HV_NONE && isfinite (found[i]))
      values[self->process[locations->ids[i]]] += found[i];
}

static guint32
get_key (const HvSurvey *self, HvTallyKind kind, HvContextId context)
{
  return kind == HV_BY_SITE ? self->activities.site[context] : self->tree->function[context];
}

static gint
compare_tallies (gconstpointer first, gconstpointer second)
{
  const HvSurveyTally *a = first, *b = second;

  return (a->value < b->value) - (a->value > b->value);
}

GArray *
hv_survey_tally (const HvSurvey *self, const double *values, HvTallyKind kind, HvDoings doings, guint limit)
{
  const HvTree *tree = self->tree;
  GArray *tallies = g_array_new (FALSE, FALSE, sizeof (HvSurveyTally));
  guint32 n_keys = tree->n;

  if (kind == HV_BY_FUNCTION)
    hv_db_get_functions (self->db, &n_keys);

  g_autofree guint32 *places = g_new0 (guint32, n_keys); /* counting from 1 */
  for (HvContextId c = 1; c < tree->n; c++) {
    guint32 key = get_key (self, kind, c);

    if (values[c] == 0 || !hv_survey_is_doing (self, c, doings))
      continue;
    if (places[key] == 0)
      places[key] = g_array_append_vals (tallies, &(HvSurveyTally){kind, doings, key, c}, 1)->len;

    HvSurveyTally *tally = &g_array_index (tallies, HvSurveyTally, places[key] - 1);
    tally->value += values[c];
    tally->context = values[c] > values[tally->context] ? c : tally->context;
  }
  g_array_sort (tallies, compare_tallies);

  guint n = 0;
  for (; n < MIN (tallies->len, limit) && g_array_index (tallies, HvSurveyTally, n).value > 0; n++) {
    HvContextId *context = &g_array_index (tallies, HvSurveyTally, n).context;

    *context = hv_tree_find_frame (tree, *context);
    *context = kind == HV_BY_SITE ? self->activities.call[*context] : *context;
  }
  return g_array_set_size (tallies, n);
}

HvSurveyTally
hv_survey_find_top (const HvSurvey *self, const double *values, HvTallyKind kind, HvDoings doings)
{
  g_autoptr (GArray) tallies = hv_survey_tally (self, values, kind, doings, 1);

  return tallies->len > 0 ? g_array_index (tallies, HvSurveyTally, 0) : (HvSurveyTally){kind};
}

double
hv_survey_sum_like (const HvSurvey *self, const HvSurveyTally *tally, const double *values)
{
  double sum = 0;

  for (HvContextId c = 1; c < self->tree->n; c++)
    if (get_key (self, tally->kind, c) == tally->key && hv_survey_is_doing (self, c, tally->doings))
      sum += values[c];
  return sum;
}

static gint
compare_places (gconstpointer first, gconstpointer second, gpointer data)
{
  const HvTree *tree = data;
  HvContextId a = *(const HvContextId *) first, b = *(const HvContextId *) second;

  if (tree->file[a] != tree->file[b])
    return tree->file[a] < tree->file[b] ? -1 : 1;
  return (tree->line[a] > tree->line[b]) - (tree->line[a] < tree->line[b]);
}

HvContextId
hv_survey_find_hottest_line (const HvSurvey *self, const double *values, HvFunctionId function, double *cost)
{
  const HvTree *tree = self->tree;
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (HvContextId));
  HvContextId hottest = HV_NONE;

  for (HvContextId c = 1; c < tree->n; c++)
    if (tree->function[c] == function && tree->kind[c] == HV_CONTEXT_LINE && values[c] != 0 &&
        tree->file[c] != 0 && tree->line[c] != 0)
      g_array_append_val (found, c);
  g_array_sort_with_data (found, compare_places, (gpointer) tree);

  const HvContextId *lines = (const HvContextId *) found->data;
  *cost = 0;
  for (guint first = 0, end = 0; first < found->len; first = end) {
    double sum = 0;

    for (; end < found->len && compare_places (&lines[first], &lines[end], (gpointer) tree) == 0; end++)
      sum += values[lines[end]];
    if (sum > *cost) {
      *cost = sum;
      hottest = lines[first];
    }
  }
  return hottest;
}
