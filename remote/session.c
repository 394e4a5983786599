#include "remote/session.h"

#include "base/error.h"
#include "remote/protocol.h"
#include "remote/ssh.h"

#include <math.h>

#define PROGRESS_STEPS 1000
#define MAX_PHASE_LENGTH 100

/* A call that waits for its answer. */
typedef struct {
  HvWire *wire;
  GCancellable *stop; /* when the caller cancels, or its output fails */
  GError *output_error;
} Waiter;

/* It belongs to the connection, whose own thread hands on the signals. */
typedef struct {
  GMutex lock;
  GHashTable *by_number;
  guint32 n_calls;
} Waiters;

struct _HvSession {
  HvSsh *ssh;
  GDBusConnection *connection;
  Waiters *waiters;
};

static void
waiters_free (gpointer data)
{
  Waiters *waiters = data;

  g_hash_table_unref (waiters->by_number);
  g_mutex_clear (&waiters->lock);
  g_free (waiters);
}

static void
show_progress (HvJob *job, GVariant *body)
{
  const char *phase;
  double fraction;

  g_variant_get (body, "(u&sd)", NULL, &phase, &fraction);
  if (job == NULL || strlen (phase) > MAX_PHASE_LENGTH)
    return;
  hv_job_begin (job, g_intern_string (phase), fraction >= 0 ? PROGRESS_STEPS : 0);
  hv_job_advance (job, fraction >= 0 ? (guint64) (fmin (fraction, 1) * PROGRESS_STEPS) : 0);
}

/* A slow disk holds up the connection here, and so the server: nothing piles up in memory. */
static void
write_output (Waiter *waiter, GVariant *body)
{
  g_autoptr (GBytes) packed = hv_variant_dup_child_bytes (body, 1);
  g_autoptr (GBytes) part = NULL;
  g_auto (HvWire) wire = {0};
  HvOutput *output = waiter->wire->output;

  if (output == NULL || waiter->output_error != NULL)
    return;
  if (hv_wire_read (&wire, packed, hv_wire_part, &part, &waiter->output_error)) {
    g_string_append_len (hv_output_get_buffer (output), g_bytes_get_data (part, NULL),
                         (gssize) g_bytes_get_size (part));
    hv_output_drain (output, &waiter->output_error);
  }
  if (waiter->output_error != NULL)
    g_cancellable_cancel (waiter->stop);
}

static GDBusMessage *
take_signal (G_GNUC_UNUSED GDBusConnection *connection, GDBusMessage *message, gboolean incoming,
             gpointer data)
{
  Waiters *waiters = data;
  GVariant *body = g_dbus_message_get_body (message);
  guint32 number;

  if (!incoming || g_dbus_message_get_message_type (message) != G_DBUS_MESSAGE_TYPE_SIGNAL)
    return message;

  gboolean is_output = body != NULL && g_variant_is_of_type (body, G_VARIANT_TYPE ("(uay)"));
  if (is_output || (body != NULL && g_variant_is_of_type (body, G_VARIANT_TYPE ("(usd)")))) {
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&waiters->lock);

    g_variant_get_child (body, 0, "u", &number);

    Waiter *waiter = g_hash_table_lookup (waiters->by_number, GUINT_TO_POINTER (number));
    if (waiter != NULL && is_output)
      write_output (waiter, body);
    else if (waiter != NULL)
      show_progress (waiter->wire->job, body);
  }
  g_object_unref (message);
  return NULL;
}

HvSession *
hv_session_new (const char *const *command, const char *host, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvSsh) ssh = hv_ssh_start (command, host, cancellable, error);
  GDBusConnection *connection =
      ssh != NULL ? g_dbus_connection_new_sync (hv_ssh_get_stream (ssh), NULL, G_DBUS_CONNECTION_FLAGS_NONE,
                                                NULL, cancellable, error)
                  : NULL;

  if (connection == NULL)
    return NULL;

  HvSession *self = g_atomic_rc_box_new0 (HvSession);
  self->ssh = g_steal_pointer (&ssh);
  self->connection = connection;
  self->waiters = g_new0 (Waiters, 1);
  self->waiters->by_number = g_hash_table_new (NULL, NULL);
  g_mutex_init (&self->waiters->lock);
  g_object_set_data_full (G_OBJECT (connection), "hv-waiters", self->waiters, waiters_free);
  g_dbus_connection_add_filter (connection, take_signal, self->waiters, NULL);
  return self;
}

