#include "views/sql/sql-page.h"

#include "base/units.h"
#include "views/common/access.h"
#include "views/common/asker.h"
#include "views/common/code-view.h"
#include "views/common/exportable.h"
#include "views/sql/examples.h"
#include "views/sql/result-grid.h"

#define STATE_GROUP "sql"

struct _HvSqlPage {
  AdwBin parent;
  HvRun *run;
  HvAsker *asker;
  char *sql; /* of the running query or the result; NULL when there is neither */

  GtkTextView *editor;
  GMenu *examples;
  GtkSpinner *spinner;
  GtkLabel *status;
  GtkStack *stack;
  GtkLabel *message;
  HvResultGrid *grid;
};

static HvExportOffer *
make_offer (HvExportable *exportable)
{
  HvSqlPage *self = HV_SQL_PAGE (exportable);

  if (self->sql == NULL)
    return NULL;

  HvExportOffer *offer = hv_export_offer_new ("query", "Query result");
  offer->db = hv_db_ref (hv_run_get_db (self->run));
  offer->sql = g_strdup (self->sql);
  return offer;
}

static void
exportable_init (HvExportableInterface *interface)
{
  interface->make_offer = make_offer;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (HvSqlPage, hv_sql_page, ADW_TYPE_BIN,
                               G_IMPLEMENT_INTERFACE (HV_TYPE_EXPORTABLE, exportable_init))

static void
show_status (HvSqlPage *self, gboolean running, const char *text)
{
  gtk_spinner_set_spinning (self->spinner, running);
  gtk_widget_set_visible (GTK_WIDGET (self->spinner), running);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "sql.cancel", running);
  gtk_label_set_text (self->status, text);
}

static void
show_message (HvSqlPage *self, const char *text, gboolean is_error)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  const char *classes[] = {is_error ? "error" : "dim-label", NULL};

  g_clear_pointer (&self->sql, g_free);
  show_status (self, FALSE, "");
  gtk_label_set_text (self->message, valid);
  gtk_widget_set_css_classes (GTK_WIDGET (self->message), classes);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->message));
}

static void
deliver (gpointer owner, gpointer data, const GError *error)
{
  HvSqlPage *self = owner;
  g_autoptr (HvSqlAnswer) answer = data;

  if (answer == NULL) {
    show_message (self, error->message, TRUE);
    return;
  }

  gboolean cut = answer->more_rows || answer->more_columns;
  g_autofree char *status =
      g_strdup_printf ("%s%u row%s in %s%s%s", answer->more_rows ? "First " : "", answer->n_rows,
                       answer->n_rows == 1 ? "" : "s", hv_format_value (answer->seconds, "s").text,
                       answer->more_columns ? ", first " G_STRINGIFY (HV_SQL_MAX_COLUMNS) " columns" : "",
                       cut ? ". Export the result to get all" : "");
  show_status (self, FALSE, status);
  hv_result_grid_show (self->grid, answer);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->grid));
}

static char *
dup_editor_text (HvSqlPage *self)
{
  char *text;

  g_object_get (gtk_text_view_get_buffer (self->editor), "text", &text, NULL);
  return text;
}

static void
save_text (HvSqlPage *self)
{
  g_autofree char *text = dup_editor_text (self);

  hv_state_set_string (hv_run_get_state (self->run), STATE_GROUP, "text", text);
}

static void
run_query (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  static const HvQuestionKind kind = {hv_sql_question_answer, deliver, hv_sql_question_free,
                                      hv_sql_answer_unref};
  HvSqlPage *self = HV_SQL_PAGE (widget);

  g_free (self->sql);
  self->sql = dup_editor_text (self);
  show_status (self, TRUE, "Running…");
  hv_asker_ask (self->asker, &kind, hv_sql_question_new (hv_run_get_db (self->run), self->sql));
}

static void
cancel_query (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
  hv_asker_cancel (HV_SQL_PAGE (widget)->asker);
  show_message (HV_SQL_PAGE (widget), "The query was cancelled", FALSE);
}

