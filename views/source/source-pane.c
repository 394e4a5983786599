#include "views/source/source-pane.h"

#include "db/comparison/comparison.h"
#include "views/chart/chart.h"
#include "views/common/asker.h"
#include "views/common/code-view.h"
#include "views/common/widgets.h"
#include "views/source/cost-gutter.h"
#include "views/source/find-bar.h"
#include "views/source/line-mark.h"
#include "views/source/source-query.h"

#define STATE_GROUP "source"
#define MAX_FOLDERS 8

struct _HvSourcePane {
  AdwBin parent;
  HvRun *run;
  HvAsker *asker;
  HvStringId file; /* whose text is in the buffer, or 0 */
  guint32 line;
  gboolean clicked; /* the user chose the line, so the row that it selects must not lead away from it */
  gboolean follow;  /* the next answer is for a new selection */
  HvLineMark *mark;
  HvCostGutter *gutter;
  GtkFileChooserNative *chooser;

  GtkLabel *place;
  GtkLabel *summary;
  GtkToggleButton *call_site;
  GtkToggleButton *find_button;
  HvFindBar *find_bar;
  GtkStack *stack;
  GtkTextView *view;
  GtkLabel *notice;
  GtkLabel *notice_detail;
  GtkWidget *locate_button;
  GtkWidget *bar_locate_button;
};

G_DEFINE_FINAL_TYPE (HvSourcePane, hv_source_pane, ADW_TYPE_BIN)

/* Most runs have no sources at hand, so the pane is only its bar until a file has been found. It then stays
 * open, lest the tree below it jump with every selection. */
static void
set_open (HvSourcePane *self, gboolean open)
{
  gtk_widget_set_visible (GTK_WIDGET (self->stack), open);
  gtk_widget_set_visible (GTK_WIDGET (self->find_button), open);
  gtk_widget_set_visible (self->bar_locate_button, FALSE);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), NULL);
}

static void
show_notice (HvSourcePane *self, const char *notice, const char *detail, gboolean can_locate)
{
  g_autofree char *valid = g_utf8_make_valid (detail, -1);
  gboolean in_bar = !gtk_widget_get_visible (GTK_WIDGET (self->stack));

  self->file = 0;
  gtk_label_set_text (self->notice, notice);
  gtk_label_set_text (self->notice_detail, valid);
  gtk_label_set_text (self->summary, in_bar ? notice : "");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), in_bar ? valid : NULL);
  gtk_widget_set_visible (self->bar_locate_button, can_locate && in_bar);
  gtk_widget_set_visible (self->locate_button, can_locate);
  gtk_toggle_button_set_active (self->find_button, FALSE);
  gtk_widget_set_sensitive (GTK_WIDGET (self->find_button), FALSE);
  gtk_stack_set_visible_child_name (self->stack, "notice");
}

static char *
dup_file_name (HvSourcePane *self, HvStringId file)
{
  return g_path_get_basename (hv_db_get_string (hv_run_get_db (self->run), file));
}

static void
show_place (HvSourcePane *self, HvStringId file, guint32 line, gboolean in_caller)
{
  g_autofree char *name = dup_file_name (self, file);
  g_autofree char *text = g_strdup_printf ("%s:%u%s", name, line, in_caller ? " (caller)" : "");

  gtk_label_set_text (self->place, file != 0 ? text : "Source");
}

static void
show_summary (HvSourcePane *self)
{
  HvMeasure measure = hv_run_get_measure (self->run);
  g_autofree char *cost = hv_cost_gutter_describe_line (self->gutter, self->line);

  if (measure.metric == HV_NONE)
    return;

  g_autofree char *title = hv_chart_dup_measure_title (hv_run_get_db (self->run), measure);
  g_autofree char *text =
      g_strdup_printf ("%s, %s%s%s", title, measure.flavour == HV_INCLUSIVE ? "inclusive" : "exclusive",
                       cost != NULL ? ": " : "", cost != NULL ? cost : "");
  gtk_label_set_text (self->summary, text);
}

