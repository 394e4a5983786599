#include "views/common/run-private.h"

#define GROUP "run"

G_DEFINE_FINAL_TYPE (HvRun, hv_run, G_TYPE_OBJECT)

/* The question and, with `profile` filled in, the answer. */
typedef struct {
  HvDb *db;
  gboolean derive; /* whether `db` still lacks the recipe's metrics */
  HvRecipe *recipe;
  HvProfile *profile;
  GPtrArray *problems;
} Remake;

static void
remake_clear (gpointer data)
{
  Remake *remake = data;

  hv_db_unref (remake->db);
  g_clear_pointer (&remake->recipe, hv_recipe_free);
  g_clear_pointer (&remake->profile, hv_profile_unref);
  g_ptr_array_unref (remake->problems);
}

static void
remake_unref (gpointer remake)
{
  g_atomic_rc_box_release_full (remake, remake_clear);
}

static gpointer
make_profile (gpointer question, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  Remake *remake = question;
  g_autoptr (HvDb) db = remake->derive ? hv_recipe_derive (remake->recipe, remake->db, remake->problems)
                                       : hv_db_ref (remake->db);
  HvScope scope = hv_recipe_get_scope (remake->recipe);

  remake->profile = hv_profile_new (db, &scope, error);
  return remake->profile != NULL ? g_atomic_rc_box_acquire (remake) : NULL;
}

HvMetricId
hv_run_lookup_metric (HvRun *self, const char *name)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (hv_run_get_db (self), &n);

  for (HvMetricId id = 0; name != NULL && id < n; id++)
    if (g_str_equal (metrics[id].name, name))
      return id;
  return HV_NONE;
}

/* Only those of a sum can be taken off it. */
static gboolean
has_children (HvDb *db, HvMetricId metric)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (db, &n);

  for (HvMetricId id = 0; metric != HV_NONE && id < n; id++)
    if (metrics[id].parent == metric)
      return metrics[metric].aggregation == HV_AGGREGATE_SUM;
  return FALSE;
}

static void
select_metric_by_name (HvRun *self, const char *name)
{
  HvDb *db = hv_run_get_db (self);

  self->measure.metric = hv_run_lookup_metric (self, name);
  if (self->measure.metric != HV_NONE && hv_db_get_metrics (db, NULL)[self->measure.metric].pending) {
    g_free (self->awaited_metric);
    self->awaited_metric = g_strdup (name);
    self->measure.metric = HV_NONE;
  }
  if (self->measure.metric == HV_NONE)
    self->measure = (HvMeasure){hv_db_get_default_metric (db), HV_INCLUSIVE, FALSE};
  self->measure.own = self->measure.own && has_children (db, self->measure.metric);
}

static const char *
get_metric_name (HvRun *self)
{
  HvMetricId metric = self->measure.metric;

  return metric != HV_NONE ? hv_db_get_metrics (hv_run_get_db (self), NULL)[metric].name : NULL;
}

static void
report_problems (HvRun *self, GPtrArray *problems)
{
  for (guint i = 0; i < problems->len; i++)
    g_signal_emit_by_name (self, "message", g_ptr_array_index (problems, i), TRUE);
}

static void
tell_if_unresolved (HvRun *self, HvMetricId metric)
{
  if (!hv_profile_resolves (self->profile, metric))
    hv_run_toast (self, "“%s” is known only for the whole run, and is blank in a range of time",
                  hv_db_get_metrics (hv_run_get_db (self), NULL)[metric].title);
}

/* Selects the trace's time in place of a metric that would be blank. Returns that one, or HV_NONE. */
static HvMetricId
leave_unresolved_metric (HvRun *self)
{
  HvMetricId metric = self->measure.metric;

  if (hv_profile_resolves (self->profile, metric))
    return HV_NONE;
  self->measure = (HvMeasure){hv_profile_get_time_metric (self->profile), self->measure.flavour, FALSE};
  return metric;
}

