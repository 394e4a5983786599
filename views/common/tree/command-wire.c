/* A tree's commands as a procedure. For a remote run the server has a worker of its own for each of the
 * window's. Every answer tells the user's place, and every command takes it back, so that a server that does
 * not know the worker, as after a reconnection, can go on from there. */
#include "remote/wire-outline.h"
#include "views/common/tree/command-private.h"

#define MAX_ON_SCREEN 4096

typedef struct {
  HvTreeCommand command;
  gboolean only_prepares;
  HvBookmarks *place; /* after the command; only for a remote run */
  guint32 top;
  gboolean is_served;
  HvTreeSight *sight;
} TreeCall;

static void
wire_worker (HvWire *wire, HvTreeWorker **worker)
{
  gsize start = hv_wire_tell (wire);
  const HvTreeWorker *sent = *worker;
  guint32 number = sent != NULL ? sent->number : 0, flattening = sent != NULL ? sent->start_flattening : 0;
  HvTreeView view = sent != NULL ? sent->view : HV_VIEW_TOP_DOWN;
  gboolean on_hot_path = sent != NULL && sent->start_on_hot_path;

  hv_wire_uint (wire, &number);
  HV_WIRE_ENUM (wire, &view, HV_VIEW_FLAT);
  hv_wire_boolean (wire, &on_hot_path);
  hv_wire_below (wire, &flattening, G_MAXUINT16);
  if (hv_wire_has_read (wire) && (*worker = hv_wire_recall (wire, "tree", start)) == NULL)
    *worker = hv_wire_shelve (wire, "tree", start, hv_tree_worker_new (view, on_hot_path, flattening),
                              (GDestroyNotify) hv_tree_worker_unref);
}

static void
wire_question (HvWire *wire, gpointer data)
{
  TreeCall *call = data;
  HvTreeCommand *command = &call->command;

  /* Before the profile, since it stays the same worker when the database changes. */
  wire_worker (wire, &command->worker);
  hv_wire_profile (wire, &command->profile);
  hv_wire_boolean (wire, &call->only_prepares);
  HV_WIRE_ENUM (wire, &command->verb, HV_VERB_COPY);
  hv_wire_int64 (wire, &command->argument);
  hv_wire_uint (wire, &command->position);
  hv_wire_text_or_null (wire, &command->text);
  hv_wire_target (wire, &command->target);
  if (!call->only_prepares)
    hv_wire_measure (wire, &command->measure, HV_ID_METRIC | HV_ID_OR_NONE);
  hv_wire_column (wire, &command->order.column, HV_ID_METRIC | HV_ID_OR_NONE);
  hv_wire_boolean (wire, &command->order.descending);
  hv_wire_columns (wire, &command->columns);
  hv_wire_columns (wire, &command->all_columns);
  hv_wire_uint (wire, &command->top);
  hv_wire_below (wire, &command->n_on_screen, MAX_ON_SCREEN);
  hv_wire_bookmarks (wire, &command->place);
  hv_wire_require (wire, command->argument >= -(gint64) G_MAXUINT32 && command->argument <= G_MAXUINT32 &&
                             (command->verb != HV_VERB_FIND || command->text != NULL) &&
                             (command->verb != HV_VERB_REVEAL || command->target != NULL));
  call->is_served = hv_wire_is_reading (wire);
}

/* The window does not wait for a command that it has cancelled, so the server may get the next one early. */
static gboolean
run (gpointer data, GCancellable *cancellable, GError **error)
{
  TreeCall *call = data;
  HvTreeWorker *worker = call->command.worker;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&worker->lock);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (call->only_prepares) {
    hv_tree_worker_prepare (&call->command, cancellable);
    return TRUE;
  }
  call->sight = hv_tree_worker_obey (&call->command, cancellable, error);
  call->top = worker->top;
  if (call->sight != NULL && call->is_served && worker->touched)
    call->place = hv_bookmarks_new (worker->outline, worker->zooms, worker->cursor);
  return call->sight != NULL;
}

static void
wire_position (HvWire *wire, guint32 *position, guint32 n_rows)
{
  hv_wire_uint (wire, position);
  hv_wire_require (wire, *position == HV_NONE || *position < n_rows);
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  TreeCall *call = data;

  if (call->only_prepares)
    return;
  if (hv_wire_is_reading (wire))
    call->sight = hv_tree_sight_new (&call->command);

  HvTreeSight *sight = call->sight;
  hv_wire_below (wire, &sight->n_rows, G_MAXINT32);
  hv_wire_page (wire, &sight->page, sight->columns->len);
  hv_wire_require (wire, sight->page != NULL && sight->n_rows > 0 &&
                             (guint64) sight->page->first + sight->page->n_rows <= sight->n_rows);
  wire_position (wire, &sight->top, sight->n_rows);
  wire_position (wire, &sight->cursor, sight->n_rows);
  hv_wire_target (wire, &sight->target);
  hv_wire_uint (wire, &sight->zoom_depth);
  hv_wire_uint (wire, &sight->flattening);
  hv_wire_boolean (wire, &sight->found);
  hv_wire_uint (wire, &sight->match.row);
  hv_wire_uint (wire, &sight->match.index);
  hv_wire_uint (wire, &sight->match.n_matches);
  hv_wire_text_or_null (wire, &sight->copied);
  hv_wire_uint (wire, &sight->n_copied);
  hv_wire_bookmarks (wire, &call->place);
  hv_wire_uint (wire, &call->top);
}

static void
clear (gpointer data)
{
  TreeCall *call = data;

  g_clear_pointer (&call->place, hv_bookmarks_free);
  g_clear_pointer (&call->sight, hv_tree_sight_free);
}

const HvProcedure hv_tree_procedure = {"tree", sizeof (TreeCall), wire_question, run, wire_answer, clear};

/* The window's worker has no outline. It keeps the place, and the cursor's target as one object. */
static void
keep_place (HvTreeWorker *self, TreeCall *call)
{
  HvTreeSight *sight = call->sight;

  g_clear_pointer (&self->place, hv_bookmarks_free);
  self->place = call->place;
  self->top = call->top;
  if (self->profile != sight->profile || !hv_target_equal (self->target, sight->target)) {
    g_clear_pointer (&self->profile, hv_profile_unref);
    hv_target_unref (self->target);
    self->profile = hv_profile_ref (sight->profile);
    self->target = g_steal_pointer (&sight->target);
  }
  hv_target_unref (sight->target);
  sight->target = self->target != NULL ? hv_target_ref (self->target) : NULL;
}

gpointer
hv_tree_command_answer (gpointer question, GCancellable *cancellable, GError **error)
{
  TreeCall call = {*(const HvTreeCommand *) question};
  HvDb *db = hv_profile_get_db (call.command.profile);

  call.command.place = call.command.worker->place;
  if (call.command.top == HV_NONE)
    call.command.top = call.command.worker->top;
  if (hv_procedure_run (&hv_tree_procedure, db, &call, cancellable, error) && hv_db_is_remote (db))
    keep_place (call.command.worker, &call);
  return call.sight;
}

gpointer
hv_tree_command_prepare (gpointer question, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
  TreeCall call = {*(const HvTreeCommand *) question, TRUE};

  hv_procedure_run (&hv_tree_procedure, hv_profile_get_db (call.command.profile), &call, cancellable, NULL);
  return NULL;
}
