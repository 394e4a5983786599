/* A long piece of work: its threads, its progress and its cancellation. Every function may be called from any
 * thread. Progress is polled by whoever shows it, so workers never call into a terminal or a window. */
#pragma once

#include <gio/gio.h>

typedef struct _HvJob HvJob;

/* `n_threads` 0 means all cores that this process may use. `cancellable` may be NULL. */
HvJob *hv_job_new (guint n_threads, GCancellable *cancellable);
HvJob *hv_job_ref (HvJob *self);
void hv_job_unref (HvJob *self);

guint hv_job_get_n_threads (HvJob *self);
GCancellable *hv_job_get_cancellable (HvJob *self);

/* FALSE, with G_IO_ERROR_CANCELLED, when the job was cancelled or an earlier item of the running
 * hv_job_parallel() failed. Long loops call it every few milliseconds. */
gboolean hv_job_check (HvJob *self, GError **error);

/* Starts a phase of `total` steps (0: not known). `name` is a static string such as "Reading events". */
void hv_job_begin (HvJob *self, const char *name, guint64 total);
void hv_job_advance (HvJob *self, guint64 steps);
/* The share of the current phase that is done, or a negative number when that is not known. */
double hv_job_get_progress (HvJob *self, const char **name);

/* `worker` is below hv_job_get_n_threads() and is one thread's alone: an index for scratch memory. */
typedef gboolean (*HvJobFunc) (gsize item, guint worker, gpointer data, GError **error);

/* Calls `func` for items 0 to n - 1, started in that order. When several fail, the error is that of the
 * lowest item, so it does not depend on the number of threads. Not to be nested. */
gboolean hv_job_parallel (HvJob *self, gsize n, HvJobFunc func, gpointer data, GError **error);
/* The same on at most `max_threads`, for work that needs much memory per thread. */
gboolean hv_job_parallel_limited (HvJob *self, guint max_threads, gsize n, HvJobFunc func, gpointer data,
                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvJob, hv_job_unref)
