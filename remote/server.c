/* The main thread takes calls and cancellations, and a pool of threads answers. */
#include "remote/server.h"

#include "base/error.h"
#include "remote/protocol.h"
#include "remote/wire-private.h"

#include <string.h>

/* Enough that a quick question does not wait behind the slow ones of all other views. */
#define N_THREADS 16
#define MAX_CALLS 1024
#define MAX_THINNING 256
#define PROGRESS_INTERVAL_MS 200

typedef struct {
  const HvProcedure *const *procedures;
  HvShelf *shelf;
  GDBusConnection *connection;
  GThreadPool *pool;
  GMutex lock;
  GHashTable *calls; /* by the client's number */
} Server;

typedef struct {
  Server *server;
  guint32 number;
  const HvProcedure *procedure;
  GDBusMethodInvocation *invocation;
  GCancellable *cancellable;
  HvJob *job; /* under the server's lock */
} Call;

static void
call_free (gpointer data)
{
  Call *call = data;

  g_clear_pointer (&call->job, hv_job_unref);
  g_object_unref (call->cancellable);
  g_free (call);
}

/* --- On the pool's threads --- */

static void
watch_job (HvJob *job, gpointer data)
{
  Call *call = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&call->server->lock);

  call->job = hv_job_ref (job);
}

/* Waits until the part has left, so an export goes no faster than the network. */
static gboolean
send_output (const char *text, gsize size, gpointer data, GError **error)
{
  const Call *call = data;
  GDBusConnection *connection = call->server->connection;
  g_auto (HvWire) wire = {0};
  g_autoptr (GBytes) part = g_bytes_new_static (text, size);
  g_autoptr (GBytes) packed = hv_wire_write (&wire, hv_wire_part, &part, error);

  return packed != NULL &&
         g_dbus_connection_emit_signal (connection, NULL, HV_ENGINE_PATH, HV_ENGINE_INTERFACE, "Output",
                                        g_variant_new ("(u@ay)", call->number, hv_variant_new_bytes (packed)),
                                        error) &&
         g_dbus_connection_flush_sync (connection, call->cancellable, error);
}

static GBytes *
write_answer (const HvProcedure *procedure, HvWire *wire, gpointer fields, GError **error)
{
  for (wire->thinning = 1;; wire->thinning *= 2) {
    GBytes *answer = hv_wire_write (wire, procedure->answer, fields, error);

    if (answer == NULL || wire->budget == 0 || g_bytes_get_size (answer) <= wire->budget ||
        wire->thinning == MAX_THINNING)
      return answer;
    g_bytes_unref (answer);
  }
}

static GBytes *
answer_call (Call *call, GError **error)
{
  const HvProcedure *procedure = call->procedure;
  g_autoptr (GBytes) question =
      hv_variant_dup_child_bytes (g_dbus_method_invocation_get_parameters (call->invocation), 2);
  g_autofree gpointer fields = g_malloc0 (procedure->size);
  g_auto (HvWire) wire = {.shelf = call->server->shelf,
                          .cancellable = call->cancellable,
                          .watch_job = watch_job,
                          .send_output = send_output,
                          .server_data = call};
  GBytes *answer = NULL;

  if (!g_cancellable_set_error_if_cancelled (call->cancellable, error) &&
      hv_wire_read (&wire, question, procedure->question, fields, error) &&
      procedure->run (fields, call->cancellable, error) &&
      (wire.output == NULL || hv_output_finish (wire.output, error)))
    answer = write_answer (procedure, &wire, fields, error);
  if (procedure->clear != NULL)
    procedure->clear (fields);
  return answer;
}

static void
run_call (gpointer data, gpointer server)
{
  Server *self = server;
  Call *call = data;
  GDBusMethodInvocation *invocation = call->invocation;
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) answer = answer_call (call, &error);

  g_mutex_lock (&self->lock);
  g_hash_table_remove (self->calls, GUINT_TO_POINTER (call->number));
  g_mutex_unlock (&self->lock);
  if (answer != NULL) {
    g_dbus_method_invocation_return_value (invocation,
                                           g_variant_new ("(@ay)", hv_variant_new_bytes (answer)));
    return;
  }

  g_autofree char *message = g_utf8_make_valid (error->message, -1);
  g_dbus_method_invocation_return_error_literal (invocation, error->domain, error->code, message);
}

/* --- On the main thread --- */

static const HvProcedure *
find_in (const HvProcedure *const *procedures, const char *name)
{
  while (*procedures != NULL && !g_str_equal ((*procedures)->name, name))
    procedures++;
  return *procedures;
}

static const HvProcedure *
find_procedure (Server *self, const char *name)
{
  static const HvProcedure *const own[] = {&hv_open_procedure, &hv_analysis_procedure, NULL};
  const HvProcedure *procedure = find_in (own, name);

  return procedure != NULL ? procedure : find_in (self->procedures, name);
}

