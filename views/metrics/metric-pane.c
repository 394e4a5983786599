#include "views/metrics/metric-pane.h"

#include "db/comparison/comparison.h"
#include "remote/queries.h"
#include "views/common/access.h"
#include "views/common/asker.h"
#include "views/common/tree/columns.h"
#include "views/metrics/derive-dialog.h"
#include "views/metrics/metric-row.h"

#include <math.h>

#define STATE_GROUP "metrics"

typedef struct {
  HvMetricRow *row; /* NULL when the metric is left out */
  HvMetricId first_child;
  HvMetricId next_sibling;
  HvMetricId parent; /* the nearest that has a row */
  HvMetricId root;
  guint depth;
  gboolean expanded;
} Entry;

struct _HvMetricPane {
  AdwBin parent;
  HvRun *run;
  HvAsker *asker;
  guint32 n;
  Entry *entries; /* for each metric */
  double *totals; /* whole values, then own ones; NULL until they are known */
  gboolean syncing;
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (HvMetricPane, hv_metric_pane, ADW_TYPE_BIN)

static const HvMetric *
get_metric (HvMetricPane *self, HvMetricId id)
{
  return &hv_db_get_metrics (hv_run_get_db (self->run), NULL)[id];
}

static HvNumberText
format_total (HvMetricPane *self, HvMetricId id, double value)
{
  HvRole role = hv_db_get_change (hv_run_get_db (self->run), id).role;

  if (role == HV_ROLE_RATIO)
    return hv_format_ratio (value);
  return (role == HV_ROLE_DIFFERENCE ? hv_format_difference : hv_format_value) (value,
                                                                                get_metric (self, id)->unit);
}

static void
show_rows (HvMetricPane *self)
{
  for (HvMetricId m = 0; m < self->n; m++) {
    const Entry *entry = &self->entries[m];

    if (entry->row == NULL)
      continue;

    const Entry *parent = entry->parent != HV_NONE ? &self->entries[entry->parent] : NULL;
    double value = self->totals != NULL ? self->totals[entry->expanded ? self->n + m : m] : NAN;
    /* A metric with no parent and no parts is all of itself, which is not worth a bar. */
    gboolean has_share = self->totals != NULL && get_metric (self, m)->aggregation == HV_AGGREGATE_SUM &&
                         (parent != NULL || entry->expanded);

    gtk_widget_set_visible (GTK_WIDGET (entry->row),
                            parent == NULL ||
                                (parent->expanded && gtk_widget_get_visible (GTK_WIDGET (parent->row))));
    hv_metric_row_show (entry->row, entry->expanded, format_total (self, m, value).text,
                        has_share ? value / self->totals[entry->root] : NAN);
  }
}

static gpointer
read_totals (gpointer profile, GCancellable *cancellable, GError **error)
{
  return hv_fetch_metric_totals (profile, cancellable, error);
}

static void
deliver_totals (gpointer owner, gpointer totals, const GError *error)
{
  HvMetricPane *self = owner;

  if (error != NULL)
    hv_run_report_error (self->run, error);
  g_free (self->totals);
  self->totals = totals;
  show_rows (self);
}

static void
ask_totals (HvMetricPane *self)
{
  static const HvQuestionKind kind = {read_totals, deliver_totals, (GDestroyNotify) hv_profile_unref, g_free};

  hv_asker_ask (self->asker, &kind, hv_profile_ref (hv_run_get_profile (self->run)));
}

static void
save_expansion (HvMetricPane *self)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (HvMetricId m = 0; m < self->n; m++)
    if (self->entries[m].expanded)
      g_ptr_array_add (names, (gpointer) get_metric (self, m)->name);
  g_ptr_array_add (names, NULL);
  hv_state_set_strings (hv_run_get_state (self->run), STATE_GROUP, "expanded",
                        (const char *const *) names->pdata);
}

