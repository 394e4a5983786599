#include "remote/link-private.h"

#include "base/error.h"
#include "db/skeleton.h"
#include "db/waits/analysed.h"
#include "remote/protocol.h"
#include "remote/session.h"

/* A question that was under way at so many losses may be their cause. */
#define MAX_ATTEMPTS 3

struct _HvLink {
  GObject parent;
  char *host;
  GStrv command;
  char *warning;
  char *digest; /* by which a new server is known to have the same run */

  GMutex lock;
  GCond changed;
  HvLinkState state;
  HvSession *session; /* NULL unless it is up */
  char *problem;
  gboolean attended;
  HvLinkTraffic traffic;
};

G_DEFINE_FINAL_TYPE (HvLink, hv_link, G_TYPE_OBJECT)

static guint changed_signal;

static gboolean
emit_changed (gpointer self)
{
  g_signal_emit (self, changed_signal, 0);
  return G_SOURCE_REMOVE;
}

/* With the lock held. Takes `problem`. */
static void
set_state (HvLink *self, HvLinkState state, char *problem)
{
  self->state = state;
  g_free (self->problem);
  self->problem = problem;
  g_cond_broadcast (&self->changed);
  if (self->attended)
    g_idle_add_full (G_PRIORITY_DEFAULT, emit_changed, g_object_ref (self), g_object_unref);
}

static void
lose (HvLink *self, HvSession *session)
{
  g_autofree char *cause = hv_session_dup_cause (session);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->session != session)
    return;
  g_clear_pointer (&self->session, hv_session_unref);
  set_state (self, HV_LINK_LOST, g_steal_pointer (&cause));
}

static void
check_session (G_GNUC_UNUSED GTask *task, gpointer link, G_GNUC_UNUSED gpointer data,
               G_GNUC_UNUSED GCancellable *cancellable)
{
  HvLink *self = link;

  g_mutex_lock (&self->lock);
  g_autoptr (HvSession) session = self->session != NULL ? hv_session_ref (self->session) : NULL;
  g_mutex_unlock (&self->lock);
  if (session != NULL && g_dbus_connection_is_closed (hv_session_get_connection (session)))
    lose (self, session);
}

/* So that the user hears of a loss before the next question. The link may be going on another thread. */
static void
on_closed (GWeakRef *reference)
{
  g_autoptr (HvLink) self = g_weak_ref_get (reference);
  g_autoptr (GTask) task = self != NULL ? g_task_new (self, NULL, NULL, NULL) : NULL;

  if (task != NULL)
    g_task_run_in_thread (task, check_session);
}

static void
free_reference (gpointer reference, G_GNUC_UNUSED GClosure *closure)
{
  g_weak_ref_clear (reference);
  g_free (reference);
}

/* Takes `session`. */
static void
adopt (HvLink *self, HvSession *session)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GWeakRef *reference = g_new (GWeakRef, 1);

  g_weak_ref_init (reference, self);
  g_signal_connect_data (hv_session_get_connection (session), "closed", G_CALLBACK (on_closed), reference,
                         free_reference, G_CONNECT_SWAPPED);
  self->session = session;
  set_state (self, HV_LINK_UP, NULL);
}

/* --- Calls --- */

static void
wake (G_GNUC_UNUSED GCancellable *cancellable, gpointer data)
{
  HvLink *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_cond_broadcast (&self->changed);
}

static HvSession *
wait_for_session (HvLink *self, gboolean is_patient, GCancellable *cancellable, GError **error)
{
  gulong handler =
      cancellable != NULL ? g_cancellable_connect (cancellable, G_CALLBACK (wake), self, NULL) : 0;
  HvSession *session = NULL;

  g_mutex_lock (&self->lock);
  while (is_patient && self->session == NULL && self->attended && !g_cancellable_is_cancelled (cancellable))
    g_cond_wait (&self->changed, &self->lock);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    session = NULL;
  else if (is_patient && self->session != NULL)
    session = hv_session_ref (self->session);
  else if (self->problem != NULL)
    hv_fail (error, HV_ERROR_IO, "%s: the connection was lost: %s", self->host, self->problem);
  else
    hv_fail (error, HV_ERROR_IO, "%s: the connection was lost", self->host);
  g_mutex_unlock (&self->lock);
  g_cancellable_disconnect (cancellable, handler);
  return session;
}

static void
count_traffic (HvLink *self, GBytes *question, GBytes *answer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->traffic.n_calls++;
  self->traffic.sent += g_bytes_get_size (question);
  self->traffic.received += answer != NULL ? g_bytes_get_size (answer) : 0;
}

static gboolean
call_once (HvLink *self, HvSession *session, const HvProcedure *procedure, gpointer call,
           gboolean *may_repeat, GCancellable *cancellable, GError **error)
{
  g_auto (HvWire) wire = {0};
  g_autoptr (GBytes) question = hv_wire_write (&wire, procedure->question, call, error);

  if (question == NULL)
    return FALSE;

  g_autoptr (GBytes) answer = hv_session_ask (session, procedure->name, question, &wire, cancellable, error);
  count_traffic (self, question, answer);
  /* Output that has been written cannot be taken back. */
  if (wire.output != NULL)
    *may_repeat = FALSE;
  return answer != NULL && hv_wire_read (&wire, answer, procedure->answer, call, error);
}

