#include "views/common/run.h"

#include "views/common/asker.h"
#include "views/common/recipe.h"

#define GROUP "run"
#define RANGE_PAUSE_MS 120

struct _HvRun {
  GObject parent;
  char *path;
  const HvLoadOptions *options;
  HvState *state;

  HvDb *base; /* without the user's metrics */
  HvProfile *profile;
  HvRecipe *made;   /* what the profile was made from */
  HvRecipe *wanted; /* ahead of that while the asker is busy */
  gboolean metrics_stale;
  char *metric_to_select;
  HvAsker *asker;
  GPtrArray *problems; /* not yet reported */

  HvTraceInfo trace;
  guint range_pause; /* a source: the range has changed, and no profile is being made for it yet */
  gint64 cursor;
  HvGrouping *grouping;

  HvMeasure measure;
  HvTarget *target;
  gconstpointer selector;
  guint reveal_request;
  guint n_reveal_requests;

  char *search_text;
  guint32 match_index;
  guint32 n_matches;
};

G_DEFINE_FINAL_TYPE (HvRun, hv_run, G_TYPE_OBJECT)

enum {
  SCOPE_CHANGED,
  RANGE_CHANGED,
  CURSOR_CHANGED,
  GROUPING_CHANGED,
  METRICS_CHANGED,
  PROFILE_CHANGED,
  MEASURE_CHANGED,
  TARGET_CHANGED,
  SEARCH_CHANGED,
  SEARCH_RESULT_CHANGED,
  SEARCH_STEP,
  SHOW_VIEW,
  MESSAGE,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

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

static gboolean
has_children (HvDb *db, HvMetricId metric)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (db, &n);

  for (HvMetricId id = 0; metric != HV_NONE && id < n; id++)
    if (metrics[id].parent == metric)
      return TRUE;
  return FALSE;
}

static void
select_metric_by_name (HvRun *self, const char *name)
{
  HvDb *db = hv_run_get_db (self);

  self->measure.metric = hv_run_lookup_metric (self, name);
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
    g_signal_emit (self, signals[MESSAGE], 0, g_ptr_array_index (problems, i), TRUE);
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
    g_signal_emit (self, signals[METRICS_CHANGED], 0);
  g_signal_emit (self, signals[PROFILE_CHANGED], 0);
  if (new_metrics || unresolved != HV_NONE)
    g_signal_emit (self, signals[MEASURE_CHANGED], 0);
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
  g_signal_emit (self, signals[RANGE_CHANGED], 0);
  g_signal_emit (self, signals[SCOPE_CHANGED], 0);
  hv_run_report_error (self, error);
}

static void
remake_profile (HvRun *self)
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
change_scope (HvRun *self)
{
  remake_profile (self);
  g_signal_emit (self, signals[SCOPE_CHANGED], 0);
}

