/* Stores one metric; docs/file-format.md describes the chunks. */
#include "db/write/writer-private.h"

#include "base/error.h"
#include "base/order.h"
#include "base/units.h"
#include "db/store/codec.h"

#include <math.h>
#include <stdlib.h>

/* A full chunk holds at least this many values, and this many for each location, which keeps its per-location
 * sums a small part of it. */
#define MIN_CHUNK_CELLS 32768
#define CELLS_PER_LOCATION 16
#define NOTABLE_NEGATIVE_SHARE 0.01

typedef struct {
  guint32 *gaps; /* each id less the one before it, less 1 */
  double *values;
  gsize n;
} SparseColumn;

struct _HvRowWriter {
  HvWriter *writer;
  HvMetricId metric;
  HvAggregation how;
  guint32 n_locations;
  HvPacker *packer;
  double *sums; /* for each context */
  gboolean sums_given;
  guint64 n_dropped;
  HvContextId next_context;

  /* The chunk being filled. */
  gsize cells_per_chunk;
  HvContextId first_context;
  GArray *row_gaps;
  GArray *row_sizes;
  SparseColumn cells;
  double *location_sums;
  guint8 *location_used;

  GArray *directory; /* five guint64 a chunk */
};

void
hv_writer_note_dropped_values (HvWriter *self, guint64 count)
{
  hv_writer_note (self, HV_SEVERITY_WARNING, "value_not_finite", count,
                  "Values that are infinite or not a number were left out");
}

HvRowWriter *
hv_row_writer_new (HvWriter *writer, HvMetricId metric)
{
  HvRowWriter *self = g_new0 (HvRowWriter, 1);

  g_assert (writer->tree != NULL && metric < writer->metrics->len);
  self->writer = writer;
  self->metric = metric;
  self->how = g_array_index (writer->metrics, HvMetric, metric).aggregation;
  self->n_locations = writer->locations->len;
  self->packer = hv_packer_new ();
  self->sums = g_new0 (double, writer->tree->n);
  self->cells_per_chunk = MAX (MIN_CHUNK_CELLS, (gsize) CELLS_PER_LOCATION * self->n_locations);
  self->row_gaps = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->row_sizes = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->cells.gaps = g_new (guint32, self->cells_per_chunk + self->n_locations);
  self->cells.values = g_new (double, self->cells_per_chunk + self->n_locations);
  self->location_sums = g_new0 (double, self->n_locations);
  self->location_used = g_new0 (guint8, self->n_locations);
  self->directory = g_array_new (FALSE, FALSE, sizeof (guint64));
  return self;
}

static void
pack_sparse (HvPacker *packer, const SparseColumn *column)
{
  hv_packer_add_varint (packer, column->n);
  hv_packer_add_u32 (packer, column->gaps, column->n);
  hv_packer_add_doubles (packer, column->values, column->n);
}

/* Stores what is not 0 of `dense`; no blob when that is nothing. */
static HvBlob
store_sparse (HvRowWriter *self, const double *dense, guint32 n)
{
  g_autofree guint32 *gaps = g_new (guint32, n);
  g_autofree double *values = g_new (double, n);
  SparseColumn column = {gaps, values, 0};

  for (guint32 i = 0, next = 0; i < n; i++)
    if (dense[i] != 0) {
      gaps[column.n] = i - next;
      values[column.n++] = dense[i];
      next = i + 1;
    }
  if (column.n == 0)
    return (HvBlob){0, 0};
  pack_sparse (self->packer, &column);
  return hv_packer_store (self->packer, self->writer->store);
}

