/* reopen-probe PATH...: the real window opens each run in turn, shows its pages and panes, and closes it. It
 * prints a line of JSON at the start, and before and after each closing: the bytes that are resident and that
 * malloc has given out, how many files are open, and the types of the runs, widgets and texts that are alive.
 *
 * A run shows all panes when it is opened for the first or the last time in a row, and otherwise every
 * fourth. */
#include "app/application.h"
#include "app/environment.h"
#include "app/options.h"
#include "app/panes.h"
#include "app/run-tab.h"
#include "bench/window-scene.h"
#include "views/common/asker.h"

#include <malloc.h>
#include <stdio.h>

#define TICK_MS 20
/* Long enough for a view to be laid out and to ask its first question. */
#define QUIET_TICKS 5
/* And for the window to tidy up after a run. */
#define QUIET_TICKS_AFTER_CLOSING 30
#define STRIDE 4

static struct {
  char **paths; /* the program's name stands before them */
  int n_opened;
  const HvPane *pane; /* the next to show; NULL while no run is open */
  guint n_quiet;
  GHashTable *alive; /* the runs and their widgets */
} probe;

static guint
count_entries (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint n = 0;

  while (folder != NULL && g_dir_read_name (folder) != NULL)
    n++;
  return n;
}

/* Of what is alive and in no other widget, as JSON strings. */
static char *
list_types (void)
{
  GString *types = g_string_new (NULL);
  GHashTableIter objects;

  g_hash_table_iter_init (&objects, probe.alive);
  for (gpointer object; g_hash_table_iter_next (&objects, &object, NULL);)
    if (!GTK_IS_WIDGET (object) || gtk_widget_get_parent (object) == NULL)
      g_string_append_printf (types, "%s\"%s\"", types->len > 0 ? ", " : "", G_OBJECT_TYPE_NAME (object));
  return g_string_free (types, FALSE);
}

static gint64
read_bytes (const char *status, const char *key)
{
  const char *line = strstr (status, key);

  return line != NULL ? 1024 * g_ascii_strtoll (line + strlen (key), NULL, 10) : 0;
}

static void
report (const char *state)
{
  g_autofree char *types = list_types ();
  g_autofree char *status = NULL;
  struct mallinfo2 heap = mallinfo2 ();

  if (!g_file_get_contents ("/proc/self/status", &status, NULL, NULL))
    exit (1);
  printf ("{\"state\": \"%s\", \"resident\": %" G_GINT64_FORMAT ", \"own\": %" G_GINT64_FORMAT
          ", \"heap\": %zu, \"files\": %u, \"objects\": [%s]}\n",
          state, read_bytes (status, "VmRSS:"), read_bytes (status, "RssAnon:"), heap.uordblks + heap.hblkhd,
          count_entries ("/proc/self/fd"), types);
}

static void
on_gone (G_GNUC_UNUSED gpointer data, GObject *object)
{
  g_hash_table_remove (probe.alive, object);
}

static void
watch (gpointer object)
{
  if (g_hash_table_add (probe.alive, object))
    g_object_weak_ref (object, on_gone, NULL);
}

static void
watch_widgets (GtkWidget *top)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();

  g_ptr_array_add (queue, top);
  for (guint i = 0; i < queue->len; i++) {
    watch (queue->pdata[i]);
    if (GTK_IS_TEXT_VIEW (queue->pdata[i]))
      watch (gtk_text_view_get_buffer (queue->pdata[i]));
    for (GtkWidget *child = gtk_widget_get_first_child (queue->pdata[i]); child != NULL;
         child = gtk_widget_get_next_sibling (child))
      g_ptr_array_add (queue, child);
  }
}

static void
open_run (GtkWidget *window)
{
  report ("closed");
  if (probe.paths[probe.n_opened] == NULL) {
    gtk_window_destroy (GTK_WINDOW (window));
    return;
  }
  gtk_widget_activate_action (window, "win.open-path", "^ay", probe.paths[probe.n_opened++]);
  probe.pane = hv_panes;
}

static gboolean
is_due (const HvPane *pane)
{
  char **path = &probe.paths[probe.n_opened - 1];

  return g_strcmp0 (path[0], path[-1]) != 0 || g_strcmp0 (path[0], path[1]) != 0 ||
         (pane - hv_panes + probe.n_opened) % STRIDE == 0;
}

static void
show_next_pane (GtkWidget *window)
{
  GtkWidget *tab = hv_widget_find_mapped (window, HV_TYPE_RUN_TAB);
  HvRun *run = hv_run_tab_get_run (HV_RUN_TAB (tab));

  if (run == NULL) {
    g_printerr ("%s did not open\n", probe.paths[probe.n_opened - 1]);
    exit (1);
  }
  watch (run);
  watch_widgets (tab);
  while (probe.pane->name != NULL && !is_due (probe.pane))
    probe.pane++;
  if (hv_run_is_analysing (run))
    return;
  if (probe.pane->name == NULL) {
    report ("open");
    gtk_widget_activate_action (window, "win.close-run", NULL);
    probe.pane = NULL;
    return;
  }
  hv_run_show_view (run, probe.pane++->name);
}

static gboolean
step_when_quiet (G_GNUC_UNUSED gpointer data)
{
  GList *windows = gtk_application_get_windows (GTK_APPLICATION (g_application_get_default ()));

  probe.n_quiet = hv_asker_count_running () == 0 ? probe.n_quiet + 1 : 0;
  if (windows == NULL || probe.n_quiet < (probe.pane != NULL ? QUIET_TICKS : QUIET_TICKS_AFTER_CLOSING))
    return G_SOURCE_CONTINUE;
  probe.n_quiet = 0;
  if (probe.pane == NULL)
    open_run (windows->data);
  else
    show_next_pane (windows->data);
  return G_SOURCE_CONTINUE;
}

int
main (int argc, char **argv)
{
  if (argc < 2)
    return 2;
  probe.paths = argv + 1;
  probe.alive = g_hash_table_new (NULL, NULL);
  g_set_prgname ("hpcview");
  hv_environment_prepare ();
  if (!hv_window_options_parse ((char *[]){argv[0], NULL}, NULL) || !gtk_init_check ())
    return 1;
  g_timeout_add_full (G_PRIORITY_LOW, TICK_MS, step_when_quiet, NULL, NULL);
  return hv_application_run (hv_window_options_get ()->paths);
}
