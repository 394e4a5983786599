#include "app/run-tab.h"

#include "app/options.h"
#include "app/path-list.h"
#include "app/recent.h"
#include "app/selection-bar.h"
#include "app/state-file.h"
#include "app/view-stack.h"
#include "loader/loader.h"
#include "views/common/asker.h"
#include "views/common/widgets.h"

#define PROGRESS_INTERVAL_MS 100

struct _HvRunTab {
  AdwBin parent;
  char *path;
  HvAsker *asker;
  HvJob *job;
  guint progress_timeout;
  gboolean failed;
  HvRun *run;
  HvAutosave *autosave;
  AdwViewStack *pages;

  AdwToastOverlay *toasts;
  GtkStack *stack;
  AdwStatusPage *loading_page;
  GtkProgressBar *progress;
  AdwStatusPage *error_page;
  GtkLabel *error_label;
  GtkBox *workbench;
};

G_DEFINE_FINAL_TYPE (HvRunTab, hv_run_tab, ADW_TYPE_BIN)

static guint finished_signal;

typedef struct {
  char *path;
  HvJob *job;
} Question;

typedef struct {
  HvRun *run;
  GStrv others;
  char *state_name;
} Opened;

static void
question_free (gpointer data)
{
  Question *question = data;

  g_free (question->path);
  hv_job_unref (question->job);
  g_free (question);
}

static void
opened_free (Opened *opened)
{
  g_clear_object (&opened->run);
  g_strfreev (opened->others);
  g_free (opened->state_name);
  g_free (opened);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Opened, opened_free)

static gpointer
open_run (gpointer data, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  Question *question = data;
  g_autoptr (Opened) opened = g_new0 (Opened, 1);
  const HvLoadOptions *options = &hv_window_options_get ()->load;
  g_autoptr (HvDb) db = hv_load (question->path, options, question->job, &opened->others, error);

  if (db == NULL)
    return NULL;

  /* By its main file, a run finds its state whether it was opened by that, by its folder or as a database. */
  const char *input = hv_db_get_property (db, "input");
  opened->state_name = hv_state_file_name_for_run (input != NULL ? input : question->path);

  g_autoptr (HvState) state = hv_state_file_read (opened->state_name);
  hv_job_begin (question->job, "Opening", 0);
  opened->run = hv_run_new (db, question->path, options, state, error);
  if (opened->run == NULL)
    return NULL;
  hv_recent_add (question->path);
  return g_steal_pointer (&opened);
}

static void
show_message (HvRunTab *self, const char *text, gboolean is_error)
{
  g_autofree char *markup = hv_markup_from_text (text);
  AdwToast *toast = adw_toast_new (markup);

  adw_toast_set_timeout (toast, is_error ? 10 : 3);
  adw_toast_set_priority (toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_overlay_add_toast (self->toasts, toast);
}

static void
show_page_around (HvRunTab *self, const char *name)
{
  for (const HvPane *pane = hv_panes; pane->name != NULL; pane++)
    if (g_str_equal (pane->name, name) && pane->place != HV_PLACE_PAGE && pane->place != HV_PLACE_TOOL &&
        g_strcmp0 (adw_view_stack_get_visible_child_name (self->pages), "profile") != 0) {
      /* Asked again, since the page may only now have been made and did not hear the first request. */
      adw_view_stack_set_visible_child_name (self->pages, "profile");
      hv_run_show_view (self->run, name);
    }
}

static void
show_run (HvRunTab *self, Opened *opened)
{
  self->run = g_object_ref (opened->run);
  self->autosave = hv_autosave_new (opened->state_name, hv_run_get_state (self->run));
  g_signal_connect_object (self->run, "message", G_CALLBACK (show_message), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->run, "show-view", G_CALLBACK (show_page_around), self, G_CONNECT_SWAPPED);

  HvSelectionBar *bar = hv_selection_bar_new (self->run, opened->others);
  self->pages = hv_view_stack_new (self->run, HV_PLACE_PAGE, "page", hv_selection_bar_get_toolbar_slot (bar));
  gtk_box_append (self->workbench, GTK_WIDGET (bar));
  gtk_box_append (self->workbench, GTK_WIDGET (self->pages));
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->workbench));
  hv_run_report_restoring (self->run);
}

