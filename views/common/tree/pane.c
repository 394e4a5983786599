#include "views/common/tree/pane-private.h"

#include "db/outline/caveat.h"
#include "views/common/access.h"
#include "views/common/exportable.h"
#include "views/common/tree/look-ahead.h"
#include "views/common/widgets.h"

#define BUSY_DELAY_MS 400
#define PREPARED_COLUMNS 4
#define FLAT_FUNCTION_LEVEL 2

static void init_exportable (HvExportableInterface *interface);

G_DEFINE_FINAL_TYPE_WITH_CODE (HvTreePane, hv_tree_pane, GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (HV_TYPE_EXPORTABLE, init_exportable))

static gboolean
is_shown (HvTreePane *self)
{
  return gtk_widget_get_mapped (GTK_WIDGET (self));
}

static void
show_busy (gpointer data)
{
  HvTreePane *self = data;

  self->busy_timeout = 0;
  gtk_widget_set_visible (self->busy_label, TRUE);
}

static void
update_busy (HvTreePane *self)
{
  gboolean busy = hv_asker_is_busy (self->asker);

  if (busy && self->busy_timeout == 0)
    self->busy_timeout = g_timeout_add_once (BUSY_DELAY_MS, show_busy, self);
  if (!busy) {
    g_clear_handle_id (&self->busy_timeout, g_source_remove);
    gtk_widget_set_visible (self->busy_label, FALSE);
  }
}

/* A tree that is hidden or has no size yet catches up when it gets one. */
static void
refresh (HvTreePane *self)
{
  if (is_shown (self) && hv_tree_table_get_layout (self->table)->width > 0 &&
      !hv_asker_is_busy (self->asker) && (self->order_is_new || !hv_tree_table_is_filled (self->table)))
    hv_tree_pane_send (self, HV_VERB_REFRESH, 0, NULL);
}

static void
report_match (HvTreePane *self)
{
  hv_run_set_search_result (self->run, self->match.index, self->match.n_matches);
}

static void
share_selection (HvTreePane *self, const HvTreeSight *sight)
{
  gboolean by_user = sight->verb != HV_VERB_REFRESH && sight->verb != HV_VERB_REVEAL;
  gboolean is_ours = hv_run_get_selector (self->run) == self || hv_run_get_target (self->run) == NULL;

  if (is_shown (self) && sight->profile == hv_run_get_profile (self->run) &&
      sight->target != hv_run_get_target (self->run) && (is_ours || (by_user && sight->target != NULL)))
    hv_run_select_target (self->run, sight->target, self);
}

static void
copy_to_clipboard (HvTreePane *self, const HvTreeSight *sight)
{
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), sight->copied);
  if (sight->n_copied > 1 && sight->n_copied < sight->n_rows)
    hv_run_toast (self->run, "Copied the first %u of %u rows; export for all", sight->n_copied,
                  sight->n_rows);
  else
    hv_run_toast (self->run, "Copied %u row%s", sight->n_copied, sight->n_copied == 1 ? "" : "s");
}

static void
take_sight (HvTreePane *self, HvTreeSight *sight)
{
  const HvTreeAction *action = sight->tag;

  hv_tree_table_show (self->table, sight);
  hv_tree_pane_update_actions (self, sight);
  if (sight->verb == HV_VERB_FLATTEN && sight->zoom_depth == 0)
    hv_state_set_int (hv_run_get_state (self->run), self->spec->name, "flattening", (int) sight->flattening);
  if (sight->verb == HV_VERB_FIND && is_shown (self) && *hv_run_get_search_text (self->run) != '\0') {
    self->match = sight->match;
    report_match (self);
  }
  if (sight->verb == HV_VERB_REVEAL && !sight->found)
    hv_run_toast (self->run, "The selection has no row in this tree");
  if (sight->copied != NULL)
    copy_to_clipboard (self, sight);
  share_selection (self, sight);
  if (action != NULL && action->then != NULL)
    action->then (self, sight, action->argument);
}

static void
deliver (gpointer owner, gpointer answer, const GError *error)
{
  HvTreePane *self = owner;

  /* A damaged file fails again at every scroll, and once is enough to say so. */
  if (error != NULL && g_strcmp0 (self->last_error, error->message) != 0)
    hv_run_report_error (self->run, error);
  g_free (self->last_error);
  self->last_error = error != NULL ? g_strdup (error->message) : NULL;
  if (answer != NULL)
    take_sight (self, answer);
  if (error == NULL)
    refresh (self);
  update_busy (self);
}

