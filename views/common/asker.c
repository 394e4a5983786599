#include "views/common/asker.h"

#include <sys/resource.h>
#include <unistd.h>

#define WORKER_NICENESS 5

typedef struct {
  HvAsker *asker; /* NULL once that is freed */
  const HvQuestionKind *kind;
  gpointer question;
  GCancellable *cancellable;
} Request;

struct _HvAsker {
  gpointer owner;
  gboolean serial;
  Request *running;
  GQueue waiting;
};

static guint n_running, n_in_background;

static void
request_free (Request *request)
{
  if (request->kind->free_question != NULL)
    request->kind->free_question (request->question);
  g_object_unref (request->cancellable);
  g_free (request);
}

/* With more workers than cores, a frame would otherwise wait for them. On Linux the priority is the thread's
 * own, and that of the threads that it starts. */
static void
give_way_to_main_thread (void)
{
  setpriority (PRIO_PROCESS, 0, getpriority (PRIO_PROCESS, (id_t) getpid ()) + WORKER_NICENESS);
}

static void
answer_in_thread (GTask *task, G_GNUC_UNUSED gpointer source, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  GError *error = NULL;

  give_way_to_main_thread ();

  gpointer answer = request->kind->answer (request->question, cancellable, &error);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, answer, NULL);
}

static void start_next (HvAsker *self);

static void
on_answered (G_GNUC_UNUSED GObject *source, GAsyncResult *result, gpointer data)
{
  Request *request = data;
  HvAsker *self = request->asker;
  g_autoptr (GError) error = NULL;
  gpointer answer = g_task_propagate_pointer (G_TASK (result), &error);

  n_running--;
  n_in_background -= request->kind->in_background;
  if (self != NULL) {
    self->running = NULL;
    start_next (self);
  }
  if (self != NULL && !g_cancellable_is_cancelled (request->cancellable))
    request->kind->deliver (self->owner, answer, error);
  else if (answer != NULL && request->kind->free_answer != NULL)
    request->kind->free_answer (answer);
  request_free (request);
}

static void
start_next (HvAsker *self)
{
  if (self->running != NULL || g_queue_is_empty (&self->waiting))
    return;

  self->running = g_queue_pop_head (&self->waiting);
  n_running++;
  n_in_background += self->running->kind->in_background;

  g_autoptr (GTask) task = g_task_new (NULL, self->running->cancellable, on_answered, self->running);
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, self->running, NULL);
  g_task_run_in_thread (task, answer_in_thread);
}

/* Those of `kind`, or all when that is NULL. */
static void
cancel_requests (HvAsker *self, const HvQuestionKind *kind)
{
  for (GList *link = self->waiting.head, *next; link != NULL; link = next) {
    Request *request = link->data;

    next = link->next;
    if (kind == NULL || request->kind == kind) {
      g_queue_delete_link (&self->waiting, link);
      request_free (request);
    }
  }
  if (self->running != NULL && (kind == NULL || self->running->kind == kind))
    g_cancellable_cancel (self->running->cancellable);
}

HvAsker *
hv_asker_new (gpointer owner)
{
  HvAsker *self = g_new0 (HvAsker, 1);

  self->owner = owner;
  return self;
}

HvAsker *
hv_asker_new_serial (gpointer owner)
{
  HvAsker *self = hv_asker_new (owner);

  self->serial = TRUE;
  return self;
}

void
hv_asker_free (HvAsker *self)
{
  hv_asker_cancel (self);
  if (self->running != NULL)
    self->running->asker = NULL;
  g_free (self);
}

void
hv_asker_ask (HvAsker *self, const HvQuestionKind *kind, gpointer question)
{
  Request *request = g_new (Request, 1);
  const Request *last = g_queue_peek_tail (&self->waiting);

  *request = (Request){self, kind, question, g_cancellable_new ()};
  if (last != NULL && last->kind == kind && kind->merge != NULL && kind->merge (last->question, question)) {
    request_free (request);
    return;
  }
  if (!self->serial || kind->supersedes)
    cancel_requests (self, self->serial ? kind : NULL);
  g_queue_push_tail (&self->waiting, request);
  start_next (self);
}

void
hv_asker_cancel (HvAsker *self)
{
  cancel_requests (self, NULL);
}

gboolean
hv_asker_is_busy (HvAsker *self)
{
  return !g_queue_is_empty (&self->waiting) ||
         (self->running != NULL && !g_cancellable_is_cancelled (self->running->cancellable));
}

guint
hv_asker_count_running (void)
{
  return n_running - n_in_background;
}

void
hv_asker_wait_for_all (void)
{
  while (n_running > 0)
    g_main_context_iteration (NULL, TRUE);
}
