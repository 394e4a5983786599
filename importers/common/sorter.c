#include "importers/common/sorter.h"

#include "base/error.h"
#include "db/scratch.h"

#define BATCH_SIZE ((gsize) 8 << 20)
#define BLOCK_SIZE ((gsize) 32 << 10)

/* A sorted batch that is parked, and the block of it that is being read. */
typedef struct {
  guint64 offset;
  gsize size; /* of what is not read yet */
  guint8 *block;
  gsize at, end;
} Run;

struct _HvSorter {
  HvWriter *writer;
  gsize record_size;
  GCompareFunc compare;
  guint64 count;
  GArray *batch; /* NULL once the reading has begun */
  gboolean batch_is_sorted;
  GArray *runs;
  Run **heap; /* the runs that have records left, with the first record's on top */
  guint n_heap;
  GError *error;
};

static void
run_clear (gpointer run)
{
  g_free (((Run *) run)->block);
}

HvSorter *
hv_sorter_new (HvWriter *writer, gsize record_size, GCompareFunc compare)
{
  HvSorter *self = g_new (HvSorter, 1);

  *self = (HvSorter){writer,
                     record_size,
                     compare,
                     .batch = g_array_new (FALSE, FALSE, (guint) record_size),
                     .batch_is_sorted = TRUE,
                     .runs = g_array_new (FALSE, FALSE, sizeof (Run))};
  g_array_set_clear_func (self->runs, run_clear);
  return self;
}

void
hv_sorter_free (HvSorter *self)
{
  g_clear_pointer (&self->batch, g_array_unref);
  g_array_unref (self->runs);
  g_free (self->heap);
  g_clear_error (&self->error);
  g_free (self);
}

static void
park_batch (HvSorter *self)
{
  Run run = {.size = self->batch->len * self->record_size};

  if (!self->batch_is_sorted)
    g_array_sort (self->batch, self->compare);
  run.offset = hv_writer_park (self->writer, self->batch->data, run.size);
  g_array_append_val (self->runs, run);
  g_array_set_size (self->batch, 0);
  self->batch_is_sorted = TRUE;
}

void
hv_sorter_add (HvSorter *self, const void *record)
{
  gsize size = self->batch->len * self->record_size;

  if (self->batch_is_sorted && size > 0)
    self->batch_is_sorted = self->compare (self->batch->data + size - self->record_size, record) <= 0;
  g_array_append_vals (self->batch, record, 1);
  self->count++;
  if (size >= BATCH_SIZE)
    park_batch (self);
}

guint64
hv_sorter_count (const HvSorter *self)
{
  return self->count;
}

/* FALSE when the run has no more. */
static gboolean
read_block (HvSorter *self, Run *run)
{
  gsize size = MIN (run->size, BLOCK_SIZE / self->record_size * self->record_size);

  hv_job_advance (hv_writer_get_job (self->writer), run->end / self->record_size);
  if (size == 0 || self->error != NULL)
    return FALSE;
  if (run->block == NULL)
    run->block = g_malloc (size);
  *run = (Run){run->offset + size, run->size - size, run->block, 0, size};
  return hv_writer_check (self->writer, &self->error) &&
         hv_writer_read_parked (self->writer, run->offset - size, run->block, size, &self->error);
}

static gboolean
comes_first (const HvSorter *self, const Run *a, const Run *b)
{
  int order = self->compare (a->block + a->at, b->block + b->at);

  return order != 0 ? order < 0 : a < b;
}

static void
sift_down (HvSorter *self, guint at)
{
  Run **heap = self->heap;

  for (guint child; (child = 2 * at + 1) < self->n_heap; at = child) {
    Run *run = heap[at];

    child += child + 1 < self->n_heap && comes_first (self, heap[child + 1], heap[child]);
    if (comes_first (self, run, heap[child]))
      break;
    heap[at] = heap[child];
    heap[child] = run;
  }
}

static void
begin_reading (HvSorter *self)
{
  park_batch (self);
  g_clear_pointer (&self->batch, g_array_unref);
  self->heap = g_new (Run *, self->runs->len);
  for (guint i = 0; i < self->runs->len; i++)
    if (read_block (self, &g_array_index (self->runs, Run, i)))
      self->heap[self->n_heap++] = &g_array_index (self->runs, Run, i);
  for (guint i = self->n_heap / 2; i-- > 0;)
    sift_down (self, i);
}

const void *
hv_sorter_peek (HvSorter *self)
{
  if (self->batch != NULL)
    begin_reading (self);
  return self->n_heap > 0 && self->error == NULL ? self->heap[0]->block + self->heap[0]->at : NULL;
}

void
hv_sorter_drop (HvSorter *self)
{
  Run *run = self->heap[0];

  run->at += self->record_size;
  if (run->at == run->end && !read_block (self, run))
    self->heap[0] = self->heap[--self->n_heap];
  sift_down (self, 0);
}

gboolean
hv_sorter_check (HvSorter *self, GError **error)
{
  return hv_check_kept (self->error, error);
}
