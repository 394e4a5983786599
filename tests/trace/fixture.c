#include "tests/trace/fixture.h"

#include "db/sql/query.h"

#include <glib/gstdio.h>

Fixture *
fixture_new (guint n_ranks, guint n_threads, guint n_functions, guint64 ticks_per_second)
{
  Fixture *self = g_new0 (Fixture, 1);
  g_autoptr (GError) error = NULL;
  HvTraceSpec spec = {.ticks_per_second = ticks_per_second};
  HvNodeId machine;

  self->folder = g_dir_make_tmp ("hpcview-trace-XXXXXX", &error);
  g_assert_no_error (error);
  self->path = g_build_filename (self->folder, "run.hpcdb", NULL);
  self->job = hv_job_new (3, NULL);
  self->writer = hv_writer_new (self->path, self->job, &error);
  g_assert_no_error (error);

  machine = hv_writer_add_node (self->writer, HV_NONE, HV_NODE_MACHINE, "machine");
  for (guint rank = 0; rank < n_ranks; rank++) {
    HvNodeId process = hv_writer_add_node (self->writer, machine, HV_NODE_PROCESS, "process");

    for (guint thread = 0; thread < n_threads; thread++)
      hv_writer_add_location (self->writer,
                              &(HvLocation){process, HV_LOCATION_THREAD, "thread", rank, thread});
  }
  for (guint i = 0; i < n_functions; i++) {
    g_autofree char *name = g_strdup_printf ("f%u", i);

    g_assert_cmpuint (
        hv_writer_add_function (self->writer, &(HvFunction){hv_writer_intern (self->writer, name)}), ==,
        i + 1);
  }
  spec.time =
      hv_writer_add_metric (self->writer, &(HvMetric){.name = "time", .unit = "s", .parent = HV_NONE});
  spec.visits = hv_writer_add_metric (self->writer, &(HvMetric){.name = "visits", .parent = HV_NONE});
  hv_writer_begin_trace (self->writer, &spec);
  return self;
}

void
fixture_finish (Fixture *self)
{
  g_autoptr (GError) error = NULL;

  hv_writer_commit (self->writer, &error);
  g_assert_no_error (error);
  g_clear_pointer (&self->writer, hv_writer_free);
  self->db = hv_db_open (self->path, &error);
  g_assert_no_error (error);
}

void
fixture_free (Fixture *self)
{
  g_clear_pointer (&self->db, hv_db_unref);
  g_clear_pointer (&self->writer, hv_writer_free);
  hv_job_unref (self->job);
  g_unlink (self->path);
  g_assert_no_errno (g_rmdir (self->folder));
  g_free (self->path);
  g_free (self->folder);
  g_free (self);
}

void
end_stream (HvStream *stream, guint64 end)
{
  g_autoptr (GError) error = NULL;

  hv_stream_finish (stream, end, &error);
  g_assert_no_error (error);
  hv_stream_free (stream);
}

static HvQuery *
start_query (Fixture *self, const char *sql)
{
  g_autoptr (GError) error = NULL;
  HvQuery *query = hv_query_new (self->db, sql, NULL, &error);

  g_assert_no_error (error);
  return query;
}

static const HvValue *
next_row (HvQuery *query)
{
  g_autoptr (GError) error = NULL;
  const HvValue *row = NULL;

  hv_query_next (query, &row, &error);
  g_assert_no_error (error);
  return row;
}

char *
query_text (Fixture *self, const char *sql)
{
  g_autoptr (HvQuery) query = start_query (self, sql);
  GString *text = g_string_new ("");

  for (const HvValue *row; (row = next_row (query)) != NULL;)
    for (guint i = 0, n = hv_query_get_n_columns (query); i < n; i++) {
      if (row[i].type == HV_VALUE_INTEGER)
        g_string_append_printf (text, "%" G_GINT64_FORMAT, row[i].integer);
      else if (row[i].type == HV_VALUE_REAL)
        g_string_append_printf (text, "%.12g", row[i].real);
      else
        g_string_append (text, row[i].type == HV_VALUE_TEXT ? row[i].text : "NULL");
      g_string_append_c (text, i + 1 < n ? '|' : '\n');
    }
  return g_string_free (text, FALSE);
}