/* What the hot path follows. The largest ratio or minimum is not where the cost is, so for these it is the
 * metric that the run opens with. */
static HvMeasure
get_cost_measure (HvTreePane *self)
{
  HvDb *db = hv_run_get_db (self->run);
  HvMeasure measure = hv_run_get_measure (self->run);

  if (measure.metric == HV_NONE)
    return measure;

  HvAggregation how = hv_db_get_metrics (db, NULL)[measure.metric].aggregation;
  return how == HV_AGGREGATE_SUM || how == HV_AGGREGATE_MAX
             ? measure
             : (HvMeasure){hv_db_get_default_metric (db), measure.flavour, FALSE};
}

void
hv_tree_pane_send (HvTreePane *self, HvTreeVerb verb, gint64 argument, const HvTreeAction *action)
{
  static const HvQuestionKind in_turn = {hv_tree_command_answer, deliver,
                                         (GDestroyNotify) hv_tree_command_free,
                                         (GDestroyNotify) hv_tree_sight_free, .merge = hv_tree_command_merge};
  static const HvQuestionKind newest = {hv_tree_command_answer, deliver,
                                        (GDestroyNotify) hv_tree_command_free,
                                        (GDestroyNotify) hv_tree_sight_free, .supersedes = TRUE};
  HvTreeCommand *command = hv_tree_command_new (self->worker, verb, argument);
  const HvTreeSight *sight = hv_tree_table_get_layout (self->table)->sight;

  hv_tree_table_describe_screen (self->table, command);
  if (hv_asker_is_busy (self->asker))
    command->top = HV_NONE;
  command->tag = action;
  command->profile = hv_profile_ref (hv_run_get_profile (self->run));
  command->measure = get_cost_measure (self);
  command->order = self->order;
  if (verb == HV_VERB_SELECT || verb == HV_VERB_TOGGLE)
    command->position = sight != NULL ? hv_tree_sight_find (sight, (HvRowId) argument) : HV_NONE;
  if (verb == HV_VERB_FIND)
    command->text = g_strdup (hv_run_get_search_text (self->run));
  if (verb == HV_VERB_REVEAL)
    command->target = hv_target_ref (hv_run_get_target (self->run));
  if (verb == HV_VERB_COPY)
    command->all_columns = hv_columns_dup_range (self->columns, 0, G_MAXUINT);
  self->order_is_new = FALSE;
  hv_asker_ask (self->asker,
                verb == HV_VERB_REVEAL || (verb == HV_VERB_FIND && argument == 0) ? &newest : &in_turn,
                command);
  update_busy (self);
}

/* The first real question has to wait until the tree is shown and has a size. */
static void
prepare (HvTreePane *self)
{
  static const HvQuestionKind kind = {hv_tree_command_prepare, deliver,
                                      (GDestroyNotify) hv_tree_command_free};
  HvTreeCommand *command = hv_tree_command_new (self->worker, HV_VERB_REFRESH, 0);

  command->profile = hv_profile_ref (hv_run_get_profile (self->run));
  command->order = self->order;
  command->columns = hv_columns_dup_range (self->columns, 0, PREPARED_COLUMNS);
  hv_asker_ask (self->asker, &kind, command);
  update_busy (self);
}

void
hv_tree_pane_cancel (HvTreePane *self)
{
  if (!hv_asker_is_busy (self->asker))
    return;
  hv_asker_cancel (self->asker);
  hv_tree_pane_send (self, HV_VERB_REFRESH, 0, NULL);
}

static void
set_order (HvTreePane *self, guint index, gboolean descending)
{
  self->order.column = index != HV_NONE ? *hv_columns_get (self->columns, index) : (HvColumn){{HV_NONE}};
  self->order.descending = descending;
  self->order_is_new = TRUE;
  hv_tree_table_update_header (self->table, self->order);
  refresh (self);
}