static void
adopt_profile (HvRun *self, Remake *remake)
{
  /* Views may look at the old one until they have had their signal. */
  g_autoptr (HvProfile) old = self->profile;
  g_autofree char *added = g_steal_pointer (&self->metric_to_select);
  const char *metric = get_metric_name (self);
  gboolean new_metrics = hv_profile_get_db (old) != hv_profile_get_db (remake->profile);

  self->profile = g_steal_pointer (&remake->profile);
  hv_recipe_free (self->made);
  self->made = g_steal_pointer (&remake->recipe);
  hv_recipe_free (self->wanted);
  self->wanted = hv_recipe_copy (self->made);
  select_metric_by_name (self, hv_run_lookup_metric (self, added) != HV_NONE ? added : metric);
  hv_recipe_save (self->made, self->state);
  hv_state_set_string (self->state, GROUP, "metric", get_metric_name (self));

  HvMetricId unresolved =
      hv_time_range_is_whole (hv_profile_get_range (old)) ? leave_unresolved_metric (self) : HV_NONE;
  if (new_metrics)
    g_signal_emit_by_name (self, "metrics-changed");
  g_signal_emit_by_name (self, "profile-changed");
  if (new_metrics || unresolved != HV_NONE)
    g_signal_emit_by_name (self, "measure-changed");
  tell_if_unresolved (self, unresolved);
  report_problems (self, remake->problems);
}

static void
deliver_profile (gpointer owner, gpointer answer, const GError *error)
{
  HvRun *self = owner;

  self->metrics_stale = FALSE;
  if (answer != NULL) {
    adopt_profile (self, answer);
    remake_unref (answer);
    return;
  }
  /* The scope that is shown must be the one that the numbers have. */
  hv_recipe_free (self->wanted);
  self->wanted = hv_recipe_copy (self->made);
  g_signal_emit_by_name (self, "range-changed");
  g_signal_emit_by_name (self, "scope-changed");
  hv_run_report_error (self, error);
}

void
hv_run_remake_profile (HvRun *self)
{
  static const HvQuestionKind kind = {make_profile, deliver_profile, remake_unref, remake_unref};
  Remake *remake = g_atomic_rc_box_new0 (Remake);

  g_clear_handle_id (&self->range_pause, g_source_remove);
  remake->derive = self->metrics_stale;
  remake->db = hv_db_ref (remake->derive ? self->base : hv_run_get_db (self));
  remake->recipe = hv_recipe_copy (self->wanted);
  remake->problems = g_ptr_array_new_with_free_func (g_free);
  hv_asker_ask (self->asker, &kind, remake);
}

static void
hv_run_finalize (GObject *object)
{
  HvRun *self = HV_RUN (object);

  g_clear_handle_id (&self->range_pause, g_source_remove);
  hv_asker_free (self->asker);
  hv_run_clear_analysis (self);
  g_free (self->awaited_metric);
  g_clear_pointer (&self->target, hv_target_unref);
  g_clear_pointer (&self->profile, hv_profile_unref);
  hv_grouping_unref (self->grouping);
  hv_db_unref (self->base);
  hv_recipe_free (self->made);
  hv_recipe_free (self->wanted);
  g_ptr_array_unref (self->problems);
  g_object_unref (self->state);
  g_free (self->metric_to_select);
  g_free (self->search_text);
  g_free (self->path);
  G_OBJECT_CLASS (hv_run_parent_class)->finalize (object);
}

static void
add_signal (const char *name, guint n_arguments, GType first, GType second)
{
  g_signal_new (name, HV_TYPE_RUN, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, n_arguments, first,
                second);
}

