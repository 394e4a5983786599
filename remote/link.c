#include "remote/link-private.h"

#include "base/error.h"
#include "db/skeleton.h"
#include "remote/protocol.h"
#include "remote/session.h"

/* A question that was under way at so many losses may be their cause. */
#define MAX_ATTEMPTS 3

/* A call that is remembered. */
typedef struct {
  const HvProcedure *procedure;
  GBytes *question;
  GBytes *answer; /* NULL for one that made a database, which each new server has to make too */
} Exchange;

struct _HvLink {
  GObject parent;
  char *name;
  char *host;
  GStrv command;
  char *warning;

  GMutex lock;
  GCond changed;
  HvLinkState state;
  HvSession *session; /* NULL unless it is up */
  char *problem;
  gboolean attended;
  GPtrArray *exchanges; /* only ever added to */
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

static GBytes *
ask (HvLink *self, const char *procedure, GBytes *question, HvWire *wire, GCancellable *cancellable,
     GError **error)
{
  /* Output that has been written cannot be taken back. */
  for (guint attempt = 0, limit = wire->output != NULL ? 1 : MAX_ATTEMPTS;; attempt++) {
    g_autoptr (HvSession) session = wait_for_session (self, attempt < limit, cancellable, error);
    g_autoptr (GError) failure = NULL;

    if (session == NULL)
      return NULL;

    GBytes *answer = hv_session_ask (session, procedure, question, wire, cancellable, &failure);
    count_traffic (self, question, answer);
    if (answer != NULL)
      return answer;
    if (!g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CLOSED)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
    lose (self, session);
  }
}

/* NULL after the last. */
static const Exchange *
get_exchange (HvLink *self, guint index)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return index < self->exchanges->len ? self->exchanges->pdata[index] : NULL;
}

static const Exchange *
find_exchange (HvLink *self, const HvProcedure *procedure, GBytes *question)
{
  const Exchange *exchange;

  for (guint i = 0; (exchange = get_exchange (self, i)) != NULL; i++)
    if (exchange->procedure == procedure && g_bytes_equal (exchange->question, question))
      return exchange;
  return NULL;
}

static void
remember (HvLink *self, const HvProcedure *procedure, GBytes *question, GBytes *answer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Exchange exchange = {procedure, g_bytes_ref (question), answer != NULL ? g_bytes_ref (answer) : NULL};

  g_ptr_array_add (self->exchanges, g_memdup2 (&exchange, sizeof exchange));
}

gboolean
hv_link_call (HvLink *self, const HvProcedure *procedure, gpointer call, GCancellable *cancellable,
              GError **error)
{
  g_auto (HvWire) wire = {.link = self};
  g_autoptr (GBytes) question = hv_wire_write (&wire, procedure->question, call, error);

  if (question == NULL)
    return FALSE;

  const Exchange *known = find_exchange (self, procedure, question);
  g_autoptr (GBytes) answer = known != NULL && known->answer != NULL
                                  ? g_bytes_ref (known->answer)
                                  : ask (self, procedure->name, question, &wire, cancellable, error);
  if (answer == NULL || !hv_wire_read (&wire, answer, procedure->answer, call, error))
    return FALSE;
  if (known == NULL && (procedure->constant || wire.has_made_db))
    remember (self, procedure, question, wire.has_made_db ? NULL : answer);
  return TRUE;
}

/* --- Opening and reconnecting --- */

static void
remote_file_free (gpointer data)
{
  HvRemoteFile *file = data;

  g_object_unref (file->link);
  g_free (file->digest);
  g_free (file);
}

HvDb *
hv_link_open_skeleton (HvLink *self, GBytes *skeleton, const char *digest, GError **error)
{
  HvDb *db = hv_db_open_skeleton (skeleton, self->name, error);

  if (db != NULL)
    hv_db_set_remote (
        db, g_memdup2 (&(HvRemoteFile){g_object_ref (self), g_strdup (digest)}, sizeof (HvRemoteFile)),
        remote_file_free);
  return db;
}

HvLink *
hv_link_get_for_db (HvDb *db)
{
  const HvRemoteFile *file = hv_db_get_remote (db);

  return file != NULL ? file->link : NULL;
}

static gboolean
connect_first (HvLink *self, HvJob *job, GError **error)
{
  hv_job_begin (job, "Connecting", 0);

  HvSession *session =
      hv_session_new ((const char *const *) self->command, self->host, hv_job_get_cancellable (job), error);
  if (session == NULL)
    return FALSE;
  if (hv_session_get_noise (session) != NULL)
    self->warning = g_strdup_printf ("a login script on %s prints “%s”, which was skipped", self->host,
                                     hv_session_get_noise (session));
  adopt (self, session);
  hv_job_begin (job, "Opening", 0);
  return TRUE;
}

HvDb *
hv_load_remote (const char *address, const HvRemoteOptions *options, HvJob *job, GStrv *others,
                GError **error)
{
  g_autoptr (HvAddress) parsed = hv_address_parse (address, error);
  g_autoptr (HvLink) self = g_object_new (HV_TYPE_LINK, NULL);
  HvOpenCall call = {job};

  if (parsed == NULL || (self->command = hv_address_dup_command (parsed, options, error)) == NULL)
    return NULL;
  self->name = g_strdup (address);
  self->host = g_strdup (parsed->host);
  if (!connect_first (self, job, error))
    return NULL;
  if (!hv_link_call (self, &hv_open_procedure, &call, hv_job_get_cancellable (job), error)) {
    if (hv_link_get_state (self, NULL) == HV_LINK_UP)
      g_prefix_error (error, "%s: ", self->host);
    hv_open_procedure.clear (&call);
    return NULL;
  }
  for (GStrv other = call.others; *other != NULL; other++) {
    g_autofree char *path = *other;

    *other = hv_address_dup_sibling (parsed, path);
  }
  if (others != NULL)
    *others = g_steal_pointer (&call.others);
  g_strfreev (call.others);
  return call.db;
}

static gboolean
make_databases (HvLink *self, HvSession *session, GCancellable *cancellable, GError **error)
{
  const Exchange *exchange;

  for (guint i = 0; (exchange = get_exchange (self, i)) != NULL; i++) {
    if (exchange->answer != NULL)
      continue;

    g_autoptr (GBytes) answer = hv_session_ask (session, exchange->procedure->name, exchange->question,
                                                &(HvWire){0}, cancellable, error);
    if (answer == NULL) {
      g_prefix_error (error, "%s: ", self->host);
      return FALSE;
    }
  }
  return TRUE;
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

  g_autoptr (HvSession) session =
      hv_session_new ((const char *const *) self->command, self->host, cancellable, &error);
  if (session != NULL && make_databases (self, session, cancellable, &error)) {
    adopt (self, g_steal_pointer (&session));
    return TRUE;
  }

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
exchange_free (gpointer data)
{
  Exchange *exchange = data;

  g_bytes_unref (exchange->question);
  g_bytes_unref (exchange->answer);
  g_free (exchange);
}

static void
hv_link_finalize (GObject *object)
{
  HvLink *self = HV_LINK (object);

  g_clear_pointer (&self->session, hv_session_unref);
  g_ptr_array_unref (self->exchanges);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  g_strfreev (self->command);
  g_free (self->problem);
  g_free (self->warning);
  g_free (self->host);
  g_free (self->name);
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
  self->exchanges = g_ptr_array_new_with_free_func (exchange_free);
}
