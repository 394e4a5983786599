#include "views/common/tree/columns.h"

#include "db/comparison/comparison.h"

#define GROUP "columns"
#define MAX_WIDTH 4000

typedef struct {
  HvColumn column;
  char *metric; /* its name, since ids change with the user's metrics */
  int width;
  gboolean passing; /* there only because its metric is selected */
} Entry;

struct _HvColumns {
  GObject parent;
  HvRun *run; /* which owns this */
  GArray *entries;
  int name_width;
};

G_DEFINE_FINAL_TYPE (HvColumns, hv_columns, G_TYPE_OBJECT)

static guint changed_signal, resized_signal;

gboolean
hv_metric_is_listed (const HvMetric *metric)
{
  return !metric->hidden && (!metric->empty || metric->origin == HV_ORIGIN_USER);
}

static Entry *
get_entry (HvColumns *self, guint index)
{
  return &g_array_index (self->entries, Entry, index);
}

static const HvMetric *
get_metric (HvColumns *self, HvMetricId id)
{
  return &hv_db_get_metrics (hv_run_get_db (self->run), NULL)[id];
}

static void
insert (HvColumns *self, guint index, HvColumn column, gboolean passing)
{
  Entry entry = {column, g_strdup (get_metric (self, column.measure.metric)->name), 0, passing};

  g_array_insert_val (self->entries, index, entry);
}

/* The two differences are close to each other, so that both are in sight at first. */
static void
insert_change (HvColumns *self, guint index, const HvChange *change, gboolean own, gboolean passing)
{
  const HvMeasure measures[] = {
      {change->before, HV_INCLUSIVE, own},     {change->after, HV_INCLUSIVE, own},
      {change->difference, HV_INCLUSIVE, own}, {change->ratio, HV_INCLUSIVE},
      {change->difference, HV_EXCLUSIVE, own}, {change->ratio, HV_EXCLUSIVE},
      {change->before, HV_EXCLUSIVE, own},     {change->after, HV_EXCLUSIVE, own},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (measures); i++)
    if (hv_columns_find (self, &(HvColumn){measures[i]}) == HV_NONE && !(own && !measures[i].own))
      insert (self, index++, (HvColumn){measures[i]}, passing);
}

/* A compared metric brings all those that it is compared by. */
static void
insert_metric (HvColumns *self, guint index, HvMetricId metric, gboolean own, gboolean passing)
{
  HvChange change = hv_db_get_change (hv_run_get_db (self->run), metric);

  if (change.role != HV_ROLE_NONE) {
    insert_change (self, index, &change, own, passing);
    return;
  }
  insert (self, index, (HvColumn){{metric, HV_EXCLUSIVE, own}}, passing);
  insert (self, index, (HvColumn){{metric, HV_INCLUSIVE, own}}, passing);
}

static void
add_defaults (HvColumns *self)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (hv_run_get_db (self->run), &n);
  HvMetricId first = hv_db_get_default_metric (hv_run_get_db (self->run));
  gboolean is_comparison = hv_db_count_compared_runs (hv_run_get_db (self->run)) > 0;

  /* Parts of other metrics are reached through the metric tree or the chooser. */
  for (HvMetricId id = 0; id < n; id++)
    if (id == first ||
        (!is_comparison && hv_metric_is_listed (&metrics[id]) && metrics[id].parent == HV_NONE))
      insert_metric (self, id == first ? 0 : self->entries->len, id, FALSE, FALSE);
}

static void
save (HvColumns *self)
{
  GVariantBuilder list;

  g_variant_builder_init (&list, G_VARIANT_TYPE ("a(sbbsi)"));
  for (guint i = 0; i < self->entries->len; i++) {
    const Entry *entry = get_entry (self, i);

    if (!entry->passing)
      g_variant_builder_add (&list, "(sbbsi)", entry->metric, entry->column.measure.flavour == HV_EXCLUSIVE,
                             entry->column.measure.own, hv_statistic_titles[entry->column.statistic],
                             entry->width);
  }
  hv_state_set_variant (hv_run_get_state (self->run), GROUP, "shown", g_variant_builder_end (&list));
}

