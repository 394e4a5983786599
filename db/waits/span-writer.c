#include "db/waits/results-private.h"

#include "db/trace/hooks-private.h"

/* Of level 1; each further level has eight times as many. A level is kept when it has fewer than half as many
 * cells as there are spans. */
#define FEWEST_CELLS 4096

struct _HvResultWriter {
  HvWriter *writer;
  HvStore *store;
  HvTimeRange extent;
  GMutex lock;
  GArray *index;
};

typedef struct {
  HvSpanEntry entry; /* of the chunk being filled */
  HvRows rows;
  gint64 cell_start;
  gint64 sums[HV_N_WAITS];
} Level;

struct _HvSpanWriter {
  HvResultWriter *results;
  HvEncoder encoder;
  guint n_levels;
  Level levels[HV_SPAN_LEVELS];
};

HvResultWriter *
hv_result_writer_new (HvWriter *writer, HvTimeRange extent)
{
  HvResultWriter *self = g_new (HvResultWriter, 1);

  *self = (HvResultWriter){writer, hv_writer_get_store (writer), extent,
                           .index = g_array_new (FALSE, FALSE, sizeof (HvSpanEntry))};
  g_mutex_init (&self->lock);
  return self;
}

void
hv_result_writer_free (HvResultWriter *self)
{
  g_mutex_clear (&self->lock);
  g_array_unref (self->index);
  g_free (self);
}

void
hv_result_writer_add_table (HvResultWriter *self, const char *name, const void *numbers, gsize size)
{
  g_autoptr (HvPacker) packer = hv_packer_new ();
  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT OR REPLACE INTO parts VALUES ('analysis ' || ?, ?, ?)");
  GError *error = NULL;

  for (gsize i = 0; i < size / sizeof (gint64); i++)
    hv_packer_add_varint (packer, hv_zigzag (((const gint64 *) numbers)[i]));
  hv_statement_run (insert, "sb", name, hv_packer_store (packer, self->store));
  if (!hv_statement_check (insert, &error))
    hv_store_keep_error (self->store, error);
}

gboolean
hv_result_writer_finish (HvResultWriter *self, GError **error)
{
  hv_writer_set_property (self->writer, HV_ANALYSIS_PROPERTY, "stored");
  g_array_sort (self->index, hv_span_entry_compare);
  hv_result_writer_add_table (self, HV_SPAN_INDEX, self->index->data,
                              self->index->len * sizeof (HvSpanEntry));
  return hv_store_check (self->store, error);
}

HvSpanWriter *
hv_span_writer_new (HvResultWriter *results, HvSpanKind kind, HvLocationId location, gint64 n)
{
  HvSpanWriter *self = g_new0 (HvSpanWriter, 1);
  gint64 length = results->extent.to - results->extent.from;

  self->results = results;
  self->encoder = (HvEncoder){results->store, hv_packer_new (), hv_noise_new ()};
  for (gint64 cells = FEWEST_CELLS / 8;
       self->n_levels == 0 || (self->n_levels < HV_SPAN_LEVELS && 2 * cells < n); cells *= 8) {
    gint64 cell = self->n_levels > 0 ? length / cells + 1 : 0;

    self->levels[self->n_levels] =
        (Level){{kind, location, self->n_levels, .cell = cell}, hv_rows_for_layout (HV_SPAN_LAYOUT)};
    self->n_levels++;
  }
  return self;
}

static void
store_chunk (HvSpanWriter *self, Level *level)
{
  HvBlob blob = hv_rows_store (&level->rows, HV_SPAN_LAYOUT, &self->encoder);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->results->lock);

  level->entry.first = level->rows.values[0];
  level->entry.count = (gint64) level->rows.n;
  level->entry.offset = (gint64) blob.offset;
  level->entry.size = (gint64) blob.size;
  g_array_append_val (self->results->index, level->entry);
  level->entry.serial++;
  level->rows.n = 0;
}

static void
add_row (HvSpanWriter *self, Level *level, const HvSpan *span)
{
  memcpy (hv_rows_add (&level->rows), span, sizeof *span);
  level->entry.last = MAX (level->entry.last, span->end);
  if (level->rows.n == HV_SPAN_CHUNK_SIZE)
    store_chunk (self, level);
}

static void
end_cell (HvSpanWriter *self, Level *level)
{
  gint64 width = level->entry.cell;

  for (HvWait pattern = 0; pattern < HV_N_WAITS; pattern++)
    if (level->sums[pattern] > 0)
      add_row (self, level,
               &(HvSpan){level->cell_start, level->cell_start + width, MAX (width - level->sums[pattern], 0),
                         pattern, HV_ROOT, HV_NONE});
  memset (level->sums, 0, sizeof level->sums);
}

static void
add_to_cells (HvSpanWriter *self, Level *level, const HvSpan *span)
{
  gint64 width = level->entry.cell;
  double share = hv_span_get_share (span);

  for (gint64 at = MAX (span->start, level->cell_start); at < span->end; at = level->cell_start + width) {
    if (at >= level->cell_start + width) {
      end_cell (self, level);
      level->cell_start = at - at % width;
    }
    level->sums[span->pattern] +=
        (gint64) (share * (double) (MIN (span->end, level->cell_start + width) - at));
  }
}

void
hv_span_writer_add (HvSpanWriter *self, const HvSpan *span)
{
  add_row (self, &self->levels[0], span);
  for (guint i = 1; i < self->n_levels; i++)
    add_to_cells (self, &self->levels[i], span);
}

void
hv_span_writer_close (HvSpanWriter *self)
{
  for (Level *level = self->levels; level < self->levels + self->n_levels; level++) {
    end_cell (self, level);
    if (level->rows.n > 0)
      store_chunk (self, level);
    hv_rows_clear (&level->rows);
  }
  hv_packer_free (self->encoder.packer);
  hv_noise_free (self->encoder.noise);
  g_free (self);
}
