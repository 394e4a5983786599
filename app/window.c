#include "app/window.h"

#include "app/compare-dialog.h"
#include "app/environment.h"
#include "app/path-title.h"
#include "app/recent.h"
#include "app/record-dialog.h"
#include "app/remote-dialog.h"
#include "app/run-tab.h"
#include "app/search-box.h"
#include "app/state-file.h"
#include "app/stock-names.h"
#include "app/view-stack.h"
#include "remote/address.h"
#include "views/common/widgets.h"

#define STATE_FILE "window.ini"
#define GROUP "window"

struct _HvWindow {
  AdwApplicationWindow parent;
  HvState *state;
  HvAutosave *autosave;
  GtkFileChooserNative *chooser;

  GtkStack *title_stack;
  AdwWindowTitle *title;
  GtkLabel *run_name;
  AdwViewSwitcher *switcher;
  HvSearchBox *search_box;
  AdwToastOverlay *toasts;
  GtkStack *content;
  AdwTabView *tabs;
};

G_DEFINE_FINAL_TYPE (HvWindow, hv_window, ADW_TYPE_APPLICATION_WINDOW)

static HvRunTab *
get_current_tab (HvWindow *self)
{
  AdwTabPage *page = adw_tab_view_get_selected_page (self->tabs);

  return page != NULL ? HV_RUN_TAB (adw_tab_page_get_child (page)) : NULL;
}

static void
focus_view (HvWindow *self)
{
  HvRunTab *tab = get_current_tab (self);

  if (tab != NULL)
    hv_run_tab_focus (tab);
}

static void
enable_action (HvWindow *self, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), name)),
                               enabled);
}

static gboolean
has_several_pages (AdwViewStack *stack)
{
  g_autoptr (GtkSelectionModel) pages = stack != NULL ? adw_view_stack_get_pages (stack) : NULL;

  return pages != NULL && g_list_model_get_n_items (G_LIST_MODEL (pages)) > 1;
}

static void
follow_current_tab (HvWindow *self)
{
  HvRunTab *tab = get_current_tab (self);
  HvRun *run = tab != NULL ? hv_run_tab_get_run (tab) : NULL;
  AdwViewStack *pages = tab != NULL ? hv_run_tab_get_pages (tab) : NULL;
  g_autofree char *name = tab != NULL ? hv_path_dup_title (hv_run_tab_get_path (tab)) : NULL;
  g_autofree char *title = name != NULL ? g_strconcat (name, " – hpcview", NULL) : g_strdup ("hpcview");

  gtk_window_set_title (GTK_WINDOW (self), title);
  adw_window_title_set_title (self->title, name != NULL ? name : "hpcview");
  /* The pages take the title's place. */
  gtk_label_set_text (self->run_name, has_several_pages (pages) ? name : "");
  adw_view_switcher_set_stack (self->switcher, pages);
  gtk_stack_set_visible_child_name (self->title_stack, has_several_pages (pages) ? "pages" : "title");
  gtk_stack_set_visible_child_name (self->content, tab != NULL ? "runs" : "welcome");
  hv_search_box_set_run (self->search_box, run);
  enable_action (self, "close-run", tab != NULL);
  enable_action (self, "search", run != NULL);
  enable_action (self, "turn-page", pages != NULL);
  focus_view (self);
}

static void
on_tab_finished (HvRunTab *tab, HvWindow *self)
{
  AdwTabPage *page = adw_tab_view_get_page (self->tabs, GTK_WIDGET (tab));
  g_autoptr (GIcon) icon = hv_run_tab_has_failed (tab) ? g_themed_icon_new ("dialog-error-symbolic") : NULL;

  adw_tab_page_set_loading (page, FALSE);
  adw_tab_page_set_icon (page, icon);
  if (tab == get_current_tab (self))
    follow_current_tab (self);
}