HvSession *
hv_session_ref (HvSession *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
session_clear (gpointer data)
{
  HvSession *self = data;

  hv_ssh_free (self->ssh);
  g_object_unref (self->connection);
}

void
hv_session_unref (HvSession *self)
{
  g_atomic_rc_box_release_full (self, session_clear);
}

const char *
hv_session_get_noise (HvSession *self)
{
  return hv_ssh_get_noise (self->ssh);
}

GDBusConnection *
hv_session_get_connection (HvSession *self)
{
  return self->connection;
}

char *
hv_session_dup_cause (HvSession *self)
{
  return hv_ssh_dup_cause (self->ssh);
}

static guint32
add_waiter (Waiters *waiters, Waiter *waiter)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&waiters->lock);

  g_hash_table_insert (waiters->by_number, GUINT_TO_POINTER (++waiters->n_calls), waiter);
  return waiters->n_calls;
}

static void
remove_waiter (Waiters *waiters, guint32 number)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&waiters->lock);

  g_hash_table_remove (waiters->by_number, GUINT_TO_POINTER (number));
}

static void
pass_on_cancellation (G_GNUC_UNUSED GCancellable *cancellable, gpointer stop)
{
  g_cancellable_cancel (stop);
}

static GBytes *
open_reply (GDBusMessage *reply, GError **error)
{
  GVariant *body = g_dbus_message_get_body (reply);
  g_autoptr (GError) failure = NULL;

  if (g_dbus_message_to_gerror (reply, &failure)) {
    g_dbus_error_strip_remote_error (failure);
    if (failure->domain == HV_ERROR || g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
      g_propagate_error (error, g_steal_pointer (&failure));
    else
      hv_fail (error, HV_ERROR_IO, "%s", failure->message);
    return NULL;
  }
  if (body != NULL && g_variant_is_of_type (body, G_VARIANT_TYPE ("(ay)")))
    return hv_variant_dup_child_bytes (body, 0);
  hv_fail (error, HV_ERROR_CORRUPT, "the remote hpcview's answer is malformed");
  return NULL;
}

GBytes *
hv_session_ask (HvSession *self, const char *procedure, GBytes *question, HvWire *wire,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (GDBusMessage) message =
      g_dbus_message_new_method_call (NULL, HV_ENGINE_PATH, HV_ENGINE_INTERFACE, "Ask");
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  Waiter waiter = {wire, stop};
  guint32 number = add_waiter (self->waiters, &waiter);
  gulong handler = cancellable != NULL
                       ? g_cancellable_connect (cancellable, G_CALLBACK (pass_on_cancellation), stop, NULL)
                       : 0;

  g_dbus_message_set_body (message,
                           g_variant_new ("(us@ay)", number, procedure, hv_variant_new_bytes (question)));

  g_autoptr (GDBusMessage) reply = g_dbus_connection_send_message_with_reply_sync (
      self->connection, message, G_DBUS_SEND_MESSAGE_FLAGS_NONE, G_MAXINT, NULL, stop, NULL);
  g_cancellable_disconnect (cancellable, handler);
  remove_waiter (self->waiters, number);

  if (reply == NULL && g_cancellable_is_cancelled (stop))
    g_dbus_connection_call (self->connection, NULL, HV_ENGINE_PATH, HV_ENGINE_INTERFACE, "Cancel",
                            g_variant_new ("(u)", number), NULL, G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL,
                            NULL);
  if (waiter.output_error != NULL)
    g_propagate_error (error, waiter.output_error);
  else if (reply != NULL)
    return open_reply (reply, error);
  else if (!g_cancellable_set_error_if_cancelled (stop, error))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CLOSED, "the connection is lost");
  return NULL;
}