static void
show_text (HvSourcePane *self, const HvSourceAnswer *answer)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  const char *recorded = hv_db_get_string (hv_run_get_db (self->run), answer->file);
  g_autofree char *origin = answer->origin != NULL ? g_filename_display_name (answer->origin)
                                                   : g_strconcat (recorded, ", stored in the database", NULL);

  self->file = answer->file;
  set_open (self, TRUE);
  hv_state_set_boolean (hv_run_get_state (self->run), STATE_GROUP, "found", TRUE);
  hv_code_view_set_language (GTK_SOURCE_BUFFER (buffer), recorded);
  gtk_text_buffer_set_text (buffer, answer->text, -1);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->place), origin);
  gtk_widget_set_sensitive (GTK_WIDGET (self->find_button), TRUE);
  gtk_stack_set_visible_child_name (self->stack, "text");
  if (answer->n_left_out > 0)
    hv_run_toast (self->run, "The costs of this file’s %u cheapest lines stay on the host",
                  answer->n_left_out);
}

static void
show_problem (HvSourcePane *self, const HvSourceAnswer *answer)
{
  g_autofree char *name = dup_file_name (self, answer->file);
  gboolean missing = g_error_matches (answer->problem, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_autofree char *notice = g_strdup_printf (missing ? "%s was not found" : "%s cannot be shown", name);

  show_notice (self, notice,
               missing ? hv_db_get_string (hv_run_get_db (self->run), answer->file)
                       : answer->problem->message,
               missing);
}

static void
deliver (gpointer owner, gpointer data, const GError *error)
{
  HvSourcePane *self = owner;
  HvSourceAnswer *answer = data;
  HvMetricId metric = hv_run_get_measure (self->run).metric;

  if (answer == NULL) {
    hv_run_report_error (self->run, error);
    return;
  }
  if (self->follow)
    show_place (self, answer->file, answer->line, answer->in_caller);
  if (answer->file == 0 || answer->problem != NULL)
    gtk_widget_set_tooltip_text (GTK_WIDGET (self->place), NULL);

  if (answer->file == 0) {
    show_notice (self, "No source for this row", "Select a function, loop or line that was built with -g.",
                 FALSE);
  } else if (answer->problem != NULL) {
    show_problem (self, answer);
  } else {
    if (answer->text != NULL)
      show_text (self, answer);
    hv_cost_gutter_set_costs (
        self->gutter, answer->costs, answer->total,
        metric != HV_NONE ? hv_db_get_metrics (hv_run_get_db (self->run), NULL)[metric].unit : "",
        hv_db_get_change (hv_run_get_db (self->run), metric).role == HV_ROLE_DIFFERENCE);
    if (self->follow) {
      self->line = answer->line;
      hv_line_mark_go_to (self->mark, self->line);
    }
    show_summary (self);
  }
  self->follow = FALSE;
  hv_source_answer_free (answer);
}

static GStrv
dup_folders (HvSourcePane *self)
{
  g_autoptr (GVariant) saved =
      hv_state_dup_variant (hv_run_get_state (self->run), STATE_GROUP, "folders", "aay");

  return saved != NULL ? g_variant_dup_bytestring_array (saved, NULL) : g_new0 (char *, 1);
}

static void
refresh (HvSourcePane *self)
{
  static const HvQuestionKind kind = {hv_source_question_answer, deliver, hv_source_question_free,
                                      hv_source_answer_free};
  HvTarget *target = hv_run_get_target (self->run);

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  HvSourceQuestion *question = g_new (HvSourceQuestion, 1);
  self->follow |= self->file == 0;
  *question = (HvSourceQuestion){
      .profile = hv_profile_ref (hv_run_get_profile (self->run)),
      .measure = hv_run_get_measure (self->run),
      .target = self->follow && target != NULL ? hv_target_ref (target) : NULL,
      .call_site = gtk_toggle_button_get_active (self->call_site),
      .shown_file = self->file,
      .shown_line = self->line,
      .options = hv_run_get_load_options (self->run),
      .folders = dup_folders (self),
  };
  hv_asker_ask (self->asker, &kind, question);
}

static void
follow_target (HvSourcePane *self)
{
  self->clicked = FALSE;
  self->follow = TRUE;
  refresh (self);
}

static gboolean
stands_on_line (HvSourcePane *self, const HvRow *row)
{
  return (row->file == self->file && row->line == self->line) ||
         (row->call_file == self->file && row->call_line == self->line);
}

static void
on_target_changed (HvSourcePane *self)
{
  HvTarget *target = hv_run_get_target (self->run);

  if (hv_run_get_selector (self->run) != self &&
      !(self->clicked && target != NULL && stands_on_line (self, hv_target_get_row (target))))
    follow_target (self);
}

static void
on_side_toggled (HvSourcePane *self)
{
  if (self->run == NULL)
    return;
  hv_state_set_boolean (hv_run_get_state (self->run), STATE_GROUP, "call-site",
                        gtk_toggle_button_get_active (self->call_site));
  follow_target (self);
}

/* A line with no cost of its own, as all are in an instrumented run, stands for the function around it. */
static const HvLineCost *
find_cost_at (HvSourcePane *self, guint32 line)
{
  const HvTree *tree = hv_profile_get_tree (hv_run_get_profile (self->run));
  const HvFunction *functions = hv_db_get_functions (hv_run_get_db (self->run), NULL);

  for (guint32 above = line; above > 0; above--) {
    const HvLineCost *cost = hv_cost_gutter_find_line (self->gutter, above);

    if (cost == NULL || cost->context >= tree->n)
      continue;

    const HvFunction *function = &functions[tree->function[cost->context]];
    if (above == line ||
        (hv_context_kind_is_frame (tree->kind[cost->context]) && function->file == self->file &&
         function->line == above && (function->end_line == 0 || function->end_line >= line)))
      return cost;
  }
  return NULL;
}

static void
select_line (HvSourcePane *self, const GtkTextIter *iter)
{
  guint32 line = (guint32) gtk_text_iter_get_line (iter) + 1;
  const HvLineCost *cost = find_cost_at (self, line);

  if (cost == NULL || hv_asker_is_busy (self->asker))
    return;

  g_autoptr (HvTarget) target = hv_target_new_context (hv_run_get_profile (self->run), cost->context);
  self->clicked = TRUE;
  self->line = cost->line;
  hv_line_mark_set (self->mark, self->line);
  show_place (self, self->file, cost->line, FALSE);
  show_summary (self);
  hv_run_reveal_target (self->run, target, self);
}

/* A drag selects text to copy and leaves the row alone. */
static gboolean
select_cursor_line (HvSourcePane *self)
{
  GtkTextIter start;
  GtkTextIter end;

  if (!gtk_text_buffer_get_selection_bounds (gtk_text_view_get_buffer (self->view), &start, &end))
    select_line (self, &start);
  return TRUE;
}

/* The text view claims every click, so a gesture of ours would never see the release. */
static gboolean
on_event (HvSourcePane *self, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type (event);

  if (type == GDK_BUTTON_RELEASE && gdk_button_event_get_button (event) == GDK_BUTTON_PRIMARY)
    select_cursor_line (self);
  if (type == GDK_KEY_PRESS && gdk_key_event_get_keyval (event) == GDK_KEY_Return)
    return select_cursor_line (self);
  return FALSE;
}

static gboolean
can_activate (void)
{
  return TRUE;
}

static void
on_gutter_clicked (HvSourcePane *self, GtkTextIter *iter)
{
  gtk_text_buffer_place_cursor (gtk_text_view_get_buffer (self->view), iter);
}

static void
on_folder_chosen (HvSourcePane *self, int response)
{
  g_autoptr (GtkFileChooserNative) chooser = g_steal_pointer (&self->chooser);
  g_autoptr (GFile) folder =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (GTK_FILE_CHOOSER (chooser)) : NULL;
  g_auto (GStrv) earlier = dup_folders (self);
  const char *folders[MAX_FOLDERS] = {folder != NULL ? g_file_peek_path (folder) : NULL};
  gssize n = 1;

  if (folders[0] == NULL)
    return;
  for (char **old = earlier; *old != NULL && n < MAX_FOLDERS; old++)
    if (!g_str_equal (*old, folders[0]))
      folders[n++] = *old;
  hv_state_set_variant (hv_run_get_state (self->run), STATE_GROUP, "folders",
                        g_variant_new_bytestring_array (folders, n));
  follow_target (self);
}

static void
choose_folder (HvSourcePane *self)
{
  if (self->chooser != NULL)
    return;
  self->chooser =
      gtk_file_chooser_native_new ("Source Folder", GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))),
                                   GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, "_Select", NULL);
  g_signal_connect_object (self->chooser, "response", G_CALLBACK (on_folder_chosen), self, G_CONNECT_SWAPPED);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (self->chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (self->chooser));
}