static AdwTabPage *
find_page (HvWindow *self, const char *path)
{
  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++) {
    AdwTabPage *page = adw_tab_view_get_nth_page (self->tabs, i);

    if (g_str_equal (hv_run_tab_get_path (HV_RUN_TAB (adw_tab_page_get_child (page))), path))
      return page;
  }
  return NULL;
}

static AdwTabPage *
add_page (HvWindow *self, HvOpening *opening)
{
  const char *path = hv_opening_get_path (opening);
  HvRunTab *tab = hv_run_tab_new (opening);
  AdwTabPage *page = adw_tab_view_append (self->tabs, GTK_WIDGET (tab));
  g_autofree char *title = hv_path_dup_title (path);
  g_autofree char *tooltip = hv_markup_from_text (path);

  adw_tab_page_set_title (page, title);
  adw_tab_page_set_tooltip (page, tooltip);
  adw_tab_page_set_loading (page, TRUE);
  g_signal_connect_object (tab, "finished", G_CALLBACK (on_tab_finished), self, 0);
  return page;
}

void
hv_window_open (HvWindow *self, const char *path)
{
  g_autofree char *absolute = hv_path_dup_canonical (path);
  AdwTabPage *page = find_page (self, absolute);

  /* The file may have been mended since. */
  if (page != NULL && hv_run_tab_has_failed (HV_RUN_TAB (adw_tab_page_get_child (page))))
    adw_tab_view_close_page (self->tabs, g_steal_pointer (&page));
  adw_tab_view_set_selected_page (self->tabs,
                                  page != NULL ? page : add_page (self, hv_opening_new (absolute)));
}

void
hv_window_take (HvWindow *self, HvOpening *opening)
{
  adw_tab_view_set_selected_page (self->tabs, add_page (self, opening));
}

static void
open_file (HvWindow *self, GFile *file)
{
  const char *path = g_file_peek_path (file);

  if (path != NULL)
    hv_window_open (self, path);
  else
    adw_toast_overlay_add_toast (self->toasts, adw_toast_new ("Only files on this computer can be opened"));
}

static gboolean
on_drop (HvWindow *self, const GValue *value)
{
  g_autoptr (GSList) files = gdk_file_list_get_files (g_value_get_boxed (value));

  for (GSList *link = files; link != NULL; link = link->next)
    open_file (self, link->data);
  return TRUE;
}

static void
on_chooser_response (HvWindow *self, int response)
{
  g_autoptr (GtkFileChooserNative) chooser = g_steal_pointer (&self->chooser);

  if (response != GTK_RESPONSE_ACCEPT)
    return;

  g_autoptr (GListModel) files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (chooser));
  for (guint i = 0; i < g_list_model_get_n_items (files); i++) {
    g_autoptr (GFile) file = g_list_model_get_item (files, i);
    open_file (self, file);
  }
}

static void
choose (HvWindow *self, const char *title, gboolean of_folders)
{
  if (self->chooser != NULL)
    return;
  self->chooser = hv_chooser_show (GTK_WINDOW (self), title, "_Open", of_folders);
  g_signal_connect_swapped (self->chooser, "response", G_CALLBACK (on_chooser_response), self);
}

static void
activate_open_file (G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, gpointer self)
{
  choose (self, "Open File", FALSE);
}

static void
activate_open_folder (G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, gpointer self)
{
  choose (self, "Open Folder", TRUE);
}

static void
activate_open_remote (G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, gpointer self)
{
  HvRunTab *tab = get_current_tab (self);

  hv_remote_dialog_show (self, tab != NULL ? hv_run_tab_get_path (tab) : NULL);
}

static void
activate_open_path (G_GNUC_UNUSED GSimpleAction *action, GVariant *parameter, gpointer self)
{
  hv_window_open (self, g_variant_get_bytestring (parameter));
}

static void
activate_open_example (G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, gpointer data)
{
  HvWindow *self = data;
  g_autofree char *path = hv_environment_find_example ();

  if (path != NULL)
    hv_window_open (self, path);
  else
    adw_toast_overlay_add_toast (self->toasts, adw_toast_new ("The example run is not installed"));
}