/* As one step that Undo takes back, so that picking an example loses nothing. */
static void
load_example (HvSqlPage *self, const HvSqlExample *example)
{
  HvMetricId metric = hv_run_get_measure (self->run).metric;
  g_autofree char *sql = hv_sql_example_dup_text (
      example, metric != HV_NONE ? hv_db_get_metrics (hv_run_get_db (self->run), NULL)[metric].name : NULL);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->editor);
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_bounds (buffer, &start, &end);
  gtk_text_buffer_begin_user_action (buffer);
  gtk_text_buffer_delete (buffer, &start, &end);
  gtk_text_buffer_insert (buffer, &start, sql, -1);
  gtk_text_buffer_end_user_action (buffer);
  run_query (GTK_WIDGET (self), NULL, NULL);
}

static void
pick_example (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *index)
{
  load_example (HV_SQL_PAGE (widget), &hv_sql_examples[g_variant_get_int32 (index)]);
}

static gboolean
hv_sql_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (HV_SQL_PAGE (widget)->editor));
}

static void
hv_sql_page_dispose (GObject *object)
{
  HvSqlPage *self = HV_SQL_PAGE (object);

  g_clear_pointer (&self->asker, hv_asker_free);
  g_clear_pointer (&self->sql, g_free);
  G_OBJECT_CLASS (hv_sql_page_parent_class)->dispose (object);
  g_clear_object (&self->run);
}

static void
hv_sql_page_class_init (HvSqlPageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_sql_page_dispose;
  widget_class->focus = hv_container_focus;
  widget_class->grab_focus = hv_sql_page_grab_focus;
  hv_code_view_register ();
  g_type_ensure (HV_TYPE_RESULT_GRID);
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/sql-page.ui");
  gtk_widget_class_bind_template_child (widget_class, HvSqlPage, editor);
  gtk_widget_class_bind_template_child (widget_class, HvSqlPage, examples);
  gtk_widget_class_bind_template_child (widget_class, HvSqlPage, spinner);
  gtk_widget_class_bind_template_child (widget_class, HvSqlPage, status);
  gtk_widget_class_bind_template_child (widget_class, HvSqlPage, stack);
  gtk_widget_class_bind_template_child (widget_class, HvSqlPage, message);
  gtk_widget_class_bind_template_child (widget_class, HvSqlPage, grid);
  gtk_widget_class_install_action (widget_class, "sql.run", NULL, run_query);
  gtk_widget_class_install_action (widget_class, "sql.cancel", NULL, cancel_query);
  gtk_widget_class_install_action (widget_class, "sql.example", "i", pick_example);
}

static void
hv_sql_page_init (HvSqlPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->asker = hv_asker_new (self);

  GtkSourceBuffer *buffer = GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (self->editor));
  hv_code_view_set_up (GTK_SOURCE_VIEW (self->editor));
  hv_code_view_set_language (buffer, "query.sql");
  for (int i = 0; hv_sql_examples[i].title != NULL; i++) {
    g_autofree char *action = g_strdup_printf ("sql.example(%d)", i);

    g_menu_append (self->examples, hv_sql_examples[i].title, action);
  }
}

GtkWidget *
hv_sql_page_new (HvRun *run)
{
  HvSqlPage *self = g_object_new (HV_TYPE_SQL_PAGE, NULL);
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->editor);
  g_autofree char *saved = hv_state_dup_string (hv_run_get_state (run), STATE_GROUP, "text");

  self->run = g_object_ref (run);
  /* A saved query waits to be asked for: it may be the one that took too long. */
  if (saved != NULL) {
    gtk_text_buffer_set_text (buffer, saved, -1);
    show_message (self, "Press Ctrl+Enter to run the query", FALSE);
  } else {
    load_example (self, &hv_sql_examples[0]);
  }
  g_signal_connect_object (buffer, "changed", G_CALLBACK (save_text), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
