#include "app/application.h"

#include "app/stock-names.h"
#include "app/window.h"
#include "views/common/asker.h"
#include "views/common/code-view.h"
#include "views/common/settle.h"

#include <glib-unix.h>
#include <signal.h>

#define APPLICATION_ID "org.hpcview.Hpcview"

static const struct {
  const char *action;
  const char *keys[3];
} accelerators[] = {
    {"app.quit", {"<Control>q"}},
    {"win.open-file", {"<Control>o"}},
    {"win.open-folder", {"<Control><Shift>o"}},
    {"win.compare", {"<Control>k"}},
    {"win.open-remote", {"<Control><Shift>r"}},
    {"win.record", {"<Control>r"}},
    {"win.close-run", {"<Control>w"}},
    {"win.show-help-overlay", {"<Control>question"}},
    {"win.turn-page(1)", {"<Alt>Page_Down"}},
    {"win.turn-page(-1)", {"<Alt>Page_Up"}},
    {"win.search", {"<Control>f"}},
    {"win.search-next", {"<Control>g", "F3"}},
    {"win.search-previous", {"<Control><Shift>g", "<Shift>F3"}},
};

static void
quit (G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, gpointer application)
{
  for (GList *windows; (windows = gtk_application_get_windows (application)) != NULL;)
    gtk_window_destroy (windows->data);
}

static void
show_about (G_GNUC_UNUSED GSimpleAction *action, G_GNUC_UNUSED GVariant *parameter, gpointer application)
{
  GtkWindow *about =
      g_object_new (ADW_TYPE_ABOUT_WINDOW, "transient-for", gtk_application_get_active_window (application),
                    "destroy-with-parent", TRUE, "application-name", "hpcview", "application-icon",
                    APPLICATION_ID, "version", HV_VERSION, "comments",
                    "Profiles and traces of parallel programs", "developer-name", "The hpcview developers",
                    "copyright", "© 2026 the hpcview contributors", "license-type", GTK_LICENSE_BSD_3, NULL);

  hv_name_stock_window (about);
  gtk_window_present (about);
}

/* Leaves as if by the menu, so that state is saved and an import removes its temporary file. A second signal
 * finds no handler and ends the program at once. */
static gboolean
on_termination_signal (gpointer application)
{
  quit (NULL, NULL, application);
  return G_SOURCE_REMOVE;
}

static void
load_style (GdkDisplay *display, const char *resource)
{
  g_autoptr (GtkCssProvider) provider = gtk_css_provider_new ();

  gtk_css_provider_load_from_resource (provider, resource);
  gtk_style_context_add_provider_for_display (display, GTK_STYLE_PROVIDER (provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

static void
on_startup (GtkApplication *application)
{
  static const GActionEntry actions[] = {{"quit", quit}, {"about", show_about}};

  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions), application);
  for (guint i = 0; i < G_N_ELEMENTS (accelerators); i++)
    gtk_application_set_accels_for_action (application, accelerators[i].action, accelerators[i].keys);
  hv_name_menus ();
  hv_settle_export (G_APPLICATION (application));
  /* It adds to the icon theme, which would be read a second time if that were done later. */
  hv_code_view_register ();
  gtk_window_set_default_icon_name (APPLICATION_ID);
  g_unix_signal_add (SIGINT, on_termination_signal, application);
  g_unix_signal_add (SIGTERM, on_termination_signal, application);
  load_style (gdk_display_get_default (), "/hpcview/summary.css");
  if (!gdk_display_is_composited (gdk_display_get_default ()))
    load_style (gdk_display_get_default (), "/hpcview/opaque.css");

  /* Without a GPU, and above all over ssh, an animation is only a delay. */
  if (g_strcmp0 (g_getenv ("GSK_RENDERER"), "cairo") == 0)
    g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, NULL);
}

typedef struct {
  HvOpening *first; /* NULL without paths, and once the window has it */
  const char *const *others;
} Start;

static void
on_activate (GtkApplication *application, Start *start)
{
  HvWindow *window = hv_window_new (application);

  if (start->first != NULL)
    hv_window_take (window, g_steal_pointer (&start->first));
  for (const char *const *path = start->others; *path != NULL; path++)
    hv_window_open (window, *path);
  gtk_window_present (GTK_WINDOW (window));
}

int
hv_application_run (const char *const *paths)
{
  Start start = *paths != NULL ? (Start){hv_opening_new (*paths), paths + 1} : (Start){NULL, paths};
  /* Not unique: two logins to a cluster share a bus but not a display. */
  g_autoptr (AdwApplication) application = adw_application_new (APPLICATION_ID, G_APPLICATION_NON_UNIQUE);

  g_set_application_name ("hpcview");
  g_application_set_resource_base_path (G_APPLICATION (application), "/hpcview");
  g_signal_connect (application, "startup", G_CALLBACK (on_startup), NULL);
  g_signal_connect (application, "activate", G_CALLBACK (on_activate), &start);

  int status = g_application_run (G_APPLICATION (application), 0, NULL);
  g_clear_pointer (&start.first, hv_opening_free);
  hv_asker_wait_for_all ();
  return status;
}
