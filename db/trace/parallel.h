/* Spreads a question about many locations over the cores. */
#pragma once

#include "base/job.h"

#define HV_TRACE_THREADS 8

/* hv_job_parallel(), with `worker` below HV_TRACE_THREADS. */
gboolean hv_trace_parallel (gsize n, HvJobFunc func, gpointer data, GCancellable *cancellable,
                            GError **error);

/* Runs on any thread. Returns a new array, or NULL with the error set. */
typedef GArray *(*HvGatherFunc) (gsize item, gconstpointer data, GError **error);
/* Runs on the caller's thread, item after item, while nothing is being read. */
typedef void (*HvMergeFunc) (gsize item, const GArray *found, gpointer data);

/* Reads items 0 to n - 1 in batches, which grow as long as they take little memory. Since they are merged in
 * order, the result does not depend on the number of threads. */
gboolean hv_trace_gather (gsize n, HvGatherFunc gather, HvMergeFunc merge, gpointer data,
                          GCancellable *cancellable, GError **error);