/* Another view may have chosen the metric, so the tree is folded to say what was chosen. */
static void
show_selection (HvMetricPane *self)
{
  HvMeasure measure = hv_run_get_measure (self->run);
  Entry *entry = measure.metric < self->n ? &self->entries[measure.metric] : NULL;
  gboolean is_users = entry != NULL && get_metric (self, measure.metric)->origin == HV_ORIGIN_USER;

  if (entry != NULL && entry->row != NULL) {
    entry->expanded = measure.own && hv_metric_row_is_expandable (entry->row);
    for (HvMetricId above = entry->parent; above != HV_NONE; above = self->entries[above].parent)
      self->entries[above].expanded = TRUE;
  }
  show_rows (self);
  self->syncing = TRUE;
  gtk_list_box_select_row (self->list, entry != NULL ? GTK_LIST_BOX_ROW (entry->row) : NULL);
  self->syncing = FALSE;
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "metrics.edit", is_users);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "metrics.remove", is_users);
}

static void
select_metric (HvMetricPane *self, HvMetricId metric)
{
  hv_run_set_measure (
      self->run, (HvMeasure){metric, hv_run_get_measure (self->run).flavour, self->entries[metric].expanded});
}

static void
on_row_selected (HvMetricPane *self, HvMetricRow *row)
{
  if (row != NULL && !self->syncing && self->run != NULL)
    select_metric (self, hv_metric_row_get_metric (row));
}

/* An expanded metric that its parts use up would fill every view with zeros, so its largest part is shown. */
static HvMetricId
choose_after_expanding (HvMetricPane *self, HvMetricId metric)
{
  HvMetricId largest = self->entries[metric].first_child;

  if (self->totals == NULL || self->totals[self->n + metric] != 0)
    return metric;
  for (HvMetricId part = largest; part != HV_NONE; part = self->entries[part].next_sibling)
    if (self->totals[part] > self->totals[largest])
      largest = part;
  self->entries[largest].expanded = FALSE;
  return largest;
}

static void
set_expanded (HvMetricPane *self, HvMetricId metric, gboolean expanded)
{
  HvMetricId selected = hv_run_get_measure (self->run).metric;
  gboolean has_focus = gtk_widget_get_focus_child (GTK_WIDGET (self->list)) != NULL;

  self->entries[metric].expanded = expanded;
  show_rows (self);
  if (selected == metric || (selected < self->n && self->entries[selected].row != NULL &&
                             !gtk_widget_get_visible (GTK_WIDGET (self->entries[selected].row)))) {
    selected = expanded ? choose_after_expanding (self, metric) : metric;
    select_metric (self, selected);
    if (has_focus)
      gtk_widget_grab_focus (GTK_WIDGET (self->entries[selected].row));
  }
  save_expansion (self);
}

static void
toggle_metric (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *id)
{
  HvMetricPane *self = HV_METRIC_PANE (widget);
  HvMetricId metric = g_variant_get_uint32 (id);

  set_expanded (self, metric, !self->entries[metric].expanded);
}

static gboolean
on_key_pressed (HvMetricPane *self, guint key)
{
  GtkListBoxRow *row = gtk_list_box_get_selected_row (self->list);

  if (row == NULL || (key != GDK_KEY_Left && key != GDK_KEY_Right))
    return FALSE;

  HvMetricId metric = hv_metric_row_get_metric (HV_METRIC_ROW (row));
  const Entry *entry = &self->entries[metric];

  if (hv_metric_row_is_expandable (entry->row) && entry->expanded != (key == GDK_KEY_Right)) {
    set_expanded (self, metric, key == GDK_KEY_Right);
  } else if (key == GDK_KEY_Left && entry->parent != HV_NONE) {
    gtk_widget_grab_focus (GTK_WIDGET (self->entries[entry->parent].row));
    select_metric (self, entry->parent);
  }
  return TRUE;
}

/* Returns the first root. A parent's id is below its children's. */
static HvMetricId
link_entries (HvMetricPane *self)
{
  HvMetricId first_root = HV_NONE;

  for (HvMetricId m = 0; m < self->n; m++) {
    HvMetricId parent = get_metric (self, m)->parent;

    if (parent != HV_NONE && !hv_metric_is_listed (get_metric (self, parent)))
      parent = self->entries[parent].parent;
    self->entries[m] = (Entry){.first_child = HV_NONE,
                               .parent = parent,
                               .root = parent != HV_NONE ? self->entries[parent].root : m,
                               .depth = parent != HV_NONE ? self->entries[parent].depth + 1 : 0};
  }
  for (HvMetricId m = self->n; m-- > 0;) {
    HvMetricId parent = self->entries[m].parent;
    HvMetricId *first = parent != HV_NONE ? &self->entries[parent].first_child : &first_root;

    if (hv_metric_is_listed (get_metric (self, m))) {
      self->entries[m].next_sibling = *first;
      *first = m;
    }
  }
  return first_root;
}