static void
store_chunk (HvRowWriter *self)
{
  HvBlob sums = {0, 0};

  hv_packer_add_varint (self->packer, self->row_gaps->len);
  hv_packer_add_u32 (self->packer, (const guint32 *) (gpointer) self->row_gaps->data, self->row_gaps->len);
  hv_packer_add_u32 (self->packer, (const guint32 *) (gpointer) self->row_sizes->data, self->row_sizes->len);
  pack_sparse (self->packer, &self->cells);

  HvBlob cells = hv_packer_store (self->packer, self->writer->store);
  if (self->cells.n >= MAX (MIN_CHUNK_CELLS, 2 * (gsize) self->n_locations))
    sums = store_sparse (self, self->location_sums, self->n_locations);

  guint64 entry[] = {self->first_context, cells.offset, cells.size, sums.offset, sums.size};
  g_array_append_vals (self->directory, entry, G_N_ELEMENTS (entry));
  g_array_set_size (self->row_gaps, 0);
  g_array_set_size (self->row_sizes, 0);
  memset (self->location_sums, 0, self->n_locations * sizeof *self->location_sums);
  self->cells.n = 0;
}

void
hv_row_writer_end_chunk (HvRowWriter *self)
{
  if (self->cells.n > 0)
    store_chunk (self);
}

static void
end_row (HvRowWriter *self, HvContextId context, guint32 size, double sum)
{
  if (size == 0)
    return;
  if (self->row_gaps->len == 0)
    self->first_context = self->next_context = context;

  guint32 gap = context - self->next_context;
  g_array_append_val (self->row_gaps, gap);
  g_array_append_val (self->row_sizes, size);
  self->next_context = context + 1;
  self->cells.n += size;
  atomic_store_explicit (&self->writer->has_cost[context], 1, memory_order_relaxed);
  if (!self->sums_given)
    self->sums[context] = sum;
  if (self->cells.n >= self->cells_per_chunk)
    store_chunk (self);
}

void
hv_row_writer_add (HvRowWriter *self, HvContextId final_context, guint32 n, const HvLocationId *locations,
                   const double *values)
{
  guint32 *gaps = self->cells.gaps + self->cells.n;
  double *kept = self->cells.values + self->cells.n;
  HvAggregation how = self->how;
  HvLocationId next = 0;
  guint32 size = 0;
  double sum = 0;

  g_assert (final_context >= self->next_context && final_context < self->writer->tree->n);
  for (guint32 i = 0; i < n; i++) {
    HvLocationId location = locations != NULL ? locations[i] : i;
    double value = values[i];

    if (value == 0)
      continue;
    if (!isfinite (value)) {
      self->n_dropped++;
      continue;
    }
    g_assert (location >= next && location < self->n_locations);
    gaps[size] = location - next;
    kept[size++] = value;
    next = location + 1;
    sum = hv_aggregate (how, sum, value);
    self->location_sums[location] = hv_aggregate (how, self->location_sums[location], value);
    self->location_used[location] = 1;
  }
  end_row (self, final_context, size, sum);
}

void
hv_row_writer_add_dense (HvRowWriter *self, HvContextId final_context, const double *values)
{
  hv_row_writer_add (self, final_context, self->n_locations, NULL, values);
}

void
hv_row_writer_set_sums (HvRowWriter *self, const double *sums)
{
  memcpy (self->sums, sums, self->writer->tree->n * sizeof *sums);
  self->sums_given = TRUE;
}

static HvBlob
store_directory (HvRowWriter *self)
{
  if (self->directory->len == 0)
    return (HvBlob){0, 0};
  hv_packer_add_varint (self->packer, self->directory->len / 5);
  for (guint i = 0; i < self->directory->len; i++)
    hv_packer_add_varint (self->packer, g_array_index (self->directory, guint64, i));
  return hv_packer_store (self->packer, self->writer->store);
}

/* In the order of a profile's inclusive costs, so that the two agree to the last bit. It uses up the sums. */
static double
add_up_tree (HvRowWriter *self)
{
  const HvTree *tree = self->writer->tree;

  for (HvContextId c = tree->n - 1; c > HV_ROOT; c--)
    self->sums[tree->parent[c]] = hv_aggregate (self->how, self->sums[tree->parent[c]], self->sums[c]);
  return self->sums[HV_ROOT];
}

