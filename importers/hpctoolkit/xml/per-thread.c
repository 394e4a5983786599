#include "importers/hpctoolkit/xml/per-thread.h"

#include "base/error.h"
#include "importers/hpctoolkit/records.h"
#include "importers/hpctoolkit/samples.h"
#include "importers/hpctoolkit/xml/side-files.h"

#define FIRST_GPU_STREAM 500
#define METRIC_DB_HEADER_SIZE 32

/* Something that belongs to a thread: a side file or a series. */
typedef struct {
  gint32 rank, thread;
  guint copy; /* tells apart the files of forked processes, which have the same rank */
  const HvSideFile *file;
  const HvMetricDb *db; /* NULL for a trace */
  HvSeries *series;
  guint thread_index;
} Claim;

struct _HvPerThread {
  HvWriter *writer;
  GPtrArray *lists; /* arrays of HvSideFile */
  GArray *claims;   /* by thread */
  GArray *threads;  /* HvThread */
  GArray *starts;   /* for each thread, and once more at the end: where its claims start */
};

typedef struct {
  const HvPerThread *self;
  HvScopes *scopes;
  const GArray *statements; /* HvIdPair, by id */
  HvValueSink **sinks;      /* for each worker */
} Values;

static int
compare_claims (const void *a, const void *b)
{
  const Claim *first = a;
  const Claim *second = b;

  if (first->rank != second->rank)
    return first->rank < second->rank ? -1 : 1;
  if (first->thread != second->thread)
    return first->thread < second->thread ? -1 : 1;
  return (first->copy > second->copy) - (first->copy < second->copy);
}

static gboolean
claim_files (HvPerThread *self, GArray *files, const HvMetricDb *db)
{
  g_autoptr (GArray) claims = g_array_new (FALSE, FALSE, sizeof (Claim));

  if (files == NULL)
    return FALSE;
  g_ptr_array_add (self->lists, files);
  if (files->len == 0)
    hv_writer_note (self->writer, HV_SEVERITY_INFO, db != NULL ? "missing_thread_values" : "missing_trace", 1,
                    "the database lists %s, but these files are missing",
                    db != NULL ? "values for each thread (.metric-db)" : "traces (.hpctrace)");

  for (guint i = 0; i < files->len; i++) {
    const HvSideFile *file = &g_array_index (files, HvSideFile, i);
    Claim claim = {.rank = file->rank, .thread = file->thread, .file = file, .db = db};

    g_array_append_val (claims, claim);
  }
  g_array_sort (claims, compare_claims);
  for (guint i = 1; i < claims->len; i++) {
    Claim *claim = &g_array_index (claims, Claim, i);

    if (claim->rank == claim[-1].rank && claim->thread == claim[-1].thread)
      claim->copy = claim[-1].copy + 1;
  }
  g_array_append_vals (self->claims, claims->data, claims->len);
  return TRUE;
}

static gboolean
claim_all (HvPerThread *self, const char *folder, HvXmlColumns *columns, const char *trace_glob,
           GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  const GArray *dbs = hv_xml_columns_get_metric_dbs (columns);
  GArray *all_series = hv_xml_columns_get_series (columns);

  hv_side_files_list (folder, paths);
  for (guint i = 0; i < dbs->len; i++) {
    const HvMetricDb *db = &g_array_index (dbs, HvMetricDb, i);
    g_autofree char *merged_name = g_strdup_printf ("experiment-%u.mdb", i + 1);

    if (db->metrics->len > 0 &&
        !claim_files (self, hv_side_files_find (folder, paths, db->glob, merged_name, error), db))
      return FALSE;
  }
  for (guint i = 0; i < all_series->len; i++) {
    HvSeries *series = &g_array_index (all_series, HvSeries, i);
    Claim claim = {.rank = series->rank, .thread = series->thread, .series = series};

    if (series->rank >= 0)
      g_array_append_val (self->claims, claim);
  }
  return trace_glob == NULL ||
         claim_files (self, hv_side_files_find (folder, paths, trace_glob, HV_MERGED_TRACE, error), NULL);
}

/* Streams are numbered from 500, but so are the threads of a process that has that many. */
static gboolean
is_gpu (const Claim *claim, const HvThread *previous)
{
  return claim->thread >= FIRST_GPU_STREAM &&
         (previous == NULL || previous->gpu || previous->rank != claim->rank ||
          previous->thread < claim->thread - 1);
}