gboolean
hv_link_call (HvLink *self, const HvProcedure *procedure, gpointer call, GCancellable *cancellable,
              GError **error)
{
  gboolean may_try = TRUE;

  for (guint attempt = 0;; attempt++) {
    g_autoptr (HvSession) session =
        wait_for_session (self, may_try && attempt < MAX_ATTEMPTS, cancellable, error);
    g_autoptr (GError) failure = NULL;

    if (session == NULL)
      return FALSE;
    if (call_once (self, session, procedure, call, &may_try, cancellable, &failure))
      return TRUE;
    if (!g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CLOSED)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    lose (self, session);
  }
}

/* --- Opening and reconnecting --- */

HvLink *
hv_link_get_for_db (HvDb *db)
{
  return hv_db_get_remote (db);
}

/* Logs in and has the run opened. */
static HvSession *
start_session (HvLink *self, HvOpenCall *call, GError **error)
{
  GCancellable *cancellable = hv_job_get_cancellable (call->job);
  g_autoptr (GError) failure = NULL;
  gboolean unused;

  hv_job_begin (call->job, "Connecting", 0);

  g_autoptr (HvSession) session =
      hv_session_new ((const char *const *) self->command, self->host, cancellable, error);
  if (session == NULL)
    return NULL;
  hv_job_begin (call->job, "Opening", 0);
  if (call_once (self, session, &hv_open_procedure, call, &unused, cancellable, &failure))
    return g_steal_pointer (&session);

  g_autofree char *cause =
      g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CLOSED) ? hv_session_dup_cause (session) : NULL;
  if (cause != NULL)
    hv_fail (error, HV_ERROR_IO, "%s: the connection was lost: %s", self->host, cause);
  else
    g_propagate_prefixed_error (error, g_steal_pointer (&failure), "%s: ", self->host);
  return NULL;
}

static GStrv
dup_addresses (const HvAddress *beside, GStrv paths)
{
  GStrv addresses = g_new0 (char *, g_strv_length (paths) + 1);

  for (guint i = 0; paths[i] != NULL; i++)
    addresses[i] = hv_address_dup_sibling (beside, paths[i]);
  return addresses;
}

HvDb *
hv_load_remote (const char *address, const HvRemoteOptions *options, HvJob *job, GStrv *others,
                GError **error)
{
  g_autoptr (HvAddress) parsed = hv_address_parse (address, error);
  g_autoptr (HvLink) self = g_object_new (HV_TYPE_LINK, NULL);
  g_auto (HvOpenCall) call = {job, TRUE};

  if (parsed == NULL || (self->command = hv_address_dup_command (parsed, options, error)) == NULL)
    return NULL;
  self->host = g_strdup (parsed->host);

  g_autoptr (HvSession) session = start_session (self, &call, error);
  HvDb *db = session != NULL ? hv_db_open_skeleton (call.skeleton, address, error) : NULL;
  if (db == NULL)
    return NULL;
  if (hv_session_get_noise (session) != NULL)
    self->warning = g_strdup_printf ("a login script on %s prints “%s”, which was skipped", self->host,
                                     hv_session_get_noise (session));
  if (others != NULL)
    *others = dup_addresses (parsed, call.others);
  self->digest = g_steal_pointer (&call.digest);
  adopt (self, g_steal_pointer (&session));
  hv_db_delegate_analysis (db, hv_fetch_analysed);
  hv_db_set_remote (db, g_steal_pointer (&self), g_object_unref);
  return db;
}

static gboolean
begin_reconnecting (HvLink *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->state != HV_LINK_LOST)
    return FALSE;
  set_state (self, HV_LINK_RECONNECTING, g_strdup (self->problem));
  return TRUE;
}

gboolean
hv_link_reconnect (HvLink *self, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;

  if (!begin_reconnecting (self))
    return hv_link_get_state (self, NULL) == HV_LINK_UP;

  g_autoptr (HvJob) job = hv_job_new (1, cancellable);
  g_auto (HvOpenCall) call = {job};
  g_autoptr (HvSession) session = start_session (self, &call, &error);
  if (session != NULL && g_str_equal (call.digest, self->digest)) {
    adopt (self, g_steal_pointer (&session));
    return TRUE;
  }
  if (session != NULL)
    hv_fail (&error, HV_ERROR_IO, "The run has changed since it was opened. Close it, and open it again.");

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  set_state (
      self, HV_LINK_LOST,
      g_utf8_make_valid (g_cancellable_is_cancelled (cancellable) ? self->problem : error->message, -1));
  return FALSE;
}

/* --- The object --- */

const char *
hv_link_get_host (HvLink *self)
{
  return self->host;
}

const char *
hv_link_get_warning (HvLink *self)
{
  return self->warning;
}

HvLinkState
hv_link_get_state (HvLink *self, char **problem)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (problem != NULL)
    *problem = g_strdup (self->problem);
  return self->state;
}

void
hv_link_set_attended (HvLink *self, gboolean attended)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->attended = attended;
  g_cond_broadcast (&self->changed);
}

HvLinkTraffic
hv_link_get_traffic (HvLink *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->traffic;
}

static void
hv_link_finalize (GObject *object)
{
  HvLink *self = HV_LINK (object);

  g_clear_pointer (&self->session, hv_session_unref);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  g_strfreev (self->command);
  g_free (self->problem);
  g_free (self->warning);
  g_free (self->host);
  g_free (self->digest);
  G_OBJECT_CLASS (hv_link_parent_class)->finalize (object);
}

static void
hv_link_class_init (HvLinkClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hv_link_finalize;
  changed_signal =
      g_signal_new ("changed", HV_TYPE_LINK, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
hv_link_init (HvLink *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
}