static void
activate_compare (G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, gpointer data)
{
  HvWindow *self = data;
  HvRunTab *current = get_current_tab (self);
  g_autoptr (GPtrArray) paths = g_ptr_array_new ();

  for (int i = 0; i < adw_tab_view_get_n_pages (self->tabs); i++) {
    HvRunTab *tab = HV_RUN_TAB (adw_tab_page_get_child (adw_tab_view_get_nth_page (self->tabs, i)));

    if (!hv_run_tab_has_failed (tab) || tab == current)
      g_ptr_array_add (paths, (gpointer) hv_run_tab_get_path (tab));
  }
  g_ptr_array_add (paths, NULL);
  hv_compare_dialog_show (GTK_WINDOW (self), (const char *const *) paths->pdata,
                          current != NULL ? hv_run_tab_get_path (current) : NULL);
}

static void
activate_record (G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, gpointer self)
{
  hv_record_dialog_present (self, HV_WINDOW (self)->state);
}

static void
activate_close_run (G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, gpointer data)
{
  HvWindow *self = data;

  adw_tab_view_close_page (self->tabs, adw_tab_view_get_selected_page (self->tabs));
}

static void
activate_search (GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, gpointer data)
{
  HvWindow *self = data;
  const char *name = g_action_get_name (G_ACTION (action));

  if (g_str_equal (name, "search"))
    hv_search_box_focus (self->search_box);
  else
    hv_search_box_step (self->search_box, g_str_equal (name, "search-previous"));
}

static void
activate_turn_page (G_GNUC_UNUSED GSimpleAction *action, GVariant *step, gpointer self)
{
  hv_view_stack_step (hv_run_tab_get_pages (get_current_tab (self)), g_variant_get_int32 (step));
}

static void
activate_focus_view (G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, gpointer self)
{
  focus_view (self);
}

/* GtkApplication would build this for every window, at the start. */
static void
activate_show_help_overlay (G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter,
                            gpointer self)
{
  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource ("/hpcview/ui/shortcuts.ui");
  GtkWindow *help = GTK_WINDOW (gtk_builder_get_object (builder, "help_overlay"));

  g_object_set (help, "transient-for", self, "destroy-with-parent", TRUE, NULL);
  hv_name_stock_window (help);
  gtk_window_present (help);
}

static void
change_style (GSimpleAction *action, GVariant *value, gpointer data)
{
  HvWindow *self = data;
  const char *style = g_variant_get_string (value, NULL);

  adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                      g_str_equal (style, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                                      : g_str_equal (style, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                                     : ADW_COLOR_SCHEME_DEFAULT);
  g_simple_action_set_state (action, value);
  hv_state_set_string (self->state, GROUP, "style", style);
}

static void
save_size (HvWindow *self)
{
  int width, height;

  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  hv_state_set_int (self->state, GROUP, "width", width);
  hv_state_set_int (self->state, GROUP, "height", height);
  hv_state_set_boolean (self->state, GROUP, "maximized", gtk_window_is_maximized (GTK_WINDOW (self)));
}

static void
restore_window (HvWindow *self)
{
  GListModel *monitors = gdk_display_get_monitors (gtk_widget_get_display (GTK_WIDGET (self)));
  g_autoptr (GdkMonitor) monitor = g_list_model_get_item (monitors, 0);
  g_autofree char *style = hv_state_dup_string (self->state, GROUP, "style");
  GdkRectangle screen = {0, 0, 1366, 768};

  if (monitor != NULL)
    gdk_monitor_get_geometry (monitor, &screen);
  gtk_window_set_default_size (
      GTK_WINDOW (self),
      hv_state_get_int (self->state, GROUP, "width", MIN (screen.width, 1600), 1, screen.width),
      hv_state_get_int (self->state, GROUP, "height", MIN (screen.height, 960), 1, screen.height));
  if (hv_state_get_boolean (self->state, GROUP, "maximized", FALSE))
    gtk_window_maximize (GTK_WINDOW (self));
  if (style != NULL)
    g_action_group_change_action_state (G_ACTION_GROUP (self), "style", g_variant_new_string (style));
}

/* Before the first layout all widgets lie in one corner. If the pointer is there and a tooltip opens, GTK 4.8
 * takes the window for that tooltip at the layout. */
static void
hv_window_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  GTK_WIDGET_CLASS (hv_window_parent_class)->size_allocate (widget, width, height, baseline);
  gtk_widget_set_can_target (widget, TRUE);
}

