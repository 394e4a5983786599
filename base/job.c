#include "base/job.h"

#include "base/cores.h"

#include <stdatomic.h>

struct _HvJob {
  guint n_threads;
  GCancellable *cancellable;
  _Atomic (const char *) phase;
  _Atomic guint64 total;
  _Atomic guint64 done;
};

typedef struct {
  HvJob *job;
  gsize n;
  HvJobFunc func;
  gpointer data;
  _Atomic gsize next;
  _Atomic gsize first_failed; /* G_MAXSIZE while all is well */
  GMutex lock;
  GError *error; /* of first_failed */
} Batch;

typedef struct {
  Batch *batch;
  guint index;
  gsize item;
  GThread *thread;
} Worker;

static _Thread_local Worker *current_worker;

HvJob *
hv_job_new (guint n_threads, GCancellable *cancellable)
{
  HvJob *self = g_atomic_rc_box_new0 (HvJob);

  self->n_threads = n_threads > 0 ? n_threads : hv_count_cores ();
  self->cancellable = cancellable != NULL ? g_object_ref (cancellable) : g_cancellable_new ();
  self->phase = "Starting";
  return self;
}

HvJob *
hv_job_ref (HvJob *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_job (gpointer data)
{
  g_object_unref (((HvJob *) data)->cancellable);
}

void
hv_job_unref (HvJob *self)
{
  g_atomic_rc_box_release_full (self, clear_job);
}

guint
hv_job_get_n_threads (HvJob *self)
{
  return self->n_threads;
}

GCancellable *
hv_job_get_cancellable (HvJob *self)
{
  return self->cancellable;
}

gboolean
hv_job_check (HvJob *self, GError **error)
{
  if (current_worker != NULL && current_worker->batch->first_failed < current_worker->item) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "an earlier part failed");
    return FALSE;
  }
  return !g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

void
hv_job_begin (HvJob *self, const char *name, guint64 total)
{
  self->done = 0;
  self->total = total;
  self->phase = name;
}

void
hv_job_advance (HvJob *self, guint64 steps)
{
  self->done += steps;
}

double
hv_job_get_progress (HvJob *self, const char **name)
{
  guint64 total = self->total;

  if (name != NULL)
    *name = self->phase;
  return total == 0 ? -1.0 : MIN (1.0, (double) self->done / (double) total);
}

static void
record_failure (Batch *batch, gsize item, GError *error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&batch->lock);

  if (item > batch->first_failed) {
    g_error_free (error);
    return;
  }
  g_clear_error (&batch->error);
  batch->error = error;
  batch->first_failed = item;
}

static gpointer
work (gpointer data)
{
  Worker *worker = data;
  Batch *batch = worker->batch;

  current_worker = worker;
  while ((worker->item = batch->next++) < batch->n) {
    GError *error = NULL;

    if (!hv_job_check (batch->job, &error) ||
        !batch->func (worker->item, worker->index, batch->data, &error)) {
      record_failure (batch, worker->item, error);
      break;
    }
  }
  current_worker = NULL;
  return NULL;
}

gboolean
hv_job_parallel_limited (HvJob *self, guint max_threads, gsize n, HvJobFunc func, gpointer data,
                         GError **error)
{
  Batch batch = {.job = self, .n = n, .func = func, .data = data, .first_failed = G_MAXSIZE};
  guint n_workers = (guint) CLAMP (n, 1, MIN (self->n_threads, max_threads));
  g_autofree Worker *workers = g_new0 (Worker, n_workers);

  g_mutex_init (&batch.lock);
  for (guint i = 0; i < n_workers; i++) {
    workers[i] = (Worker){.batch = &batch, .index = i};
    /* Where the system grants no more threads, those that did start do all the work. */
    if (i > 0)
      workers[i].thread = g_thread_try_new ("hv-worker", work, &workers[i], NULL);
  }
  work (&workers[0]);
  for (guint i = 1; i < n_workers; i++)
    if (workers[i].thread != NULL)
      g_thread_join (workers[i].thread);
  g_mutex_clear (&batch.lock);

  if (batch.error != NULL)
    g_propagate_error (error, batch.error);
  return batch.first_failed == G_MAXSIZE;
}

gboolean
hv_job_parallel (HvJob *self, gsize n, HvJobFunc func, gpointer data, GError **error)
{
  return hv_job_parallel_limited (self, self->n_threads, n, func, data, error);
}