void
assert_query (Fixture *self, const char *sql, const char *expected)
{
  g_autofree char *text = query_text (self, sql);

  g_assert_cmpstr (text, ==, expected);
}

GArray *
query_numbers (Fixture *self, const char *sql)
{
  g_autoptr (HvQuery) query = start_query (self, sql);
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (gint64));

  for (const HvValue *row; (row = next_row (query)) != NULL;)
    for (guint i = 0; i < hv_query_get_n_columns (query); i++) {
      gint64 value = row[i].type == HV_VALUE_NULL ? SQL_NULL : row[i].integer;

      g_assert_true (row[i].type == HV_VALUE_NULL || row[i].type == HV_VALUE_INTEGER);
      g_array_append_val (numbers, value);
    }
  return numbers;
}

void
assert_numbers (Fixture *self, const char *sql, const GArray *expected)
{
  g_autoptr (GArray) numbers = query_numbers (self, sql);

  for (guint i = 0; i < MIN (numbers->len, expected->len); i++)
    if (g_array_index (numbers, gint64, i) != g_array_index (expected, gint64, i))
      g_error ("%s: value %u is %" G_GINT64_FORMAT ", not %" G_GINT64_FORMAT, sql, i,
               g_array_index (numbers, gint64, i), g_array_index (expected, gint64, i));
  if (numbers->len != expected->len)
    g_error ("%s: %u values, not %u", sql, numbers->len, expected->len);
}

gint64
random_between (gint64 min, gint64 max)
{
  guint64 bits = (guint64) (guint32) g_test_rand_int () << 32 | (guint32) g_test_rand_int ();

  return min + (gint64) (bits % ((guint64) (max - min) + 1));
}

void
assert_pushdown (Fixture *self, const char *table, const char *const *columns, guint n_tries)
{
  static const char *const operators[] = {"=", "<", "<=", ">", ">="};
  g_autofree char *list = g_strjoinv (", ", (char **) columns);
  g_autofree char *select = g_strdup_printf ("SELECT %s FROM %s WHERE 1", list, table);
  g_autoptr (GArray) all = query_numbers (self, select);
  guint width = g_strv_length ((char **) columns);

  g_assert_cmpuint (all->len, >, 0);
  for (guint i = 0; i < n_tries; i++) {
    const gint64 *row = &g_array_index (all, gint64, random_between (0, all->len / width - 1) * width);
    g_autoptr (GString) pushed = g_string_new (select);
    g_autoptr (GString) plain = g_string_new (select);
    g_autoptr (GArray) expected = NULL;

    for (gint64 n = random_between (1, 3); n > 0; n--) {
      gint64 column = random_between (0, width - 1);
      const char *operator= operators[random_between (0, G_N_ELEMENTS (operators) - 1)];
      const char *joint = n == 1 && i % 4 == 0 && plain->len > strlen (select) ? "OR" : "AND";
      gint64 value = MAX (row[column], 0) + random_between (-1, 1) * random_between (0, 1);

      g_string_append_printf (pushed, " %s %s %s %" G_GINT64_FORMAT, joint, columns[column], operator, value);
      /* An expression is never handed to the table. */
      g_string_append_printf (plain, " %s %s + 0 %s %" G_GINT64_FORMAT, joint, columns[column], operator,
                              value);
    }
    /* The scans of an OR come one after the other. */
    if (i % 4 == 0) {
      g_string_append_printf (pushed, " ORDER BY %s", list);
      g_string_append_printf (plain, " ORDER BY %s", list);
    }
    expected = query_numbers (self, plain->str);
    assert_numbers (self, pushed->str, expected);
  }
}
