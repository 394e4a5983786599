#include "views/common/settle.h"

#include "views/common/asker.h"

#include <gtk/gtk.h>

#define POLL_MS 4

typedef struct {
  GSource source; /* never dispatched: it only looks on at each turn of the main loop */
  GDBusMethodInvocation *invocation;
  guint pause_ms;
  gboolean with_questions;
  gboolean saw_question;
  GHashTable *frames; /* from a frame clock to the number of its last frame when another was asked for */
} Wait;

static gboolean
look_for_questions (GSource *source, int *timeout)
{
  ((Wait *) source)->saw_question |= hv_asker_count_running () > 0;
  *timeout = -1;
  return FALSE;
}

static gboolean
have_all_drawn (Wait *wait)
{
  GListModel *windows = gtk_window_get_toplevels ();
  gboolean drawn = TRUE;

  for (guint i = 0; i < g_list_model_get_n_items (windows); i++) {
    g_autoptr (GtkWidget) window = g_list_model_get_item (windows, i);

    if (!gtk_widget_get_mapped (window))
      continue;

    GdkFrameClock *clock = gtk_widget_get_frame_clock (window);
    gint64 frame = gdk_frame_clock_get_frame_counter (clock);

    if (!g_hash_table_contains (wait->frames, clock)) {
      g_hash_table_insert (wait->frames, g_object_ref (clock), g_memdup2 (&frame, sizeof frame));
      gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_LAYOUT);
    }
    drawn &= frame > *(gint64 *) g_hash_table_lookup (wait->frames, clock);
  }
  return drawn;
}

static gboolean
poll_until_settled (gpointer data)
{
  Wait *wait = data;

  if (wait->with_questions && wait->saw_question) {
    wait->saw_question = FALSE;
    g_hash_table_remove_all (wait->frames);
    return G_SOURCE_CONTINUE;
  }
  if (!have_all_drawn (wait))
    return G_SOURCE_CONTINUE;
  /* So that a popover is on the screen, and has its grab, before the script goes on. */
  gdk_display_sync (gdk_display_get_default ());
  g_dbus_method_invocation_return_value (wait->invocation, NULL);
  g_hash_table_unref (wait->frames);
  g_source_destroy (&wait->source);
  g_source_unref (&wait->source);
  return G_SOURCE_REMOVE;
}

/* The low priority lets all events, layouts and timers that are due go first. */
static void
go_on_after (guint milliseconds, GSourceFunc step, Wait *wait)
{
  g_timeout_add_full (G_PRIORITY_LOW, milliseconds, step, wait, NULL);
}

static gboolean
start_polling (gpointer wait)
{
  go_on_after (POLL_MS, poll_until_settled, wait);
  return G_SOURCE_REMOVE;
}

static gboolean
start_pause (gpointer data)
{
  Wait *wait = data;

  go_on_after (wait->pause_ms, start_polling, wait);
  return G_SOURCE_REMOVE;
}

static void
on_call (G_GNUC_UNUSED GDBusConnection *bus, G_GNUC_UNUSED const char *sender, G_GNUC_UNUSED const char *path,
         G_GNUC_UNUSED const char *interface, G_GNUC_UNUSED const char *method, GVariant *parameters,
         GDBusMethodInvocation *invocation, G_GNUC_UNUSED gpointer data)
{
  static GSourceFuncs funcs = {.prepare = look_for_questions};
  Wait *wait = (Wait *) g_source_new (&funcs, sizeof (Wait));

  wait->invocation = invocation;
  wait->frames = g_hash_table_new_full (NULL, NULL, g_object_unref, g_free);
  g_variant_get (parameters, "(ub)", &wait->pause_ms, &wait->with_questions);
  g_source_set_priority (&wait->source, G_PRIORITY_HIGH);
  g_source_attach (&wait->source, NULL);
  gdk_display_sync (gdk_display_get_default ());
  go_on_after (0, start_pause, wait);
}

void
hv_settle_export (GApplication *application)
{
  static const GDBusInterfaceVTable table = {.method_call = on_call};
  GDBusConnection *bus = g_application_get_dbus_connection (application);

  if (bus == NULL)
    return;

  g_autoptr (GDBusNodeInfo) node =
      g_dbus_node_info_new_for_xml ("<node><interface name='org.hpcview.Script'><method name='Settle'>"
                                    "<arg name='pause_ms' type='u'/><arg name='with_questions' type='b'/>"
                                    "</method></interface></node>",
                                    NULL);

  g_dbus_connection_register_object (bus, g_application_get_dbus_object_path (application),
                                     node->interfaces[0], &table, NULL, NULL, NULL);
}