/* A tool that got a timestamp wrong, or lost samples, gives a caller less than its callees. */
static void
doubt_negative_costs (HvRowWriter *self, const HvMetric *metric)
{
  double above = 0;
  double below = 0;

  if (self->how != HV_AGGREGATE_SUM || metric->origin != HV_ORIGIN_INPUT || metric->hidden)
    return;
  for (HvContextId c = 0; c < self->writer->tree->n; c++) {
    above += MAX (self->sums[c], 0);
    below += MIN (self->sums[c], 0);
  }
  if (-below > NOTABLE_NEGATIVE_SHARE * above)
    hv_writer_note (self->writer, HV_SEVERITY_WARNING, "negative_costs", 1,
                    "The input gives call paths negative costs, which are kept: in '%s', %s against %s.",
                    metric->name, hv_format_value (below, metric->unit).text,
                    hv_format_value (above, metric->unit).text);
}

static void
end_rows (HvRowWriter *self)
{
  HvWriter *writer = self->writer;

  hv_row_writer_end_chunk (self);
  for (HvLocationId location = 0; location < self->n_locations; location++)
    if (self->location_used[location])
      hv_writer_mark_location (writer, location);
  for (HvContextId c = 0; self->sums_given && c < writer->tree->n; c++)
    if (self->sums[c] != 0)
      atomic_store_explicit (&writer->has_cost[c], 1, memory_order_relaxed);
  hv_writer_note_dropped_values (writer, self->n_dropped);
}

static void
store_metric (HvRowWriter *self)
{
  HvWriter *writer = self->writer;

  doubt_negative_costs (self, &g_array_index (writer->metrics, HvMetric, self->metric));

  HvBlob cells = store_directory (self);
  HvBlob sums = store_sparse (self, self->sums, writer->tree->n);
  double total = add_up_tree (self);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&writer->lock);
  HvMetric *metric = &g_array_index (writer->metrics, HvMetric, self->metric);
  HvMetricData *data = &g_array_index (writer->metric_data, HvMetricData, self->metric);

  data->cells = cells;
  data->sums = sums;
  metric->total = total;
  metric->empty = sums.size == 0 && cells.size == 0;
  metric->by_location = metric->empty || cells.size > 0;
}

static void
row_writer_free (HvRowWriter *self)
{
  g_array_unref (self->directory);
  g_free (self->location_used);
  g_free (self->location_sums);
  g_free (self->cells.values);
  g_free (self->cells.gaps);
  g_array_unref (self->row_sizes);
  g_array_unref (self->row_gaps);
  g_free (self->sums);
  hv_packer_free (self->packer);
  g_free (self);
}

void
hv_row_writer_close (HvRowWriter *self)
{
  end_rows (self);
  store_metric (self);
  row_writer_free (self);
}

/* A part is the length of its directory, the directory, each context with its sum, and HV_NONE. */
GByteArray *
hv_row_writer_close_part (HvRowWriter *self)
{
  GByteArray *part = g_byte_array_new ();
  const HvContextId end = HV_NONE;

  end_rows (self);
  HV_PUT (part, self->directory->len);
  hv_parcel_put (part, self->directory->data, self->directory->len * sizeof (guint64));
  for (HvContextId c = 0; c < self->writer->tree->n; c++)
    if (self->sums[c] != 0) {
      HV_PUT (part, c);
      HV_PUT (part, self->sums[c]);
    }
  HV_PUT (part, end);
  row_writer_free (self);
  return part;
}

void
hv_row_writer_add_parts (HvRowWriter *self, const GByteArray *parts)
{
  for (HvCursor cursor = hv_cursor_le (parts->data, parts->len); hv_cursor_get_remaining (&cursor) > 0;) {
    HvContextId context;
    guint length;

    HV_TAKE (&cursor, length);
    g_array_append_vals (self->directory, hv_cursor_take (&cursor, length * sizeof (guint64)), length);
    for (HV_TAKE (&cursor, context); context != HV_NONE; HV_TAKE (&cursor, context))
      HV_TAKE (&cursor, self->sums[context]);
  }
  if (self->directory->len > 0)
    qsort (self->directory->data, self->directory->len / 5, 5 * sizeof (guint64), hv_compare_u64);
}
