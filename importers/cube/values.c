/* Copies the values of a .cubex to the writer, a metric on each thread. */
#include "importers/cube/clusters.h"
#include "importers/cube/rows.h"

#include <string.h>

#define CELLS_BETWEEN_CHECKS 65536
#define MEMORY_BUDGET (256 << 20)

static int
compare_shares (const void *left, const void *right)
{
  const HvCubeShare *a = left, *b = right;

  if (a->context != b->context)
    return a->context < b->context ? -1 : 1;
  return (a->call > b->call) - (a->call < b->call);
}

static gboolean
columns_are_in_order (const HvCubeImport *self)
{
  for (guint32 i = 0; i < self->n_columns; i++)
    if (self->columns[i].location != i)
      return FALSE;
  return TRUE;
}

/* `sum` is in the order of locations. */
static void
add_share (const HvCubeImport *self, const HvCubeShare *share, HvAggregation how, const double *row,
           double *sum)
{
  for (guint32 i = 0; i < self->n_columns; i++) {
    double value = row[i];
    double *cell = &sum[self->columns[i].location];

    if (share->iteration != HV_NONE) {
      double weight = hv_cube_clusters_get_weight (self->clusters, share, self->columns[i].rank);

      value = weight == 0 ? 0 : how == HV_AGGREGATE_SUM ? value * weight : value;
    }
    *cell = hv_aggregate (how, *cell, value);
  }
}

static gboolean
write_metric (gsize item, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  const HvCubeImport *self = data;
  const HvCubeOutput *output = &g_array_index (self->outputs, HvCubeOutput, item);
  const HvCubeShare *shares = (const HvCubeShare *) self->shares->data;
  g_autoptr (HvCubeRows) rows = hv_cube_rows_new (self, output->part);
  g_autoptr (HvRowWriter) writer = hv_row_writer_new (self->writer, output->id);
  g_autofree double *sum = g_new0 (double, self->n_columns);
  gboolean in_order = columns_are_in_order (self);
  gboolean pending = FALSE;
  guint stride = MAX (1, CELLS_BETWEEN_CHECKS / (self->n_columns + 16));

  for (guint i = 0; i < self->shares->len; i++) {
    const double *row;

    if (i % stride == 0) {
      hv_job_advance (self->job, MIN (stride, self->shares->len - i));
      if (!hv_job_check (self->job, error) || !hv_writer_check (self->writer, error))
        return FALSE;
    }
    if (!hv_cube_rows_read (rows, output->metric, shares[i].call, HV_EXCLUSIVE, &row, error))
      return FALSE;
    if (row != NULL && in_order && shares[i].iteration == HV_NONE) {
      hv_row_writer_add_dense (writer, shares[i].context, row);
    } else if (row != NULL) {
      add_share (self, &shares[i], output->aggregation, row, sum);
      pending = TRUE;
    }
    if (pending && (i + 1 == self->shares->len || shares[i + 1].context != shares[i].context)) {
      hv_row_writer_add_dense (writer, shares[i].context, sum);
      memset (sum, 0, self->n_columns * sizeof *sum);
      pending = FALSE;
    }
  }
  return TRUE;
}

gboolean
hv_cube_write_values (HvCubeImport *self, GError **error)
{
  /* A thread holds caches, an index and sums for each call path, and a few rows. */
  guint64 per_thread = (16 << 20) + 40 * (guint64) self->shares->len + 128 * (guint64) self->n_columns;

  hv_writer_seal_contexts (self->writer);
  for (guint i = 0; i < self->shares->len; i++) {
    HvCubeShare *share = &g_array_index (self->shares, HvCubeShare, i);

    share->context = hv_writer_get_final_context (self->writer, share->context);
  }
  if (self->clusters != NULL)
    g_array_sort (self->shares, compare_shares);

  hv_job_begin (self->job, "Reading values", (guint64) self->outputs->len * self->shares->len);
  return hv_job_parallel_limited (self->job, (guint) MAX (2, MEMORY_BUDGET / per_thread), self->outputs->len,
                                  write_metric, self, error);
}