static void
hv_source_pane_dispose (GObject *object)
{
  HvSourcePane *self = HV_SOURCE_PANE (object);

  g_clear_pointer (&self->asker, hv_asker_free);
  g_clear_pointer (&self->mark, hv_line_mark_free);
  g_clear_object (&self->chooser);
  if (self->run != NULL)
    g_signal_handlers_disconnect_by_data (self->run, self);
  g_clear_object (&self->run);
  G_OBJECT_CLASS (hv_source_pane_parent_class)->dispose (object);
}

static void
hv_source_pane_class_init (HvSourcePaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_source_pane_dispose;
  hv_code_view_register ();
  g_type_ensure (HV_TYPE_FIND_BAR);
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/source-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, HvSourcePane, place);
  gtk_widget_class_bind_template_child (widget_class, HvSourcePane, summary);
  gtk_widget_class_bind_template_child (widget_class, HvSourcePane, call_site);
  gtk_widget_class_bind_template_child (widget_class, HvSourcePane, find_button);
  gtk_widget_class_bind_template_child (widget_class, HvSourcePane, find_bar);
  gtk_widget_class_bind_template_child (widget_class, HvSourcePane, stack);
  gtk_widget_class_bind_template_child (widget_class, HvSourcePane, view);
  gtk_widget_class_bind_template_child (widget_class, HvSourcePane, notice);
  gtk_widget_class_bind_template_child (widget_class, HvSourcePane, notice_detail);
  gtk_widget_class_bind_template_child (widget_class, HvSourcePane, locate_button);
  gtk_widget_class_bind_template_child (widget_class, HvSourcePane, bar_locate_button);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
  gtk_widget_class_bind_template_callback (widget_class, on_side_toggled);
  gtk_widget_class_bind_template_callback (widget_class, on_event);
  gtk_widget_class_bind_template_callback (widget_class, choose_folder);
}

