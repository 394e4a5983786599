/* A stored value includes those of some children. A context's own cost is its value less theirs; children
 * that meta.db does not list, the instructions, so stay in their parent. */
#include "importers/hpctoolkit/v4/values.h"

#include "base/error.h"
#include "importers/hpctoolkit/records.h"

#include <math.h>

#define VALUE_SIZE 10
#define INDEX_SIZE 12
#define N_IDS 65536
#define MAX_WORKERS 16
/* A profile with more is read several times, for some of its metrics each time. */
#define VALUES_PER_PASS ((guint64) 8 * 1024 * 1024)
#define CHECK_INTERVAL 65536
/* What is left of a value, as a share of it, when sums were merely rounded in another order. */
#define RESIDUE 1e-11
#define TOLERANCE 1e-7

typedef struct {
  guint32 context; /* an index into HvV4Meta.contexts */
  guint32 metric;  /* an index into Values.metrics */
  double stored, own;
} Cell;

typedef struct {
  guint32 first, n;
} Run;

typedef struct {
  HvValueSink *sink;
  GArray *cells;  /* by context as stored, then by metric */
  guint n_cells;  /* `cells` only grows */
  Run *runs;      /* for each context, its cells */
  double *totals; /* for each metric, the profile's total as stored */
  double *booked;
} Worker;

typedef struct {
  HvWriter *writer;
  const HvV4Meta *meta;
  const HvFile *file;
  const GArray *profiles;
  const HvV4Metric *metrics; /* by ascending id */
  guint n_metrics;
  guint32 *by_id, *by_total_id; /* N_IDS indexes into `metrics` */
  Worker *workers;
} Values;

typedef struct {
  const Values *values;
  Worker *worker;
  const HvV4Profile *profile;
  guint first_metric, end_metric;
} Pass;

static gboolean
fail_order (const Pass *self, GError **error)
{
  return hv_fail_corrupt (error, hv_file_get_path (self->values->file),
                          "damaged: the values at offset %" G_GUINT64_FORMAT " are out of order",
                          self->profile->values);
}

static inline void
append_cell (Worker *worker, guint32 context, guint32 metric, double value)
{
  if (worker->n_cells == worker->cells->len)
    g_array_set_size (worker->cells, worker->n_cells + worker->n_cells / 2 + 1024);
  if (worker->runs[context].n++ == 0)
    worker->runs[context].first = worker->n_cells;
  g_array_index (worker->cells, Cell, worker->n_cells++) = (Cell){context, metric, value, value};
}

static gboolean
read_context (const Pass *self, HvRecordReader *records, guint32 id, guint64 n, GError **error)
{
  const Values *values = self->values;
  guint32 context = hv_id_map_get (&values->meta->context_ids, id);
  gint32 previous = -1;

  for (guint64 i = 0; i < n; i++) {
    if (!hv_record_reader_fill (records, error))
      return FALSE;

    guint16 metric_id = hv_cursor_read_u16 (&records->block);
    double value = hv_cursor_read_f64 (&records->block);
    guint32 metric = (id == 0 ? values->by_total_id : values->by_id)[metric_id];

    if (metric < self->first_metric || metric >= self->end_metric)
      continue;
    if (id == 0) {
      self->worker->totals[metric] = value;
    } else if (context != HV_NONE) {
      if (metric_id <= previous)
        return fail_order (self, error);
      append_cell (self->worker, context, metric, value);
      previous = metric_id;
    }
  }
  return TRUE;
}

static gboolean
read_cells (const Pass *self, GError **error)
{
  const HvV4Profile *profile = self->profile;
  const HvFile *file = self->values->file;
  g_auto (HvRecordReader) index = {0};
  g_auto (HvRecordReader) values = {0};
  guint32 id = 0;
  guint64 start = 0;

  if (!hv_record_reader_init (&index, file, profile->index, profile->n_contexts, INDEX_SIZE, FALSE, error) ||
      !hv_record_reader_init (&values, file, profile->values, profile->n_values, VALUE_SIZE, FALSE, error))
    return FALSE;
  /* A context's values end where those of the next one start. */
  for (guint32 i = 0; i < profile->n_contexts; i++) {
    if (!hv_record_reader_fill (&index, error) ||
        (i % CHECK_INTERVAL == 0 && !hv_writer_check (self->values->writer, error)))
      return FALSE;

    guint32 next_id = hv_cursor_read_u32 (&index.block);
    guint64 end = hv_cursor_read_u64 (&index.block);

    if (end < start || end > profile->n_values || (i > 0 ? next_id <= id : end > 0))
      return fail_order (self, error);
    if (!read_context (self, &values, id, end - start, error))
      return FALSE;
    id = next_id;
    start = end;
  }
  if (profile->n_contexts == 0 && profile->n_values > 0)
    return fail_order (self, error);
  return read_context (self, &values, id, profile->n_values - start, error);
}

static Cell *
find_cell (const Worker *worker, guint32 context, guint32 metric)
{
  Cell *cells = (Cell *) worker->cells->data;
  Run run = worker->runs[context];

  while (run.n > 1) {
    guint32 half = run.n / 2;

    if (cells[run.first + half].metric <= metric)
      run.first += half;
    run.n -= half;
  }
  return run.n == 1 && cells[run.first].metric == metric ? &cells[run.first] : NULL;
}

static void
subtract_children (const Pass *self)
{
  const Worker *worker = self->worker;

  for (guint i = 0; i < worker->n_cells; i++) {
    const Cell *cell = &g_array_index (worker->cells, Cell, i);
    const HvV4Context *context = &g_array_index (self->values->meta->contexts, HvV4Context, cell->context);
    HvV4Propagation propagation = self->values->metrics[cell->metric].propagation;

    if (context->parent == HV_NONE || propagation == HV_V4_POINT ||
        (propagation == HV_V4_FUNCTION && context->called))
      continue;

    Cell *parent = find_cell (worker, context->parent, cell->metric);
    if (parent != NULL)
      parent->own -= cell->stored;
  }
}

