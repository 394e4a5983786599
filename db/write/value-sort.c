/* Puts the values that sinks took in the order of contexts and locations, in bounded memory.
 *
 * A first pass counts each context's values, which splits the contexts into ranges that fit in memory. With
 * more than one range, a second pass deals the values out to them. Every step is stable, so the values of one
 * cell are joined in the order in which they were given, whatever the number of threads. */
#include "db/write/writer-private.h"

#include <string.h>

#define DEALT_RUN 2048
/* Each needs twice HV_MAX_SORTED cells. */
#define MAX_THREADS 4

typedef struct {
  HvContextId first;
  HvContextId end;
  gsize n;
  GArray *runs;
  GArray *held;
} Range;

typedef struct {
  HvWriter *writer;
  HvAggregation how;
  guint32 *counts; /* for each context */
  double *given_sums;
  GArray *ranges;
  guint32 *range_of; /* for each context */
  GArray *loaded;
} Sort;

typedef void (*CellFunc) (Sort *sort, const HvCell *cells, gsize n);

static void
clear_range (gpointer data)
{
  Range *range = data;

  g_clear_pointer (&range->runs, g_array_unref);
  g_clear_pointer (&range->held, g_array_unref);
}

static void
clear_sort (Sort *sort)
{
  g_free (sort->counts);
  g_free (sort->given_sums);
  g_free (sort->range_of);
  g_array_unref (sort->ranges);
  g_array_unref (sort->loaded);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sort, clear_sort)

/* Calls `func` on each run, with the database's context ids. */
static gboolean
scan (Sort *sort, GArray *runs, CellFunc func, GError **error)
{
  HvWriter *writer = sort->writer;

  for (guint r = 0; r < runs->len; r++) {
    HvCellRun run = g_array_index (runs, HvCellRun, r);
    HvCell *cells = (HvCell *) (gpointer) g_array_set_size (sort->loaded, (guint) run.n)->data;

    if (!hv_writer_check (writer, error) ||
        !hv_spill_read (writer->spill, run.offset, cells, run.n * sizeof *cells, error))
      return FALSE;
    for (gsize i = 0; i < run.n && !run.has_final_ids; i++) {
      g_assert (cells[i].context < writer->tree->n);
      cells[i].context = writer->final_ids[cells[i].context];
    }
    func (sort, cells, run.n);
  }
  return TRUE;
}

static void
count_cells (Sort *sort, const HvCell *cells, gsize n)
{
  for (gsize i = 0; i < n; i++) {
    HvContextId context = cells[i].context;

    if (cells[i].location != HV_ALL_LOCATIONS) {
      g_assert (cells[i].location < sort->writer->locations->len);
      sort->counts[context]++;
      continue;
    }
    if (sort->given_sums == NULL)
      sort->given_sums = g_new0 (double, sort->writer->tree->n);
    sort->given_sums[context] = hv_aggregate (sort->how, sort->given_sums[context], cells[i].value);
  }
}

GArray *
hv_split_contexts (const guint32 *counts, guint32 n)
{
  GArray *ends = g_array_new (FALSE, FALSE, sizeof (HvContextId));
  gsize size = 0;

  for (HvContextId c = 0; c < n; size += counts[c++])
    if (size > 0 && size + counts[c] > HV_MAX_SORTED) {
      g_array_append_val (ends, c);
      size = 0;
    }
  return g_array_append_val (ends, n);
}

static void
make_ranges (Sort *sort, const GArray *ends)
{
  for (HvContextId r = 0, c = 0; r < ends->len; r++) {
    Range range = {.first = c,
                   .end = g_array_index (ends, HvContextId, r),
                   .runs = g_array_new (FALSE, FALSE, sizeof (HvCellRun)),
                   .held = g_array_new (FALSE, FALSE, sizeof (HvCell))};

    for (; c < range.end; c++) {
      range.n += sort->counts[c];
      sort->range_of[c] = r;
    }
    g_array_append_val (sort->ranges, range);
  }
}

/* The values of a single range all stay in memory. */
static void
deal_cells (Sort *sort, const HvCell *cells, gsize n)
{
  for (gsize i = 0; i < n; i++) {
    Range *range = &g_array_index (sort->ranges, Range, sort->range_of[cells[i].context]);

    if (cells[i].location == HV_ALL_LOCATIONS)
      continue;
    g_array_append_vals (range->held, &cells[i], 1);
    if (range->held->len == DEALT_RUN && sort->ranges->len > 1) {
      HvCellRun run = {hv_spill_append (sort->writer->spill, range->held->data, DEALT_RUN * sizeof *cells),
                       DEALT_RUN};

      g_array_append_val (range->runs, run);
      g_array_set_size (range->held, 0);
    }
  }
}