static void
gather_threads (HvPerThread *self)
{
  HvThread *thread = NULL;

  g_array_sort (self->claims, compare_claims);
  for (guint i = 0; i < self->claims->len; i++) {
    Claim *claim = &g_array_index (self->claims, Claim, i);

    if (thread == NULL || compare_claims (claim, claim - 1) != 0) {
      HvThread next = HV_THREAD_INIT;

      next.rank = claim->rank;
      next.thread = claim->thread;
      next.gpu = is_gpu (claim, thread);
      /* Merged files do not name the host, but another thread of the rank may. */
      if (thread != NULL && thread->rank == next.rank)
        next.host = thread->host;
      g_array_append_val (self->threads, next);
      g_array_append_val (self->starts, i);
      thread = &g_array_index (self->threads, HvThread, self->threads->len - 1);
    }
    if (claim->file != NULL && claim->file->host >= 0)
      thread->host = claim->file->host;
    claim->thread_index = self->threads->len - 1;
  }
  g_array_append_val (self->starts, self->claims->len);
}

static HvLocationId
get_location (const HvPerThread *self, const Claim *claim)
{
  return g_array_index (self->threads, HvThread, claim->thread_index).location;
}

HvPerThread *
hv_per_thread_new (HvWriter *writer, const char *folder, HvXmlColumns *columns, const char *trace_glob,
                   GError **error)
{
  HvPerThread *self = g_new0 (HvPerThread, 1);

  self->writer = writer;
  self->lists = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->claims = g_array_new (FALSE, FALSE, sizeof (Claim));
  self->threads = g_array_new (FALSE, FALSE, sizeof (HvThread));
  self->starts = g_array_new (FALSE, FALSE, sizeof (guint));
  if (!claim_all (self, folder, columns, trace_glob, error)) {
    hv_per_thread_free (self);
    return NULL;
  }

  gather_threads (self);
  hv_hpctoolkit_add_threads (writer, self->threads);
  for (guint i = 0; i < self->claims->len; i++) {
    const Claim *claim = &g_array_index (self->claims, Claim, i);

    if (claim->series != NULL)
      claim->series->location = get_location (self, claim);
  }
  return self;
}

void
hv_per_thread_free (HvPerThread *self)
{
  g_ptr_array_unref (self->lists);
  g_array_unref (self->claims);
  g_array_unref (self->threads);
  g_array_unref (self->starts);
  g_free (self);
}

/* A row for each element, from the root's id 1, and in each row a double for each column. */
static gboolean
open_rows (const Values *values, const Claim *claim, const HvFile *file, guint64 size, HvRecordReader *rows,
           GError **error)
{
  const GArray *statements = values->statements;
  guint8 header[METRIC_DB_HEADER_SIZE];

  if (!hv_file_read (file, claim->file->offset, header, sizeof header, error))
    return FALSE;

  HvCursor cursor = hv_cursor_be (header, sizeof header);
  hv_cursor_seek (&cursor, sizeof header - 2 * sizeof (guint32));

  guint32 n_rows = hv_cursor_read_u32 (&cursor);
  gsize row_size = hv_cursor_read_u32 (&cursor) * sizeof (double);

  if (row_size != claim->db->n_columns * sizeof (double) ||
      (statements->len > 0 && g_array_index (statements, HvIdPair, statements->len - 1).id > n_rows))
    return hv_fail_corrupt (error, claim->file->path, "its rows and columns do not match the XML file's");
  if (size < sizeof header || n_rows > (size - sizeof header) / row_size)
    return hv_fail_corrupt (error, claim->file->path, "truncated: it has fewer than its %u rows", n_rows);
  return hv_record_reader_init (rows, file, claim->file->offset + sizeof header, n_rows, row_size, TRUE,
                                error);
}

static void
book_row (const Values *values, const Claim *claim, HvValueSink *sink, HvCursor row, HvScopeId scope)
{
  for (guint i = 0; i < claim->db->metrics->len; i++) {
    HvIdPair column = g_array_index (claim->db->metrics, HvIdPair, i);

    hv_cursor_seek (&row, column.id * sizeof (double));
    double value = hv_cursor_read_f64 (&row);
    if (value != 0)
      hv_value_sink_add (sink, column.value, hv_scopes_get_cost_context (values->scopes, scope),
                         get_location (values->self, claim), value);
  }
}

