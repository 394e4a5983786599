#include "tests/db/scratch.h"

#include "base/units.h"
#include "db/sql/query.h"

#include <glib/gstdio.h>

Scratch *
scratch_new (guint n_threads, guint n_locations)
{
  Scratch *self = g_new0 (Scratch, 1);

  self->folder = g_dir_make_tmp ("hpcview test %#?é-XXXXXX", NULL);
  self->path = g_build_filename (self->folder, "run.hpcdb", NULL);
  self->job = hv_job_new (n_threads, NULL);
  self->writer = hv_writer_new (self->path, self->job, NULL);
  g_assert_nonnull (self->writer);

  HvNodeId host = hv_writer_add_node (self->writer, HV_NONE, HV_NODE_HOST, "n0");
  for (guint rank = 0; rank < n_locations; rank++) {
    HvNodeId process = hv_writer_add_node (self->writer, host, HV_NODE_PROCESS, "process");

    hv_writer_add_location (self->writer,
                            &(HvLocation){process, HV_LOCATION_THREAD, "main", (gint32) rank, 0});
  }
  scratch_add_metric (self, "time", HV_AGGREGATE_SUM, NULL);
  return self;
}

void
scratch_free (Scratch *self)
{
  g_clear_pointer (&self->writer, hv_writer_free);
  g_unlink (self->path);
  g_assert_cmpint (g_rmdir (self->folder), ==, 0);
  hv_job_unref (self->job);
  g_free (self->path);
  g_free (self->folder);
  g_free (self);
}

HvMetricId
scratch_add_metric (Scratch *self, const char *name, HvAggregation aggregation, const char *formula)
{
  return hv_writer_add_metric (
      self->writer,
      &(HvMetric){
          .name = name, .unit = "sec", .formula = formula, .parent = HV_NONE, .aggregation = aggregation});
}

HvContextId
scratch_add_call (Scratch *self, HvContextId parent, const char *name, guint32 call_line)
{
  HvStringId file = hv_writer_intern (self->writer, "src/a.c");
  HvFunction function = {.name = hv_writer_intern (self->writer, name), .file = file, .line = 1};
  HvContextSpec spec = {parent, HV_CONTEXT_FUNCTION, hv_writer_add_function (self->writer, &function),
                        call_line > 0 ? file : 0, call_line};

  return hv_writer_add_context (self->writer, &spec);
}

HvContextId
scratch_add_place (Scratch *self, HvContextId parent, HvContextKind kind, guint32 line)
{
  return hv_writer_add_context (
      self->writer, &(HvContextSpec){parent, kind, 0, hv_writer_intern (self->writer, "src/a.c"), line});
}

HvDb *
scratch_commit (Scratch *self)
{
  g_autoptr (GError) error = NULL;

  hv_writer_commit (self->writer, &error);
  g_assert_no_error (error);
  g_clear_pointer (&self->writer, hv_writer_free);

  HvDb *db = hv_db_open (self->path, &error);
  g_assert_no_error (error);
  return db;
}

guint
scratch_count_files (Scratch *self)
{
  g_autoptr (GDir) folder = g_dir_open (self->folder, 0, NULL);
  guint n = 0;

  while (g_dir_read_name (folder) != NULL)
    n++;
  return n;
}

char *
dup_rows (HvDb *db, const char *sql)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HvQuery) query = hv_query_new (db, sql, NULL, &error);
  GString *text = g_string_new (NULL);
  const HvValue *row;

  g_assert_no_error (error);
  for (guint r = 0; hv_query_next (query, &row, &error) && row != NULL; r++)
    for (guint i = 0; i < hv_query_get_n_columns (query); i++) {
      if (i > 0 || r > 0)
        g_string_append_c (text, i > 0 ? '|' : ';');
      if (row[i].type == HV_VALUE_TEXT)
        g_string_append (text, row[i].text);
      else if (row[i].type != HV_VALUE_NULL)
        g_string_append (text, hv_format_exact (row[i].real + (double) row[i].integer).text);
    }
  g_assert_no_error (error);
  return g_string_free (text, FALSE);
}