static void
restore_entry (HvColumns *self, GVariant *list, gsize index)
{
  const char *name, *statistic;
  gboolean exclusive, own;
  int width;

  g_variant_get_child (list, index, "(&sbb&si)", &name, &exclusive, &own, &statistic, &width);

  HvMetricId metric = hv_run_lookup_metric (self->run, name);
  for (guint i = 0; metric != HV_NONE && i < G_N_ELEMENTS (hv_statistic_titles); i++) {
    HvColumn column = {{metric, exclusive ? HV_EXCLUSIVE : HV_INCLUSIVE, own}, i};

    if (g_str_equal (statistic, hv_statistic_titles[i]) && hv_columns_find (self, &column) == HV_NONE) {
      insert (self, self->entries->len, column, FALSE);
      get_entry (self, self->entries->len - 1)->width = CLAMP (width, 0, MAX_WIDTH);
    }
  }
}

static void
restore (HvColumns *self)
{
  HvState *state = hv_run_get_state (self->run);
  g_autoptr (GVariant) list = hv_state_dup_variant (state, GROUP, "shown", "a(sbbsi)");

  for (gsize i = 0; list != NULL && i < g_variant_n_children (list); i++)
    restore_entry (self, list, i);
  if (self->entries->len == 0)
    add_defaults (self);
  self->name_width = hv_state_get_int (state, GROUP, "name-width", 0, 0, MAX_WIDTH);
}

static gboolean
is_of_measure (const Entry *entry, HvMeasure measure)
{
  return entry->column.measure.metric == measure.metric && entry->column.measure.own == measure.own;
}

/* Whether selecting the measure brings the entry. */
static gboolean
comes_with (HvColumns *self, const Entry *entry, HvMeasure measure)
{
  HvChange change = hv_db_get_change (hv_run_get_db (self->run), measure.metric);
  HvMeasure its = entry->column.measure;

  return is_of_measure (entry, measure) ||
         (its.own == measure.own && (its.metric == change.before || its.metric == change.after ||
                                     its.metric == change.difference || its.metric == change.ratio));
}

/* Returns whether anything changed. */
static gboolean
fit_to_measure (HvColumns *self)
{
  HvMeasure measure = hv_run_get_measure (self->run);
  guint n_before = self->entries->len;

  for (guint i = self->entries->len; i-- > 0;)
    if (get_entry (self, i)->passing && !comes_with (self, get_entry (self, i), measure))
      g_array_remove_index (self->entries, i);
  if (measure.metric == HV_NONE || hv_columns_find_measure (self, measure) != HV_NONE)
    return self->entries->len != n_before;

  gboolean is_users = get_metric (self, measure.metric)->origin == HV_ORIGIN_USER;
  insert_metric (self, 0, measure.metric, measure.own, !is_users);
  if (is_users)
    save (self);
  return TRUE;
}

static void
on_measure_changed (HvColumns *self)
{
  if (fit_to_measure (self))
    g_signal_emit (self, changed_signal, 0);
}

static void
on_metrics_changed (HvColumns *self)
{
  for (guint i = self->entries->len; i-- > 0;) {
    Entry *entry = get_entry (self, i);

    entry->column.measure.metric = hv_run_lookup_metric (self->run, entry->metric);
    if (entry->column.measure.metric == HV_NONE)
      g_array_remove_index (self->entries, i);
  }
  fit_to_measure (self);
  g_signal_emit (self, changed_signal, 0);
}

/* After the user's own change, which keeps whatever is on the screen. */
static void
commit (HvColumns *self)
{
  for (guint i = 0; i < self->entries->len; i++)
    get_entry (self, i)->passing = FALSE;
  save (self);
  g_signal_emit (self, changed_signal, 0);
  if (self->entries->len > 0 && hv_columns_find_measure (self, hv_run_get_measure (self->run)) == HV_NONE)
    hv_run_set_measure (self->run, get_entry (self, 0)->column.measure);
}

static void
clear_entry (gpointer entry)
{
  g_free (((Entry *) entry)->metric);
}

static void
hv_columns_finalize (GObject *object)
{
  g_array_unref (HV_COLUMNS (object)->entries);
  G_OBJECT_CLASS (hv_columns_parent_class)->finalize (object);
}

