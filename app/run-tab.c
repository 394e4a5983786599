#include "app/run-tab.h"

#include "app/link-bar.h"
#include "app/memory.h"
#include "app/path-title.h"
#include "app/selection-bar.h"
#include "app/state-file.h"
#include "app/view-stack.h"
#include "views/common/widgets.h"

#define PROGRESS_INTERVAL_MS 100

struct _HvRunTab {
  AdwBin parent;
  HvOpening *opening;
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
  GtkButton *again_button;
  GtkWidget *remote_button;
  GtkBox *workbench;
};

G_DEFINE_FINAL_TYPE (HvRunTab, hv_run_tab, ADW_TYPE_BIN)

static guint finished_signal;

static void
show_message (HvRunTab *self, const char *text, gboolean is_error)
{
  g_autofree char *markup = hv_markup_from_text (text);
  AdwToast *toast = adw_toast_new (markup);

  adw_toast_set_timeout (toast, g_getenv ("HPCVIEW_KEEP_MESSAGES") != NULL ? 0 : is_error ? 10 : 3);
  adw_toast_set_priority (toast, ADW_TOAST_PRIORITY_HIGH);
  adw_toast_overlay_add_toast (self->toasts, toast);
}

/* NULL for what is on no page. */
static const char *
get_page_around (HvPlace place)
{
  if (place == HV_PLACE_PAGE || place == HV_PLACE_TOOL)
    return NULL;
  return place == HV_PLACE_TIMELINE_PANEL || place == HV_PLACE_TIMELINE_ABOVE ? "timeline" : "profile";
}

static void
show_page_around (HvRunTab *self, const char *name)
{
  for (const HvPane *pane = hv_panes; pane->name != NULL; pane++) {
    const char *page = get_page_around (pane->place);

    if (g_str_equal (pane->name, name) && page != NULL &&
        g_strcmp0 (adw_view_stack_get_visible_child_name (self->pages), page) != 0) {
      /* Asked again, since the page may only now have been made and did not hear the first request. */
      adw_view_stack_set_visible_child_name (self->pages, page);
      hv_run_show_view (self->run, name);
    }
  }
}

static void
attend_link (HvRunTab *self)
{
  HvLink *link = hv_link_get_for_db (hv_run_get_db (self->run));

  if (link == NULL)
    return;
  gtk_box_prepend (self->workbench, hv_link_bar_new (link));
  if (hv_link_get_warning (link) != NULL)
    show_message (self, hv_link_get_warning (link), TRUE);
}

static void
show_run (HvRunTab *self, const HvOpened *opened)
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
  attend_link (self);
  hv_run_start (self->run);
}

static void
on_opened (gpointer data, const HvOpened *opened, const GError *error)
{
  HvRunTab *self = data;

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
  double fraction = hv_job_get_progress (hv_opening_get_job (self->opening), &phase);

  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->loading_page));
  gtk_progress_bar_set_text (self->progress, phase);
  if (fraction < 0)
    gtk_progress_bar_pulse (self->progress);
  else
    gtk_progress_bar_set_fraction (self->progress, fraction);
  return G_SOURCE_CONTINUE;
}

static void
wait_for (HvRunTab *self, HvOpening *opening)
{
  g_clear_pointer (&self->opening, hv_opening_free);
  self->opening = opening;
  self->failed = FALSE;
  hv_opening_listen (opening, on_opened, self);
  gtk_stack_set_visible_child_name (self->stack, "blank");
  self->progress_timeout = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);
}

static void
try_again (HvRunTab *self)
{
  wait_for (self, hv_opening_new (hv_run_tab_get_path (self)));
}

static void
hv_run_tab_dispose (GObject *object)
{
  HvRunTab *self = HV_RUN_TAB (object);

  g_clear_pointer (&self->opening, hv_opening_free);
  g_clear_handle_id (&self->progress_timeout, g_source_remove);
  G_OBJECT_CLASS (hv_run_tab_parent_class)->dispose (object);
  /* After the views, which may save something as they go. */
  g_clear_pointer (&self->autosave, hv_autosave_free);
  g_clear_object (&self->run);
  self->pages = NULL;
  hv_memory_give_back_soon ();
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
  gtk_widget_class_bind_template_child (widget_class, HvRunTab, again_button);
  gtk_widget_class_bind_template_child (widget_class, HvRunTab, remote_button);
  gtk_widget_class_bind_template_child (widget_class, HvRunTab, workbench);
  gtk_widget_class_bind_template_callback (widget_class, try_again);
}

static void
hv_run_tab_init (HvRunTab *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hv_widget_hide_from_readers_while_unmapped (GTK_WIDGET (self));
  hv_widget_hide_from_readers_while_unmapped (GTK_WIDGET (self->loading_page));
  hv_widget_hide_from_readers_while_unmapped (GTK_WIDGET (self->error_page));
}

HvRunTab *
hv_run_tab_new (HvOpening *opening)
{
  HvRunTab *self = g_object_new (HV_TYPE_RUN_TAB, NULL);
  g_autofree char *title = hv_path_dup_title (hv_opening_get_path (opening));
  g_autofree char *markup = hv_markup_from_text (title);

  adw_status_page_set_description (self->loading_page, markup);
  if (hv_path_is_remote (hv_opening_get_path (opening))) {
    adw_status_page_set_title (self->loading_page, "Opening");
    gtk_button_set_label (self->again_button, "Reconnect");
    gtk_widget_set_visible (self->remote_button, TRUE);
  }
  wait_for (self, opening);
  return self;
}

const char *
hv_run_tab_get_path (HvRunTab *self)
{
  return hv_opening_get_path (self->opening);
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
