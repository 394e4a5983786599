#include "db/trace/parallel.h"

#define MAX_BATCH 4096
#define MAX_BATCH_BYTES ((gsize) 1 << 20)

gboolean
hv_trace_parallel (gsize n, HvJobFunc func, gpointer data, GCancellable *cancellable, GError **error)
{
  g_autoptr (HvJob) job = hv_job_new (0, cancellable);

  return hv_job_parallel_limited (job, HV_TRACE_THREADS, n, func, data, error);
}

typedef struct {
  HvGatherFunc gather;
  gpointer data;
  gsize first;
  GArray **found;
} Batch;

static gboolean
gather_item (gsize index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  const Batch *batch = data;

  batch->found[index] = batch->gather (batch->first + index, batch->data, error);
  return batch->found[index] != NULL;
}

gboolean
hv_trace_gather (gsize n, HvGatherFunc gather, HvMergeFunc merge, gpointer data, GCancellable *cancellable,
                 GError **error)
{
  g_autofree GArray **found = g_new0 (GArray *, MIN (n, MAX_BATCH));
  Batch batch = {gather, data, 0, found};
  gboolean ok = TRUE;

  for (gsize size = (gsize) 2 * HV_TRACE_THREADS; ok && batch.first < n;) {
    gsize count = MIN (size, n - batch.first), bytes = 0;

    ok = hv_trace_parallel (count, gather_item, &batch, cancellable, error);
    for (gsize i = 0; i < count; i++) {
      if (ok) {
        bytes += (gsize) found[i]->len * g_array_get_element_size (found[i]);
        merge (batch.first + i, found[i], data);
      }
      g_clear_pointer (&found[i], g_array_unref);
    }
    batch.first += count;
    if (bytes < MAX_BATCH_BYTES / 4)
      size = MIN (4 * size, MAX_BATCH);
  }
  return ok;
}