void
hv_tree_pane_sort_by (HvTreePane *self, guint index)
{
  gboolean again = index == hv_columns_find (self->columns, &self->order.column);

  hv_tree_table_scroll_to_column (self->table, index, FALSE);
  set_order (self, index, again ? !self->order.descending : index != HV_NONE);
  if (index != HV_NONE)
    hv_run_set_measure (self->run, self->order.column.measure);
}

static void
sort_by_measure (HvTreePane *self)
{
  guint index = hv_columns_find_measure (self->columns, hv_run_get_measure (self->run));

  if (index == HV_NONE && hv_columns_get_n (self->columns) > 0)
    index = 0;
  hv_tree_table_scroll_to_column (self->table, index, TRUE);
  set_order (self, index, index != HV_NONE);
}

static void
on_measure_changed (HvTreePane *self)
{
  HvColumn selected = {hv_run_get_measure (self->run), self->order.column.statistic};

  if (!hv_column_equal (&selected, &self->order.column))
    sort_by_measure (self);
}

static void
on_columns_changed (HvTreePane *self)
{
  if (self->order.column.measure.metric != HV_NONE &&
      hv_columns_find (self->columns, &self->order.column) == HV_NONE) {
    sort_by_measure (self);
    return;
  }
  hv_tree_table_update_header (self->table, self->order);
  refresh (self);
}

/* Returns whether there was a request to follow. */
static gboolean
follow_reveal_request (HvTreePane *self)
{
  guint request = hv_run_get_reveal_request (self->run);

  if (request == 0 || request == self->reveal_request || !is_shown (self))
    return FALSE;
  self->reveal_request = request;
  if (hv_run_get_selector (self->run) == self)
    return FALSE;
  hv_tree_pane_send (self, HV_VERB_REVEAL, 0, NULL);
  return TRUE;
}

static void
find (HvTreePane *self, int direction)
{
  g_free (self->searched);
  self->searched = g_strdup (hv_run_get_search_text (self->run));
  if (*self->searched != '\0')
    hv_tree_pane_send (self, HV_VERB_FIND, direction, NULL);
}

static void
on_search_changed (HvTreePane *self)
{
  hv_tree_table_redraw (self->table);
  g_clear_pointer (&self->searched, g_free);
  if (is_shown (self))
    find (self, 0);
}

static void
on_search_step (HvTreePane *self, gboolean backwards)
{
  if (is_shown (self))
    find (self, backwards ? -1 : 1);
}

static void
forget_match (HvTreePane *self)
{
  self->match = (HvMatch){HV_NONE, HV_NONE, HV_NONE};
}

static void
on_profile_changed (HvTreePane *self)
{
  forget_match (self);
  if (is_shown (self))
    report_match (self);
  refresh (self);
}

static void
on_table_command (HvTreePane *self, HvTreeVerb verb, guint argument)
{
  if (verb == HV_VERB_REFRESH)
    refresh (self);
  else
    hv_tree_pane_send (self, verb, argument, NULL);
}

static void
hv_tree_pane_map (GtkWidget *widget)
{
  HvTreePane *self = HV_TREE_PANE (widget);
  const HvTreeSight *sight = hv_tree_table_get_layout (self->table)->sight;
  const char *text = hv_run_get_search_text (self->run);
  gboolean has_searched = *text != '\0' && g_strcmp0 (self->searched, text) == 0;

  GTK_WIDGET_CLASS (hv_tree_pane_parent_class)->map (widget);
  if (!has_searched)
    forget_match (self);
  report_match (self);
  if (follow_reveal_request (self))
    return;
  /* What the other panes show should be the row that is seen to be selected. */
  if (sight != NULL && sight->target != NULL)
    hv_run_select_target (self->run, sight->target, self);
  if (!has_searched)
    find (self, 0);
  refresh (self);
}

static gboolean
hv_tree_pane_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (HV_TREE_PANE (widget)->table));
}

static HvExportOffer *
make_offer (HvExportable *exportable)
{
  HvTreePane *self = HV_TREE_PANE (exportable);
  const HvTreeSight *sight = hv_tree_table_get_layout (self->table)->sight;
  HvExportOffer *offer = hv_export_offer_new (self->spec->name, self->spec->title);

  offer->profile = hv_profile_ref (hv_run_get_profile (self->run));
  offer->view = self->spec->view;
  offer->columns = hv_columns_dup_range (self->columns, 0, G_MAXUINT);
  offer->sort = self->order.column;
  offer->descending = self->order.descending;
  offer->flattening = sight != NULL && sight->zoom_depth == 0 ? sight->flattening : 0;
  return offer;
}