static void
deliver_run (gpointer owner, gpointer answer, const GError *error)
{
  HvRunTab *self = owner;
  g_autoptr (Opened) opened = answer;

  g_clear_handle_id (&self->progress_timeout, g_source_remove);
  self->failed = opened == NULL;
  if (self->failed) {
    g_autofree char *message = g_utf8_make_valid (error->message, -1);

    gtk_label_set_text (self->error_label, message);
    gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->error_page));
  } else {
    show_run (self, opened);
  }
  g_signal_emit (self, finished_signal, 0);
}

/* The first call also brings up the page, so a run that opens at once does not flash a progress bar. */
static gboolean
show_progress (gpointer data)
{
  HvRunTab *self = data;
  const char *phase;
  double fraction = hv_job_get_progress (self->job, &phase);

  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->loading_page));
  gtk_progress_bar_set_text (self->progress, phase);
  if (fraction < 0)
    gtk_progress_bar_pulse (self->progress);
  else
    gtk_progress_bar_set_fraction (self->progress, fraction);
  return G_SOURCE_CONTINUE;
}

static void
start_loading (HvRunTab *self)
{
  static const HvQuestionKind kind = {open_run, deliver_run, question_free, (GDestroyNotify) opened_free};
  Question *question = g_new (Question, 1);

  g_clear_pointer (&self->job, hv_job_unref);
  self->job = hv_job_new (hv_window_options_get ()->n_threads, NULL);
  self->failed = FALSE;
  *question = (Question){g_strdup (self->path), hv_job_ref (self->job)};
  hv_asker_ask (self->asker, &kind, question);
  gtk_stack_set_visible_child_name (self->stack, "blank");
  self->progress_timeout = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);
}

static void
hv_run_tab_dispose (GObject *object)
{
  HvRunTab *self = HV_RUN_TAB (object);

  if (self->job != NULL)
    g_cancellable_cancel (hv_job_get_cancellable (self->job));
  g_clear_pointer (&self->job, hv_job_unref);
  g_clear_pointer (&self->asker, hv_asker_free);
  g_clear_handle_id (&self->progress_timeout, g_source_remove);
  G_OBJECT_CLASS (hv_run_tab_parent_class)->dispose (object);
  /* After the views, which may save something as they go. */
  g_clear_pointer (&self->autosave, hv_autosave_free);
  g_clear_object (&self->run);
  g_clear_pointer (&self->path, g_free);
  self->pages = NULL;
}

static void
hv_run_tab_class_init (HvRunTabClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_run_tab_dispose;
  finished_signal =
      g_signal_new ("finished", HV_TYPE_RUN_TAB, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/run-tab.ui");
  gtk_widget_class_bind_template_child (widget_class, HvRunTab, toasts);
  gtk_widget_class_bind_template_child (widget_class, HvRunTab, stack);
  gtk_widget_class_bind_template_child (widget_class, HvRunTab, loading_page);
  gtk_widget_class_bind_template_child (widget_class, HvRunTab, progress);
  gtk_widget_class_bind_template_child (widget_class, HvRunTab, error_page);
  gtk_widget_class_bind_template_child (widget_class, HvRunTab, error_label);
  gtk_widget_class_bind_template_child (widget_class, HvRunTab, workbench);
  gtk_widget_class_bind_template_callback (widget_class, start_loading);
}

static void
hv_run_tab_init (HvRunTab *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->asker = hv_asker_new (self);
  hv_widget_hide_from_readers_while_unmapped (GTK_WIDGET (self));
  hv_widget_hide_from_readers_while_unmapped (GTK_WIDGET (self->loading_page));
  hv_widget_hide_from_readers_while_unmapped (GTK_WIDGET (self->error_page));
}

HvRunTab *
hv_run_tab_new (const char *path)
{
  HvRunTab *self = g_object_new (HV_TYPE_RUN_TAB, NULL);
  g_autofree char *title = hv_path_dup_title (path);
  g_autofree char *markup = hv_markup_from_text (title);

  self->path = g_strdup (path);
  adw_status_page_set_description (self->loading_page, markup);
  start_loading (self);
  return self;
}

const char *
hv_run_tab_get_path (HvRunTab *self)
{
  return self->path;
}

gboolean
hv_run_tab_has_failed (HvRunTab *self)
{
  return self->failed;
}

HvRun *
hv_run_tab_get_run (HvRunTab *self)
{
  return self->run;
}

AdwViewStack *
hv_run_tab_get_pages (HvRunTab *self)
{
  return self->pages;
}

void
hv_run_tab_focus (HvRunTab *self)
{
  if (self->pages != NULL)
    hv_view_stack_focus (self->pages);
}