static void
hv_source_pane_init (HvSourcePane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));

  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  self->asker = hv_asker_new (self);
  self->mark = hv_line_mark_new (self->view);
  self->gutter = g_object_new (HV_TYPE_COST_GUTTER, NULL);
  gtk_text_buffer_set_enable_undo (buffer, FALSE);
  gtk_source_buffer_set_highlight_matching_brackets (GTK_SOURCE_BUFFER (buffer), FALSE);
  hv_code_view_set_up (GTK_SOURCE_VIEW (self->view));
  hv_find_bar_attach (self->find_bar, GTK_SOURCE_VIEW (self->view));
  /* Before the line numbers, which are at -30. */
  gtk_source_gutter_insert (gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self->view), GTK_TEXT_WINDOW_LEFT),
                            GTK_SOURCE_GUTTER_RENDERER (self->gutter), -40);
  g_signal_connect (self->gutter, "query-activatable", G_CALLBACK (can_activate), NULL);
  g_signal_connect_swapped (self->gutter, "activate", G_CALLBACK (on_gutter_clicked), self);
}

GtkWidget *
hv_source_pane_new (HvRun *run)
{
  HvSourcePane *self = g_object_new (HV_TYPE_SOURCE_PANE, NULL);

  gtk_toggle_button_set_active (
      self->call_site, hv_state_get_boolean (hv_run_get_state (run), STATE_GROUP, "call-site", FALSE));
  set_open (self, hv_state_get_boolean (hv_run_get_state (run), STATE_GROUP, "found", FALSE));
  self->run = g_object_ref (run);
  g_signal_connect_swapped (run, "target-changed", G_CALLBACK (on_target_changed), self);
  g_signal_connect_swapped (run, "measure-changed", G_CALLBACK (refresh), self);
  g_signal_connect_swapped (run, "profile-changed", G_CALLBACK (refresh), self);
  return GTK_WIDGET (self);
}

gboolean
hv_source_pane_has_data (HvRun *run)
{
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (hv_run_get_db (run), &n);

  for (HvFunctionId f = 0; f < n; f++)
    if (functions[f].file != 0 && functions[f].line != 0)
      return TRUE;
  return FALSE;
}