static void
hv_run_class_init (HvRunClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hv_run_finalize;
  add_signal ("scope-changed", 0, 0, 0);
  add_signal ("range-changed", 0, 0, 0);
  add_signal ("cursor-changed", 0, 0, 0);
  add_signal ("grouping-changed", 0, 0, 0);
  add_signal ("metrics-changed", 0, 0, 0);
  add_signal ("analysis-ended", 0, 0, 0);
  add_signal ("profile-changed", 0, 0, 0);
  add_signal ("measure-changed", 0, 0, 0);
  add_signal ("target-changed", 0, 0, 0);
  add_signal ("search-changed", 0, 0, 0);
  add_signal ("search-result-changed", 0, 0, 0);
  add_signal ("search-step", 1, G_TYPE_BOOLEAN, 0);
  add_signal ("show-view", 1, G_TYPE_STRING, 0);
  add_signal ("message", 2, G_TYPE_STRING, G_TYPE_BOOLEAN);
}

static void
hv_run_init (HvRun *self)
{
  self->asker = hv_asker_new (self);
  self->analyser = hv_asker_new (self);
  self->problems = g_ptr_array_new_with_free_func (g_free);
  self->cursor = HV_NO_CURSOR;
  self->search_text = g_strdup ("");
  self->match_index = self->n_matches = HV_NONE;
}

HvRun *
hv_run_new (HvDb *db, const char *path, const HvLoadOptions *options, HvState *state, GError **error)
{
  g_autoptr (HvRun) self = g_object_new (HV_TYPE_RUN, NULL);

  self->path = g_strdup (path);
  self->options = options;
  self->state = g_object_ref (state);
  self->base = hv_db_ref (db);
  self->grouping = hv_grouping_new_from_state (db, state);
  self->made = hv_recipe_new_from_state (state);

  g_autoptr (HvDb) derived = hv_recipe_derive (self->made, db, self->problems);
  g_autofree char *metric = hv_state_dup_string (state, GROUP, "metric");
  HvScope scope = hv_recipe_get_scope (self->made);

  self->wanted = hv_recipe_copy (self->made);
  self->profile = hv_profile_new (derived, &scope, error);
  if (self->profile == NULL || !hv_trace_get_info (db, &self->trace, error))
    return NULL;
  select_metric_by_name (self, metric);
  return g_steal_pointer (&self);
}

void
hv_run_start (HvRun *self)
{
  report_problems (self, self->problems);
  g_ptr_array_set_size (self->problems, 0);
  hv_run_start_analysis (self);
}

const char *
hv_run_get_path (HvRun *self)
{
  return self->path;
}

const HvLoadOptions *
hv_run_get_load_options (HvRun *self)
{
  return self->options;
}

HvState *
hv_run_get_state (HvRun *self)
{
  return self->state;
}

HvDb *
hv_run_get_db (HvRun *self)
{
  return hv_profile_get_db (self->profile);
}

HvProfile *
hv_run_get_profile (HvRun *self)
{
  return self->profile;
}

gboolean
hv_run_is_busy (HvRun *self)
{
  return self->range_pause != 0 || hv_asker_is_busy (self->asker);
}

void
hv_run_add_metric (HvRun *self, const char *name, const char *formula, const char *unit)
{
  g_free (self->metric_to_select);
  self->metric_to_select = g_strdup (name);
  hv_recipe_add_metric (self->wanted, name, formula, unit);
  self->metrics_stale = TRUE;
  hv_run_remake_profile (self);
}

void
hv_run_remove_metric (HvRun *self, const char *name)
{
  hv_recipe_remove_metric (self->wanted, name);
  self->metrics_stale = TRUE;
  hv_run_remake_profile (self);
}

HvMeasure
hv_run_get_measure (HvRun *self)
{
  return self->measure;
}

void
hv_run_set_measure (HvRun *self, HvMeasure measure)
{
  measure.own = measure.own && has_children (hv_run_get_db (self), measure.metric);
  if (measure.metric == self->measure.metric && measure.flavour == self->measure.flavour &&
      measure.own == self->measure.own)
    return;
  if (measure.metric != self->measure.metric)
    tell_if_unresolved (self, measure.metric);
  g_clear_pointer (&self->awaited_metric, g_free);
  self->measure = measure;
  hv_state_set_string (self->state, GROUP, "metric", get_metric_name (self));
  g_signal_emit_by_name (self, "measure-changed");
}