static void
start_call (Server *self, guint32 number, GVariant *parameters, GDBusMethodInvocation *invocation)
{
  const char *name;

  g_variant_get_child (parameters, 1, "&s", &name);

  const HvProcedure *procedure = find_procedure (self, name);
  if (procedure == NULL) {
    g_dbus_method_invocation_return_error (invocation, HV_ERROR, HV_ERROR_UNSUPPORTED,
                                           "the remote hpcview has no procedure '%s'", name);
  } else if (g_hash_table_size (self->calls) >= MAX_CALLS ||
             g_hash_table_contains (self->calls, GUINT_TO_POINTER (number))) {
    g_dbus_method_invocation_return_error_literal (invocation, HV_ERROR, HV_ERROR_INVALID,
                                                   "too many calls are under way, or one of this number");
  } else {
    Call *call =
        g_memdup2 (&(Call){self, number, procedure, invocation, g_cancellable_new ()}, sizeof (Call));

    g_hash_table_insert (self->calls, GUINT_TO_POINTER (number), call);
    g_thread_pool_push (self->pool, call, NULL);
  }
}

/* GDBus has checked the method and the types of its arguments. */
static void
on_method (G_GNUC_UNUSED GDBusConnection *connection, G_GNUC_UNUSED const char *sender,
           G_GNUC_UNUSED const char *path, G_GNUC_UNUSED const char *interface, const char *method,
           GVariant *parameters, GDBusMethodInvocation *invocation, gpointer data)
{
  Server *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint32 number;

  g_variant_get_child (parameters, 0, "u", &number);
  if (g_str_equal (method, "Ask")) {
    start_call (self, number, parameters, invocation);
    return;
  }

  const Call *call = g_hash_table_lookup (self->calls, GUINT_TO_POINTER (number));
  if (call != NULL)
    g_cancellable_cancel (call->cancellable);
  g_dbus_method_invocation_return_value (invocation, NULL);
}

static void
send_progress (G_GNUC_UNUSED gpointer number, gpointer data, G_GNUC_UNUSED gpointer unused)
{
  const Call *call = data;
  const char *phase;

  if (call->job == NULL)
    return;

  double fraction = hv_job_get_progress (call->job, &phase);
  g_dbus_connection_emit_signal (call->server->connection, NULL, HV_ENGINE_PATH, HV_ENGINE_INTERFACE,
                                 "Progress", g_variant_new ("(usd)", call->number, phase, fraction), NULL);
}

static void
cancel_call (G_GNUC_UNUSED gpointer number, gpointer call, G_GNUC_UNUSED gpointer unused)
{
  g_cancellable_cancel (((Call *) call)->cancellable);
}

static void
for_each_call (Server *self, GHFunc func)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_hash_table_foreach (self->calls, func, NULL);
}

static gboolean
on_tick (gpointer self)
{
  for_each_call (self, send_progress);
  return G_SOURCE_CONTINUE;
}

static gboolean
serve_connection (Server *self, GCancellable *cancellable, GError **error)
{
  static const GDBusInterfaceVTable methods = {on_method};
  g_autoptr (GDBusNodeInfo) node = g_dbus_node_info_new_for_xml (HV_ENGINE_XML, NULL);
  guint object = g_dbus_connection_register_object (self->connection, HV_ENGINE_PATH, node->interfaces[0],
                                                    &methods, self, NULL, error);

  if (object == 0)
    return FALSE;

  /* It also wakes the loop to see a cancellation. */
  guint tick = g_timeout_add (PROGRESS_INTERVAL_MS, on_tick, self);
  g_dbus_connection_start_message_processing (self->connection);
  while (!g_dbus_connection_is_closed (self->connection) && !g_cancellable_is_cancelled (cancellable))
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (tick);
  g_dbus_connection_unregister_object (self->connection, object);
  for_each_call (self, cancel_call);
  return TRUE;
}

gboolean
hv_serve (GIOStream *stream, const HvServerSetup *setup, const HvProcedure *const *procedures,
          GCancellable *cancellable, GError **error)
{
  static const char greeting[] = HV_GREETING HV_REMOTE_VERSION "\n";

  if (!g_output_stream_write_all (g_io_stream_get_output_stream (stream), greeting, strlen (greeting), NULL,
                                  cancellable, error))
    return FALSE;

  g_autoptr (GDBusConnection) connection = g_dbus_connection_new_sync (
      stream, NULL, G_DBUS_CONNECTION_FLAGS_DELAY_MESSAGE_PROCESSING, NULL, cancellable, error);
  if (connection == NULL)
    return FALSE;

  Server self = {procedures, hv_shelf_new (setup), connection};
  self.calls = g_hash_table_new_full (NULL, NULL, NULL, call_free);
  self.pool = g_thread_pool_new (run_call, &self, N_THREADS, FALSE, NULL);
  g_mutex_init (&self.lock);

  gboolean served = serve_connection (&self, cancellable, error);
  g_thread_pool_free (self.pool, FALSE, TRUE);
  g_hash_table_unref (self.calls);
  g_mutex_clear (&self.lock);
  hv_shelf_free (self.shelf);
  return served;
}