static HvMetricId
next_in_preorder (HvMetricPane *self, HvMetricId metric)
{
  if (self->entries[metric].first_child != HV_NONE)
    return self->entries[metric].first_child;
  while (metric != HV_NONE && self->entries[metric].next_sibling == HV_NONE)
    metric = self->entries[metric].parent;
  return metric != HV_NONE ? self->entries[metric].next_sibling : HV_NONE;
}

static void
rebuild (HvMetricPane *self)
{
  g_auto (GStrv) expanded = hv_state_dup_strings (hv_run_get_state (self->run), STATE_GROUP, "expanded");

  self->syncing = TRUE;
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL;)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  hv_asker_cancel (self->asker);
  g_clear_pointer (&self->totals, g_free);
  hv_db_get_metrics (hv_run_get_db (self->run), &self->n);
  self->entries = g_renew (Entry, self->entries, self->n);

  for (HvMetricId m = link_entries (self); m != HV_NONE; m = next_in_preorder (self, m)) {
    Entry *entry = &self->entries[m];

    entry->row = hv_metric_row_new (get_metric (self, m), m, entry->depth, entry->first_child != HV_NONE);
    entry->expanded = entry->first_child != HV_NONE && expanded != NULL &&
                      g_strv_contains ((const char *const *) expanded, get_metric (self, m)->name);
    gtk_list_box_append (self->list, GTK_WIDGET (entry->row));
  }
  show_selection (self);
}

static void
derive_metric (GtkWidget *widget, const char *action, GVariant *parameter G_GNUC_UNUSED)
{
  HvRun *run = HV_METRIC_PANE (widget)->run;

  hv_derive_dialog_present (widget, run,
                            g_str_equal (action, "metrics.edit") ? hv_run_get_measure (run).metric : HV_NONE);
}

static void
remove_metric (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  HvMetricPane *self = HV_METRIC_PANE (widget);

  hv_run_remove_metric (self->run, get_metric (self, hv_run_get_measure (self->run).metric)->name);
}

static void
hv_metric_pane_dispose (GObject *object)
{
  HvMetricPane *self = HV_METRIC_PANE (object);

  g_clear_pointer (&self->asker, hv_asker_free);
  if (self->run != NULL)
    g_signal_handlers_disconnect_by_data (self->run, self);
  g_clear_object (&self->run);
  g_clear_pointer (&self->entries, g_free);
  g_clear_pointer (&self->totals, g_free);
  G_OBJECT_CLASS (hv_metric_pane_parent_class)->dispose (object);
}

static void
hv_metric_pane_class_init (HvMetricPaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_metric_pane_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/metric-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, HvMetricPane, list);
  gtk_widget_class_bind_template_callback (widget_class, on_row_selected);
  gtk_widget_class_bind_template_callback (widget_class, on_key_pressed);
  gtk_widget_class_install_action (widget_class, "metrics.toggle", "u", toggle_metric);
  gtk_widget_class_install_action (widget_class, "metrics.add", NULL, derive_metric);
  gtk_widget_class_install_action (widget_class, "metrics.edit", NULL, derive_metric);
  gtk_widget_class_install_action (widget_class, "metrics.remove", NULL, remove_metric);
}

static void
hv_metric_pane_init (HvMetricPane *self)
{
  self->asker = hv_asker_new (self);
  gtk_widget_init_template (GTK_WIDGET (self));
  hv_list_take_one_tab_stop (self->list);
}

GtkWidget *
hv_metric_pane_new (HvRun *run)
{
  HvMetricPane *self = g_object_new (HV_TYPE_METRIC_PANE, NULL);

  self->run = g_object_ref (run);
  g_signal_connect_swapped (run, "metrics-changed", G_CALLBACK (rebuild), self);
  g_signal_connect_swapped (run, "profile-changed", G_CALLBACK (ask_totals), self);
  g_signal_connect_swapped (run, "measure-changed", G_CALLBACK (show_selection), self);
  rebuild (self);
  ask_totals (self);
  return GTK_WIDGET (self);
}