static void
book (const Pass *self, guint32 metric, HvScopeId scope, double value)
{
  hv_value_sink_add (self->worker->sink, self->values->metrics[metric].metric,
                     hv_scopes_get_cost_context (self->values->meta->scopes, scope), self->profile->location,
                     value);
}

/* Returns how many contexts cost less than their children. */
static guint64
book_cells (const Pass *self)
{
  Worker *worker = self->worker;
  guint64 n_negative = 0;

  for (guint i = 0; i < worker->n_cells; i++) {
    const Cell *cell = &g_array_index (worker->cells, Cell, i);

    worker->runs[cell->context].n = 0;
    if (isfinite (cell->own) && fabs (cell->own) <= RESIDUE * fabs (cell->stored))
      continue;
    n_negative += cell->own < 0 && cell->stored > 0;
    worker->booked[cell->metric] += cell->own;
    book (self, cell->metric, g_array_index (self->values->meta->contexts, HvV4Context, cell->context).scope,
          cell->own);
  }
  worker->n_cells = 0;
  return n_negative;
}

/* Returns how many totals are less than their parts. */
static guint64
book_remainders (const Pass *self)
{
  Worker *worker = self->worker;
  guint64 n_negative = 0;

  for (guint metric = self->first_metric; metric < self->end_metric; metric++) {
    double total = worker->totals[metric];
    double remainder = total - worker->booked[metric];

    worker->totals[metric] = worker->booked[metric] = 0;
    if (total != 0 && remainder > TOLERANCE * fabs (total)) {
      book (self, metric, HV_SCOPE_ROOT, remainder);
      hv_writer_note (self->values->writer, HV_SEVERITY_WARNING, "unattributed_cost", 1,
                      "a thread's total holds cost that no context does; it is shown as <unattributed>");
    }
    n_negative += total != 0 && remainder < -TOLERANCE * fabs (total);
  }
  return n_negative;
}

static Worker *
get_worker (Values *self, guint index)
{
  Worker *worker = &self->workers[index];

  if (worker->sink == NULL) {
    worker->sink = hv_value_sink_new (self->writer);
    worker->cells = g_array_new (FALSE, FALSE, sizeof (Cell));
    worker->runs = g_new0 (Run, self->meta->contexts->len);
    worker->totals = g_new0 (double, self->n_metrics);
    worker->booked = g_new0 (double, self->n_metrics);
  }
  return worker;
}

static void
clear_worker (Worker *worker)
{
  g_clear_pointer (&worker->sink, hv_value_sink_close);
  g_clear_pointer (&worker->cells, g_array_unref);
  g_free (worker->runs);
  g_free (worker->totals);
  g_free (worker->booked);
}

static gboolean
read_profile (gsize index, guint worker, gpointer data, GError **error)
{
  Values *self = data;
  const HvV4Profile *profile = &g_array_index (self->profiles, HvV4Profile, index);
  guint64 n_passes = MIN (profile->n_values / VALUES_PER_PASS + 1, self->n_metrics);
  guint64 n_inconsistent = 0;

  for (guint64 i = 0; i < n_passes && profile->location != HV_NONE; i++) {
    Pass pass = {self, get_worker (self, worker), profile, (guint) (self->n_metrics * i / n_passes),
                 (guint) (self->n_metrics * (i + 1) / n_passes)};

    if (!read_cells (&pass, error))
      return FALSE;
    subtract_children (&pass);
    n_inconsistent += book_cells (&pass);
    n_inconsistent += book_remainders (&pass);
  }
  if (n_inconsistent > 0)
    hv_writer_note (self->writer, HV_SEVERITY_WARNING, "inconsistent_values", n_inconsistent,
                    "values in profile.db are less than the sum of their parts; the file may be damaged");
  hv_job_advance (hv_writer_get_job (self->writer), 1);
  return hv_writer_check (self->writer, error);
}

static int
compare_metrics (const void *a, const void *b)
{
  return ((const HvV4Metric *) a)->id - ((const HvV4Metric *) b)->id;
}

gboolean
hv_v4_add_values (HvWriter *writer, const HvV4Meta *meta, const HvFile *file, const GArray *profiles,
                  GError **error)
{
  HvJob *job = hv_writer_get_job (writer);
  guint n_workers = hv_job_get_n_threads (job);
  g_autoptr (GArray) metrics = g_array_copy (meta->metrics);
  g_autofree guint32 *by_id = g_new (guint32, N_IDS);
  g_autofree guint32 *by_total_id = g_new (guint32, N_IDS);
  g_autofree Worker *workers = g_new0 (Worker, n_workers);
  Values self = {writer,       meta,  file,        profiles, (HvV4Metric *) metrics->data,
                 metrics->len, by_id, by_total_id, workers};

  g_array_sort (metrics, compare_metrics);
  for (guint id = 0; id < N_IDS; id++)
    by_id[id] = by_total_id[id] = HV_NONE;
  for (guint i = 0; i < self.n_metrics; i++) {
    by_id[self.metrics[i].id] = i;
    if (self.metrics[i].total_id >= 0)
      by_total_id[self.metrics[i].total_id] = i;
  }

  hv_job_begin (job, "Reading values", profiles->len);
  gboolean ok = hv_job_parallel_limited (job, MAX_WORKERS, profiles->len, read_profile, &self, error);
  for (guint i = 0; i < n_workers; i++)
    clear_worker (&workers[i]);
  return ok;
}