static void
hv_run_finalize (GObject *object)
{
  HvRun *self = HV_RUN (object);

  g_clear_handle_id (&self->range_pause, g_source_remove);
  hv_asker_free (self->asker);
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

static guint
add_signal (const char *name, guint n_arguments, GType first, GType second)
{
  return g_signal_new (name, HV_TYPE_RUN, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, n_arguments,
                       first, second);
}

static void
hv_run_class_init (HvRunClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hv_run_finalize;
  signals[SCOPE_CHANGED] = add_signal ("scope-changed", 0, 0, 0);
  signals[RANGE_CHANGED] = add_signal ("range-changed", 0, 0, 0);
  signals[CURSOR_CHANGED] = add_signal ("cursor-changed", 0, 0, 0);
  signals[GROUPING_CHANGED] = add_signal ("grouping-changed", 0, 0, 0);
  signals[METRICS_CHANGED] = add_signal ("metrics-changed", 0, 0, 0);
  signals[PROFILE_CHANGED] = add_signal ("profile-changed", 0, 0, 0);
  signals[MEASURE_CHANGED] = add_signal ("measure-changed", 0, 0, 0);
  signals[TARGET_CHANGED] = add_signal ("target-changed", 0, 0, 0);
  signals[SEARCH_CHANGED] = add_signal ("search-changed", 0, 0, 0);
  signals[SEARCH_RESULT_CHANGED] = add_signal ("search-result-changed", 0, 0, 0);
  signals[SEARCH_STEP] = add_signal ("search-step", 1, G_TYPE_BOOLEAN, 0);
  signals[SHOW_VIEW] = add_signal ("show-view", 1, G_TYPE_STRING, 0);
  signals[MESSAGE] = add_signal ("message", 2, G_TYPE_STRING, G_TYPE_BOOLEAN);
}

static void
hv_run_init (HvRun *self)
{
  self->asker = hv_asker_new (self);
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
hv_run_report_restoring (HvRun *self)
{
  report_problems (self, self->problems);
  g_ptr_array_set_size (self->problems, 0);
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
  remake_profile (self);
}

void
hv_run_remove_metric (HvRun *self, const char *name)
{
  hv_recipe_remove_metric (self->wanted, name);
  self->metrics_stale = TRUE;
  remake_profile (self);
}

HvScope
hv_run_get_scope (HvRun *self)
{
  return hv_recipe_get_scope (self->wanted);
}

void
hv_run_set_locations (HvRun *self, HvLocationSet *locations)
{
  HvLocationSet *old = self->wanted->locations;

  if (old == locations || (old != NULL && locations != NULL && hv_location_set_equal (old, locations)))
    return;
  self->wanted->locations = locations != NULL ? hv_location_set_ref (locations) : NULL;
  g_clear_pointer (&old, hv_location_set_unref);
  change_scope (self);
}

void
hv_run_set_filters (HvRun *self, const HvFilter *filters, guint n_filters)
{
  hv_recipe_set_filters (self->wanted, filters, n_filters);
  change_scope (self);
}

void
hv_run_add_filter (HvRun *self, HvFilterAction action, const char *pattern)
{
  hv_recipe_add_filter (self->wanted, action, pattern);
  change_scope (self);
}

void
hv_run_remove_filter (HvRun *self, guint index)
{
  g_return_if_fail (index < self->wanted->filters->len);

  g_array_remove_index (self->wanted->filters, index);
  change_scope (self);
}

void
hv_run_set_fold_recursion (HvRun *self, gboolean fold)
{
  if (self->wanted->fold_recursion == !!fold)
    return;
  self->wanted->fold_recursion = !!fold;
  change_scope (self);
}

const HvTraceInfo *
hv_run_get_trace_info (HvRun *self)
{
  return &self->trace;
}

HvTimeRange
hv_run_get_whole_range (HvRun *self)
{
  return (HvTimeRange){self->trace.start, self->trace.end + (self->trace.present ? 1 : 0)};
}

gboolean
hv_run_has_range (HvRun *self)
{
  return !hv_time_range_is_whole (self->wanted->range);
}

HvTimeRange
hv_run_get_range (HvRun *self)
{
  return hv_run_has_range (self) ? self->wanted->range : hv_run_get_whole_range (self);
}

static gboolean
end_range_pause (gpointer data)
{
  HvRun *self = data;

  self->range_pause = 0;
  change_scope (self);
  return G_SOURCE_REMOVE;
}

void
hv_run_set_range (HvRun *self, HvTimeRange range)
{
  HvTimeRange whole = hv_run_get_whole_range (self);

  if (!self->trace.present)
    return;
  range = hv_time_range_spell_out (range);
  range.from = CLAMP (range.from, whole.from, whole.to - 1);
  range.to = CLAMP (range.to, range.from + 1, whole.to);
  if (hv_time_range_equal (range, hv_run_get_range (self)))
    return;

  self->wanted->range = hv_time_range_equal (range, whole) ? (HvTimeRange){0} : range;
  hv_asker_cancel (self->asker);
  g_clear_handle_id (&self->range_pause, g_source_remove);
  self->range_pause = g_timeout_add (RANGE_PAUSE_MS, end_range_pause, self);
  g_signal_emit (self, signals[RANGE_CHANGED], 0);
}

void
hv_run_clear_range (HvRun *self)
{
  hv_run_set_range (self, (HvTimeRange){0});
}

gint64
hv_run_get_cursor (HvRun *self)
{
  return self->cursor;
}

void
hv_run_set_cursor (HvRun *self, gint64 time)
{
  if (time != HV_NO_CURSOR)
    time = CLAMP (time, self->trace.start, self->trace.end);
  if (!self->trace.present || time == self->cursor)
    return;
  self->cursor = time;
  g_signal_emit (self, signals[CURSOR_CHANGED], 0);
}

HvGrouping *
hv_run_get_grouping (HvRun *self)
{
  return self->grouping;
}

void
hv_run_set_group_rules (HvRun *self, const HvGroupRule *rules, guint n_rules)
{
  G_GNUC_UNUSED g_autoptr (HvGrouping) old = self->grouping;

  self->grouping = hv_grouping_new (self->base, rules, n_rules);
  hv_grouping_save (self->grouping, self->state);
  g_signal_emit (self, signals[GROUPING_CHANGED], 0);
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
  self->measure = measure;
  hv_state_set_string (self->state, GROUP, "metric", get_metric_name (self));
  g_signal_emit (self, signals[MEASURE_CHANGED], 0);
}

HvTarget *
hv_run_get_target (HvRun *self)
{
  return self->target;
}

gconstpointer
hv_run_get_selector (HvRun *self)
{
  return self->selector;
}

static void
set_target (HvRun *self, HvTarget *target, gconstpointer selector, guint reveal_request)
{
  g_autoptr (HvTarget) old = self->target;

  self->target = target != NULL ? hv_target_ref (target) : NULL;
  self->selector = selector;
  self->reveal_request = reveal_request;
  if (old != target || reveal_request != 0)
    g_signal_emit (self, signals[TARGET_CHANGED], 0);
}

void
hv_run_select_target (HvRun *self, HvTarget *target, gconstpointer selector)
{
  set_target (self, target, selector, 0);
}

void
hv_run_reveal_target (HvRun *self, HvTarget *target, gconstpointer selector)
{
  set_target (self, target, selector, target != NULL ? ++self->n_reveal_requests : 0);
}

guint
hv_run_get_reveal_request (HvRun *self)
{
  return self->reveal_request;
}

void
hv_run_show_view (HvRun *self, const char *name)
{
  g_signal_emit (self, signals[SHOW_VIEW], 0, name);
}

const char *
hv_run_get_search_text (HvRun *self)
{
  return self->search_text;
}

void
hv_run_set_search_text (HvRun *self, const char *text)
{
  if (g_str_equal (text, self->search_text))
    return;
  g_free (self->search_text);
  self->search_text = g_strdup (text);
  if (*text == '\0')
    hv_run_set_search_result (self, HV_NONE, HV_NONE);
  g_signal_emit (self, signals[SEARCH_CHANGED], 0);
}

void
hv_run_step_search (HvRun *self, gboolean backwards)
{
  if (*self->search_text != '\0')
    g_signal_emit (self, signals[SEARCH_STEP], 0, backwards);
}

void
hv_run_set_search_result (HvRun *self, guint32 index, guint32 n_matches)
{
  self->match_index = index;
  self->n_matches = n_matches;
  g_signal_emit (self, signals[SEARCH_RESULT_CHANGED], 0);
}

void
hv_run_get_search_result (HvRun *self, guint32 *index, guint32 *n_matches)
{
  *index = self->match_index;
  *n_matches = self->n_matches;
}

void
hv_run_toast (HvRun *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_signal_emit (self, signals[MESSAGE], 0, text, FALSE);
}

void
hv_run_report_error (HvRun *self, const GError *error)
{
  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_signal_emit (self, signals[MESSAGE], 0, error->message, TRUE);
}