static void
hv_columns_class_init (HvColumnsClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hv_columns_finalize;
  changed_signal =
      g_signal_new ("changed", HV_TYPE_COLUMNS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  resized_signal =
      g_signal_new ("resized", HV_TYPE_COLUMNS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
hv_columns_init (HvColumns *self)
{
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_array_set_clear_func (self->entries, clear_entry);
}

HvColumns *
hv_columns_get_for_run (HvRun *run)
{
  HvColumns *self = g_object_get_data (G_OBJECT (run), "hv-columns");

  if (self != NULL)
    return self;
  self = g_object_new (HV_TYPE_COLUMNS, NULL);
  self->run = run;
  g_object_set_data_full (G_OBJECT (run), "hv-columns", self, g_object_unref);
  restore (self);
  fit_to_measure (self);
  /* Connected before any tree's handlers, so the trees find the columns up to date. */
  g_signal_connect_swapped (run, "metrics-changed", G_CALLBACK (on_metrics_changed), self);
  g_signal_connect_swapped (run, "measure-changed", G_CALLBACK (on_measure_changed), self);
  return self;
}

guint
hv_columns_get_n (HvColumns *self)
{
  return self->entries->len;
}

const HvColumn *
hv_columns_get (HvColumns *self, guint index)
{
  return &get_entry (self, index)->column;
}

GArray *
hv_columns_dup_range (HvColumns *self, guint first, guint end)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (HvColumn));

  for (guint i = first; i < MIN (end, self->entries->len); i++)
    g_array_append_vals (columns, hv_columns_get (self, i), 1);
  return columns;
}

guint
hv_columns_find (HvColumns *self, const HvColumn *column)
{
  for (guint i = 0; i < self->entries->len; i++)
    if (hv_column_equal (hv_columns_get (self, i), column))
      return i;
  return HV_NONE;
}

guint
hv_columns_find_measure (HvColumns *self, HvMeasure measure)
{
  guint index = hv_columns_find (self, &(HvColumn){measure, HV_STATISTIC_TOTAL});

  for (guint i = 0; index == HV_NONE && i < self->entries->len; i++)
    if (is_of_measure (get_entry (self, i), measure))
      index = i;
  return index;
}

void
hv_columns_set_shown (HvColumns *self, const HvColumn *column, gboolean shown)
{
  guint index = hv_columns_find (self, column);
  guint place = self->entries->len;

  if (shown == (index != HV_NONE))
    return;
  for (guint i = 0; i < self->entries->len; i++)
    if (hv_columns_get (self, i)->measure.metric == column->measure.metric)
      place = i + 1;
  if (shown)
    insert (self, place, *column, FALSE);
  else
    g_array_remove_index (self->entries, index);
  commit (self);
}

void
hv_columns_move (HvColumns *self, guint from, guint to)
{
  if (from == to || from >= self->entries->len || to >= self->entries->len)
    return;

  Entry moved = *get_entry (self, from);
  moved.metric = g_strdup (moved.metric);
  g_array_remove_index (self->entries, from);
  g_array_insert_val (self->entries, to, moved);
  commit (self);
}

void
hv_columns_keep_only_selected (HvColumns *self)
{
  for (guint i = self->entries->len; i-- > 0;)
    if (!comes_with (self, get_entry (self, i), hv_run_get_measure (self->run)))
      g_array_remove_index (self->entries, i);
  commit (self);
}

void
hv_columns_reset (HvColumns *self)
{
  HvState *state = hv_run_get_state (self->run);

  hv_state_set_variant (state, GROUP, "shown", NULL);
  hv_state_set_variant (state, GROUP, "name-width", NULL);
  g_array_set_size (self->entries, 0);
  restore (self);
  fit_to_measure (self);
  g_signal_emit (self, changed_signal, 0);
}

int
hv_columns_get_width (HvColumns *self, guint index)
{
  return index == HV_NONE ? self->name_width : get_entry (self, index)->width;
}

void
hv_columns_set_width (HvColumns *self, guint index, int width)
{
  width = CLAMP (width, 0, MAX_WIDTH);
  if (index == HV_NONE) {
    self->name_width = width;
    hv_state_set_int (hv_run_get_state (self->run), GROUP, "name-width", width);
  } else if (index < self->entries->len) {
    get_entry (self, index)->width = width;
    save (self);
  }
  g_signal_emit (self, resized_signal, 0);
}