static HvCell *
load_range (Sort *sort, Range *range, GError **error)
{
  gsize n_held = range->held->len;
  gsize n_parked = range->n - n_held;

  g_array_set_size (range->held, (guint) range->n);

  g_autofree HvCell *cells = (HvCell *) (gpointer) g_array_free (g_steal_pointer (&range->held), FALSE);
  memmove (cells + n_parked, cells, n_held * sizeof *cells);
  for (guint r = 0; r < range->runs->len; r++)
    if (!hv_spill_read (sort->writer->spill, g_array_index (range->runs, HvCellRun, r).offset,
                        cells + (gsize) r * DEALT_RUN, DEALT_RUN * sizeof *cells, error))
      return NULL;
  return g_steal_pointer (&cells);
}

/* Two counting sorts: by location, then by context. */
static void
sort_range (Sort *sort, const Range *range, HvCell *cells)
{
  guint32 n_locations = sort->writer->locations->len;
  g_autofree HvCell *by_location = g_new (HvCell, range->n);
  g_autofree gsize *next = g_new0 (gsize, (gsize) MAX (n_locations, range->end - range->first) + 1);

  for (gsize i = 0; i < range->n; i++)
    next[cells[i].location + 1]++;
  for (HvLocationId location = 0; location < n_locations; location++)
    next[location + 1] += next[location];
  for (gsize i = 0; i < range->n; i++)
    by_location[next[cells[i].location]++] = cells[i];

  next[0] = 0;
  for (HvContextId c = range->first; c < range->end; c++)
    next[c - range->first + 1] = next[c - range->first] + sort->counts[c];
  for (gsize i = 0; i < range->n; i++)
    cells[next[by_location[i].context - range->first]++] = by_location[i];
}

static void
write_rows (Sort *sort, const HvCell *cells, gsize n, HvRowWriter *rows)
{
  g_autofree HvLocationId *locations = g_new (HvLocationId, sort->writer->locations->len);
  g_autofree double *values = g_new (double, sort->writer->locations->len);
  guint32 size = 0;

  for (gsize i = 0; i < n; i++) {
    if (size > 0 && locations[size - 1] == cells[i].location) {
      values[size - 1] = hv_aggregate (sort->how, values[size - 1], cells[i].value);
    } else {
      locations[size] = cells[i].location;
      values[size++] = cells[i].value;
    }
    if (i + 1 == n || cells[i + 1].context != cells[i].context) {
      hv_row_writer_add (rows, cells[i].context, size, locations, values);
      size = 0;
    }
  }
}

static gboolean
write_ranges (Sort *sort, HvRowWriter *rows, GError **error)
{
  for (guint r = 0; r < sort->ranges->len; r++) {
    Range *range = &g_array_index (sort->ranges, Range, r);

    if (range->n == 0)
      continue;

    g_autofree HvCell *cells = load_range (sort, range, error);
    if (cells == NULL || !hv_writer_check (sort->writer, error))
      return FALSE;
    sort_range (sort, range, cells);
    write_rows (sort, cells, range->n, rows);
    hv_row_writer_end_chunk (rows);
  }
  return TRUE;
}

static gboolean
store_metric (gsize metric, guint worker G_GNUC_UNUSED, gpointer data, GError **error)
{
  HvWriter *writer = data;
  HvMetricData *stored = hv_writer_get_metric_data (writer, (HvMetricId) metric);
  GArray *runs = stored->runs;

  hv_job_advance (writer->job, 1);
  if (runs->len == 0)
    return TRUE;

  g_auto (Sort) sort = {
      .writer = writer,
      .how = g_array_index (writer->metrics, HvMetric, metric).aggregation,
      .counts = g_new0 (guint32, writer->tree->n),
      .range_of = g_new (guint32, writer->tree->n),
      .ranges = g_array_new (FALSE, FALSE, sizeof (Range)),
      .loaded = g_array_new (FALSE, FALSE, sizeof (HvCell)),
  };
  g_autoptr (HvRowWriter) rows = hv_row_writer_new (writer, (HvMetricId) metric);

  g_array_set_clear_func (sort.ranges, clear_range);
  if (!scan (&sort, runs, count_cells, error))
    return FALSE;
  if (sort.given_sums != NULL)
    hv_row_writer_set_sums (rows, sort.given_sums);

  g_autoptr (GArray) ends = stored->range_ends != NULL ? g_array_ref (stored->range_ends)
                                                       : hv_split_contexts (sort.counts, writer->tree->n);
  make_ranges (&sort, ends);
  if (!scan (&sort, runs, deal_cells, error) || !write_ranges (&sort, rows, error))
    return FALSE;
  if (writer->team != NULL)
    stored->parts = hv_row_writer_close_part (g_steal_pointer (&rows));
  return TRUE;
}

gboolean
hv_writer_store_sunk_values (HvWriter *self, GError **error)
{
  hv_job_begin (self->job, "Storing values", self->metrics->len);
  return hv_job_parallel_limited (self->job, MAX_THREADS, self->metrics->len, store_metric, self, error);
}
