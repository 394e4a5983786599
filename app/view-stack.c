#include "app/view-stack.h"

#include "app/options.h"
#include "views/common/asker.h"
#include "views/common/widgets.h"

#define MAKE_AHEAD_INTERVAL_MS 150

/* AdwViewStack is final, so this rides on one as its data. */
typedef struct {
  HvRun *run;
  const char *key;
  AdwBin *toolbar_slot;
  GHashTable *made; /* from HvPane to its view */
  guint make_ahead; /* a source */
} Views;

static void
views_free (gpointer data)
{
  Views *views = data;

  g_hash_table_unref (views->made);
  g_object_unref (views->run);
  g_object_unref (views->toolbar_slot);
  g_free (views);
}

static GtkWidget *
get_view (Views *views, const HvPane *pane)
{
  if (!g_hash_table_contains (views->made, pane))
    g_hash_table_insert (views->made, (gpointer) pane, g_object_ref_sink (pane->create (views->run)));
  return g_hash_table_lookup (views->made, pane);
}

/* One tab at a time, and only while nobody waits for an answer. A tree starts on its rows once it is made. */
static gboolean
make_next_tab (gpointer data)
{
  Views *views = data;

  for (const HvPane *pane = hv_panes; pane->name != NULL; pane++)
    if (pane->place == HV_PLACE_TAB && hv_pane_is_for (pane, views->run) &&
        !g_hash_table_contains (views->made, pane)) {
      if (hv_asker_count_running () == 0)
        get_view (views, pane);
      return G_SOURCE_CONTINUE;
    }
  views->make_ahead = 0;
  return G_SOURCE_REMOVE;
}

static void
start_making_ahead (Views *views)
{
  views->make_ahead = g_timeout_add_full (G_PRIORITY_LOW, MAKE_AHEAD_INTERVAL_MS, make_next_tab, views, NULL);
}

static void
stop_making_ahead (Views *views)
{
  g_clear_handle_id (&views->make_ahead, g_source_remove);
}

static void
release_views (Views *views)
{
  g_hash_table_remove_all (views->made);
}

/* Each page of the stack is a bin, empty until it is mapped. */
static void
on_bin_map (AdwBin *bin, const HvPane *pane)
{
  Views *views = g_object_get_data (G_OBJECT (gtk_widget_get_parent (GTK_WIDGET (bin))), "views");

  if (adw_bin_get_child (bin) == NULL)
    adw_bin_set_child (bin, get_view (views, pane));
  adw_bin_set_child (views->toolbar_slot, hv_view_get_toolbar (adw_bin_get_child (bin)));
  hv_state_set_string (hv_run_get_state (views->run), "layout", views->key, pane->name);
}

static void
show_view (AdwViewStack *stack, const char *name)
{
  if (name != NULL && adw_view_stack_get_child_by_name (stack, name) != NULL)
    adw_view_stack_set_visible_child_name (stack, name);
}

static void
on_show_view (AdwViewStack *stack, const char *name)
{
  show_view (stack, name);
  if (g_strcmp0 (adw_view_stack_get_visible_child_name (stack), name) == 0)
    hv_view_stack_focus (stack);
}

/* The focus stays in the search box. */
static void
show_page_that_searches (AdwViewStack *stack, HvRun *run)
{
  gboolean is_on_timeline = g_strcmp0 (adw_view_stack_get_visible_child_name (stack), "timeline") == 0;

  if (*hv_run_get_search_text (run) != '\0' && !(is_on_timeline && hv_run_get_trace_info (run)->present))
    show_view (stack, "profile");
}

AdwViewStack *
hv_view_stack_new (HvRun *run, HvPlace place, const char *key, AdwBin *toolbar_slot)
{
  AdwViewStack *stack =
      g_object_new (ADW_TYPE_VIEW_STACK, "vexpand", TRUE, "hhomogeneous", FALSE, "vhomogeneous", FALSE, NULL);
  g_autofree char *saved = hv_state_dup_string (hv_run_get_state (run), "layout", key);
  Views *views = g_new (Views, 1);

  *views = (Views){g_object_ref (run), key, g_object_ref (toolbar_slot),
                   g_hash_table_new_full (NULL, NULL, NULL, g_object_unref)};
  g_object_set_data_full (G_OBJECT (stack), "views", views, views_free);
  for (const HvPane *pane = hv_panes; pane->name != NULL; pane++)
    if (pane->place == place && hv_pane_is_for (pane, run)) {
      GtkWidget *bin = adw_bin_new ();

      hv_widget_hide_from_readers_while_unmapped (bin);
      g_signal_connect_after (bin, "map", G_CALLBACK (on_bin_map), (gpointer) pane);
      adw_view_stack_add_titled_with_icon (stack, bin, pane->name, pane->title,
                                           pane->icon != NULL ? pane->icon : "hv-profile-symbolic");
    }
  show_view (stack, saved);
  if (place == HV_PLACE_PAGE) {
    show_view (stack, hv_window_options_get ()->page);
    g_signal_connect_object (run, "search-changed", G_CALLBACK (show_page_that_searches), stack,
                             G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  }
  g_signal_connect_swapped (stack, "destroy", G_CALLBACK (release_views), views);
  if (place == HV_PLACE_TAB) {
    g_signal_connect_swapped (stack, "map", G_CALLBACK (start_making_ahead), views);
    g_signal_connect_swapped (stack, "unmap", G_CALLBACK (stop_making_ahead), views);
  }
  g_signal_connect_object (run, "show-view", G_CALLBACK (on_show_view), stack,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  return stack;
}

void
hv_view_stack_focus (AdwViewStack *stack)
{
  GtkWidget *bin = adw_view_stack_get_visible_child (stack);
  GtkWidget *view = bin != NULL ? adw_bin_get_child (ADW_BIN (bin)) : NULL;

  if (view != NULL && !gtk_widget_grab_focus (view))
    gtk_widget_child_focus (view, GTK_DIR_TAB_FORWARD);
}

void
hv_view_stack_step (AdwViewStack *stack, int step)
{
  GtkWidget *bin = adw_view_stack_get_visible_child (stack);
  GtkWidget *next = step > 0 ? gtk_widget_get_next_sibling (bin) : gtk_widget_get_prev_sibling (bin);

  if (next == NULL)
    next = step > 0 ? gtk_widget_get_first_child (GTK_WIDGET (stack))
                    : gtk_widget_get_last_child (GTK_WIDGET (stack));
  adw_view_stack_set_visible_child (stack, next);
  hv_view_stack_focus (stack);
}