static gboolean
read_metric_db (const Values *values, const Claim *claim, HvValueSink *sink, GError **error)
{
  guint64 size = 0;
  g_autoptr (HvFile) file = hv_side_file_open (claim->file, HV_METRIC_DB_MAGIC, &size, error);
  g_auto (HvRecordReader) rows = {0};
  guint64 first_id = 1, end_id = 1; /* of the rows in the block */

  if (file == NULL || !open_rows (values, claim, file, size, &rows, error))
    return FALSE;
  for (guint i = 0; i < values->statements->len; i++) {
    HvIdPair statement = g_array_index (values->statements, HvIdPair, i);

    while (statement.id >= end_id) {
      if (!hv_writer_check (values->self->writer, error) || !hv_record_reader_read_block (&rows, error))
        return FALSE;
      first_id = end_id;
      end_id += rows.block.size / rows.record_size;
    }
    book_row (values, claim, sink,
              hv_cursor_be (rows.buffer + (statement.id - first_id) * rows.record_size, rows.record_size),
              statement.value);
  }
  return TRUE;
}

static gboolean
read_thread_values (gsize index, guint worker, gpointer data, GError **error)
{
  const Values *values = data;
  const HvPerThread *self = values->self;

  for (guint i = g_array_index (self->starts, guint, index);
       i < g_array_index (self->starts, guint, index + 1); i++) {
    const Claim *claim = &g_array_index (self->claims, Claim, i);

    if (claim->db == NULL)
      continue;
    if (values->sinks[worker] == NULL)
      values->sinks[worker] = hv_value_sink_new (self->writer);
    if (!read_metric_db (values, claim, values->sinks[worker], error))
      return FALSE;
  }
  hv_job_advance (hv_writer_get_job (self->writer), 1);
  return TRUE;
}

gboolean
hv_per_thread_add_values (HvPerThread *self, HvScopes *scopes, const HvIdMap *statements, GError **error)
{
  HvJob *job = hv_writer_get_job (self->writer);
  g_autofree HvValueSink **sinks = g_new0 (HvValueSink *, hv_job_get_n_threads (job));
  Values values = {self, scopes, statements->pairs, sinks};

  hv_job_begin (job, "Reading values", self->threads->len);
  gboolean ok = hv_job_parallel (job, self->threads->len, read_thread_values, &values, error);
  for (guint i = 0; i < hv_job_get_n_threads (job); i++)
    g_clear_pointer (&sinks[i], hv_value_sink_close);
  return ok;
}

static gboolean
locate_samples (const HvSideFile *part, HvSampleLine *line, GError **error)
{
  guint64 size = 0;
  g_autoptr (HvFile) file = hv_side_file_open (part, HV_TRACE_MAGIC, &size, error);

  line->path = part->path;
  line->offset = part->offset;
  if (file == NULL || !hv_sample_line_read_header (line, file, size, NULL, error))
    return FALSE;
  if (line->offset + line->n_samples * line->record_size != part->offset + size)
    return hv_fail_corrupt (error, part->path,
                            "truncated: the trace of rank %d, thread %d ends inside a record", part->rank,
                            part->thread);
  return TRUE;
}

gboolean
hv_per_thread_add_traces (HvPerThread *self, const HvScopes *scopes, const HvIdMap *trace_ids,
                          guint64 ticks_per_second, GError **error)
{
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (HvSampleLine));

  for (guint i = 0; i < self->claims->len; i++) {
    const Claim *claim = &g_array_index (self->claims, Claim, i);
    HvSampleLine line = {.location = get_location (self, claim)};

    if (claim->file == NULL || claim->db != NULL)
      continue;
    if (!hv_writer_check (self->writer, error) || !locate_samples (claim->file, &line, error))
      return FALSE;
    g_array_append_val (lines, line);
  }
  return hv_hpctoolkit_add_samples (self->writer,
                                    &(HvSamples){lines, TRUE, ticks_per_second, hv_sample_scopes_find_frame,
                                                 &(HvSampleScopes){trace_ids, scopes}},
                                    error);
}