static void
hv_window_dispose (GObject *object)
{
  HvWindow *self = HV_WINDOW (object);

  if (self->autosave != NULL) {
    save_size (self);
    g_signal_handlers_disconnect_by_data (self->tabs, self);
    adw_view_switcher_set_stack (self->switcher, NULL);
  }
  g_clear_pointer (&self->autosave, hv_autosave_free);
  g_clear_object (&self->state);
  g_clear_object (&self->chooser);
  G_OBJECT_CLASS (hv_window_parent_class)->dispose (object);
}

static void
hv_window_class_init (HvWindowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_window_dispose;
  widget_class->size_allocate = hv_window_size_allocate;
  g_type_ensure (HV_TYPE_RECENT_LIST);
  g_type_ensure (HV_TYPE_SEARCH_BOX);
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/window.ui");
  gtk_widget_class_bind_template_child (widget_class, HvWindow, title_stack);
  gtk_widget_class_bind_template_child (widget_class, HvWindow, title);
  gtk_widget_class_bind_template_child (widget_class, HvWindow, run_name);
  gtk_widget_class_bind_template_child (widget_class, HvWindow, switcher);
  gtk_widget_class_bind_template_child (widget_class, HvWindow, search_box);
  gtk_widget_class_bind_template_child (widget_class, HvWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, HvWindow, content);
  gtk_widget_class_bind_template_child (widget_class, HvWindow, tabs);
  gtk_widget_class_bind_template_callback (widget_class, follow_current_tab);
  gtk_widget_class_bind_template_callback (widget_class, focus_view);
  gtk_widget_class_bind_template_callback (widget_class, hv_widget_close_popover);
}

static void
hv_window_init (HvWindow *self)
{
  static const GActionEntry actions[] = {
      {"open-file", activate_open_file},
      {"open-folder", activate_open_folder},
      {"open-remote", activate_open_remote},
      {"open-path", activate_open_path, "ay"},
      {"open-example", activate_open_example},
      {"compare", activate_compare},
      {"record", activate_record},
      {"close-run", activate_close_run},
      {"focus-view", activate_focus_view},
      {"turn-page", activate_turn_page, "i"},
      {"search", activate_search},
      {"search-next", activate_search},
      {"search-previous", activate_search},
      {"show-help-overlay", activate_show_help_overlay},
      {"style", NULL, "s", "'system'", change_style},
  };
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  gtk_widget_init_template (GTK_WIDGET (self));
  hv_widget_hide_from_readers_while_unmapped (gtk_stack_get_child_by_name (self->content, "welcome"));
  /* The tab view would take these keys from the trees and the text views. */
  adw_tab_view_remove_shortcuts (
      self->tabs, ADW_TAB_VIEW_SHORTCUT_CONTROL_HOME | ADW_TAB_VIEW_SHORTCUT_CONTROL_END |
                      ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_HOME | ADW_TAB_VIEW_SHORTCUT_CONTROL_SHIFT_END);
  g_signal_connect_swapped (drop, "drop", G_CALLBACK (on_drop), self);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (drop), GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drop));

  self->state = hv_state_file_read (STATE_FILE);
  self->autosave = hv_autosave_new (STATE_FILE, self->state);
  restore_window (self);
  follow_current_tab (self);
}

HvWindow *
hv_window_new (GtkApplication *application)
{
  return g_object_new (HV_TYPE_WINDOW, "application", application, "can-target", FALSE, NULL);
}