static void
init_exportable (HvExportableInterface *interface)
{
  interface->make_offer = make_offer;
}

static void
hv_tree_pane_dispose (GObject *object)
{
  HvTreePane *self = HV_TREE_PANE (object);

  g_clear_pointer (&self->asker, hv_asker_free);
  g_clear_pointer (&self->worker, hv_tree_worker_unref);
  g_clear_handle_id (&self->busy_timeout, g_source_remove);
  hv_widget_unparent_children (GTK_WIDGET (self));
  g_clear_object (&self->actions);
  g_clear_object (&self->run);
  g_clear_pointer (&self->searched, g_free);
  g_clear_pointer (&self->last_error, g_free);
  G_OBJECT_CLASS (hv_tree_pane_parent_class)->dispose (object);
}

static void
hv_tree_pane_class_init (HvTreePaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_tree_pane_dispose;
  widget_class->map = hv_tree_pane_map;
  widget_class->focus = hv_container_focus;
  widget_class->grab_focus = hv_tree_pane_grab_focus;
  gtk_widget_class_set_layout_manager_type (widget_class, GTK_TYPE_BIN_LAYOUT);
}

static void
hv_tree_pane_init (HvTreePane *self)
{
  self->asker = hv_asker_new_serial (self);
  self->busy_label =
      g_object_new (GTK_TYPE_LABEL, "label", "Working… Esc stops it", "halign", GTK_ALIGN_CENTER, "valign",
                    GTK_ALIGN_END, "can-target", FALSE, "visible", FALSE, NULL);
  gtk_widget_add_css_class (self->busy_label, "busy");
  gtk_widget_set_parent (self->busy_label, GTK_WIDGET (self));
}

/* The table, under what must be said of its call paths. */
static GtkWidget *
wrap_table (HvTreePane *self)
{
  const char *caveat = hv_outline_get_caveat (hv_run_get_db (self->run), self->spec->view);
  if (caveat == NULL)
    return GTK_WIDGET (self->table);

  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", caveat, "xalign", 0.0, "ellipsize",
                                   PANGO_ELLIPSIZE_END, "tooltip-text", caveat, NULL);

  gtk_widget_add_css_class (label, "caveat");
  gtk_widget_set_vexpand (GTK_WIDGET (self->table), TRUE);
  gtk_box_append (GTK_BOX (box), label);
  gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->table));
  return box;
}

GtkWidget *
hv_tree_pane_new (HvRun *run, const HvTreeSpec *spec)
{
  HvTreePane *self = g_object_new (HV_TYPE_TREE_PANE, NULL);
  int flattening =
      hv_state_get_int (hv_run_get_state (run), spec->name, "flattening", 0, 0, FLAT_FUNCTION_LEVEL);

  self->spec = spec;
  self->run = g_object_ref (run);
  self->columns = hv_columns_get_for_run (run);
  self->worker = hv_tree_worker_new (spec->view, spec->start_on_hot_path, flattening);
  self->table = hv_tree_table_new (run, spec->title, spec->call_site);
  gtk_widget_insert_after (wrap_table (self), GTK_WIDGET (self), NULL);
  hv_tree_pane_add_actions (self);
  sort_by_measure (self);
  prepare (self);
  hv_look_ahead_start (run);

  hv_watch (self, self->table, "command", G_CALLBACK (on_table_command));
  hv_watch (self, self->table, "header-clicked", G_CALLBACK (hv_tree_pane_sort_by));
  hv_watch (self, self->columns, "changed", G_CALLBACK (on_columns_changed));
  hv_watch (self, run, "profile-changed", G_CALLBACK (on_profile_changed));
  hv_watch (self, run, "measure-changed", G_CALLBACK (on_measure_changed));
  hv_watch (self, run, "target-changed", G_CALLBACK (follow_reveal_request));
  hv_watch (self, run, "search-changed", G_CALLBACK (on_search_changed));
  hv_watch (self, run, "search-step", G_CALLBACK (on_search_step));
  return GTK_WIDGET (self);
}
