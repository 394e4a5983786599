#include "base/error.h"
#include "db/sql/query.h"
#include "tests/db/scratch.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

/*  1 main                      time on rank 0 and 1
 *  2   line 2                  1  0
 *  3   loop 3
 *  4     line 4                2  2
 *  5     loop 5
 *  6       line 6              0  8
 *  7     g, called at 7
 *  8       line 11             16 0
 *  9       g, called at 12
 * 10         line 11           0  32     */
static HvDb *
make_run (Scratch *scratch)
{
  HvMetricId least = scratch_add_metric (scratch, "least", HV_AGGREGATE_MIN, NULL);
  HvContextId main = scratch_add_call (scratch, HV_ROOT, "main", 0);
  HvValueSink *sink = hv_value_sink_new (scratch->writer);

  scratch_add_place (scratch, main, HV_CONTEXT_LINE, 2);

  HvContextId loop = scratch_add_place (scratch, main, HV_CONTEXT_LOOP, 3);
  scratch_add_place (scratch, loop, HV_CONTEXT_LINE, 4);
  scratch_add_place (scratch, scratch_add_place (scratch, loop, HV_CONTEXT_LOOP, 5), HV_CONTEXT_LINE, 6);

  HvContextId g = scratch_add_call (scratch, loop, "g", 7);
  scratch_add_place (scratch, g, HV_CONTEXT_LINE, 11);
  scratch_add_place (scratch, scratch_add_call (scratch, g, "g", 12), HV_CONTEXT_LINE, 11);

  static const guint32 cells[][3] = {{2, 0, 1}, {4, 0, 2}, {4, 1, 2}, {6, 1, 8}, {8, 0, 16}, {10, 1, 32}};
  for (gsize i = 0; i < G_N_ELEMENTS (cells); i++) {
    hv_value_sink_add (sink, 0, cells[i][0], cells[i][1], cells[i][2]);
    hv_value_sink_add (sink, least, cells[i][0], cells[i][1], cells[i][2]);
  }
  hv_value_sink_close (sink);
  scratch_add_metric (scratch, "ratio", HV_AGGREGATE_SUM, "time / least");
  return scratch_commit (scratch);
}

static void
test_tables (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (HvDb) db = make_run (scratch);

  assert_rows (db, "SELECT name, aggregation, total FROM metrics",
               "time|sum|61;least|min|1;ratio|formula|61");
  assert_rows (db, "SELECT kind, name, file, line, call_line FROM contexts WHERE id IN (3, 4, 7)",
               "loop|loop at a.c:3|src/a.c|3|;line|a.c:4|src/a.c|4|;function|g|src/a.c|1|7");
  assert_rows (db, "SELECT inclusive, exclusive FROM profile WHERE metric = 'time'",
               "61|0;61|13;1|1;60|4;4|4;8|8;8|8;48|16;16|16;32|32;32|32");
  assert_rows (db, "SELECT name, metric, inclusive, exclusive FROM functions",
               "g|time|48|48;main|time|61|13;g|least|16|16;main|least|1|1;g|ratio|3|3;main|ratio|61|13");
  assert_rows (db, "SELECT line, exclusive FROM lines WHERE metric = 'time'", "2|1;4|4;6|8;11|48");
  assert_rows (db,
               "SELECT metric, location_id, inclusive, exclusive FROM location_profile WHERE context_id = 3",
               "time|0|18|2;time|1|42|2;least|0|2|2;least|1|2|2;ratio|0|9|1;ratio|1|21|1");
  assert_rows (db, "SELECT exclusive IS NULL FROM profile WHERE metric = 'ratio' AND context_id = 0", "1");
}

/* A materialised copy of a table gets none of the constraints. */
static void
test_pushed_constraints (void)
{
  static const char *const cases[][2] = {
      {"profile", "context_id > 2.5 AND context_id <= 7 AND metric = 'least'"},
      {"profile", "context_id = 3 OR metric = 'time'"},
      {"profile", "context_id IN (-1, 4, '7', 99, NULL) AND metric = 'TIME' COLLATE NOCASE"},
      {"profile", "context_id < 'text' AND metric = 'TIME' OR context_id = 1"},
      {"location_profile", "location_id = 1"},
      {"location_profile", "location_id = 0 OR context_id = 4 OR context_id = 10"},
      {"location_profile", "location_id >= 1 AND location_id < 1e30 AND context_id BETWEEN 3 AND 8"},
      {"functions", "name = 'g' OR metric = 'ratio'"},
      {"lines", "metric = 'least' OR metric = 'none'"},
  };
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (HvDb) db = make_run (scratch);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *pushed =
        g_strdup_printf ("SELECT * FROM %s WHERE %s ORDER BY 1, 2, 3, 4", cases[i][0], cases[i][1]);
    g_autofree char *plain = g_strdup_printf (
        "WITH t AS MATERIALIZED (SELECT * FROM %s LIMIT 1000) SELECT * FROM t WHERE %s ORDER BY 1, 2, 3, 4",
        cases[i][0], cases[i][1]);
    g_autofree char *expected = dup_rows (db, plain);

    g_assert_cmpstr (expected, !=, "");
    assert_rows (db, pushed, expected);
  }
}

static void
test_derived (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (HvDb) db = make_run (scratch);
  g_autoptr (HvDb) share = hv_db_derive (db, "share", "excl(time) / incl(time)", NULL, NULL);
  g_autoptr (HvDb) twice = hv_db_derive (share, "minus", "-time", NULL, NULL);
  g_autoptr (GError) error = NULL;

  assert_rows (twice, "SELECT name, unit, aggregation FROM metrics WHERE origin = 'user'",
               "share||formula;minus|sec|sum");
  assert_rows (twice,
               "SELECT inclusive FROM functions WHERE name = 'g' AND metric IN ('minus', 'share') ORDER BY 1",
               "-48;1");
  assert_rows (db, "SELECT count(*) FROM metrics", "3");
  g_assert_null (hv_db_derive (db, "time", "1", NULL, NULL));
  g_assert_null (hv_db_derive (db, "x", "tim", NULL, &error));
  g_assert_cmpstr (error->message, ==, "there is no metric 'tim'; the run has time, least, ratio");
}

static void
test_reads_only (void)
{
  static const char *const refused[] = {
      "DELETE FROM notes",
      "DROP TABLE profile",
      "CREATE TEMP TABLE t (a)",
      "ATTACH ':memory:' AS other",
      "VACUUM",
      "BEGIN",
      "PRAGMA user_version = 2",
      "SELECT 1; SELECT 2",
      "-- nothing",
      "SELECT nonsense",
      "SELECT load_extension('x')",
  };
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (HvDb) db = make_run (scratch);

  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (hv_query_new (db, refused[i], NULL, &error));
    g_assert_error (error, HV_ERROR, HV_ERROR_INVALID);
  }
  assert_rows (db, "SELECT x'00ff', CAST(x'61ff' AS TEXT); -- the end", "00ff|a�");
  assert_rows (db, "SELECT name FROM pragma_table_info('lines')", "file;line;metric;exclusive");
}

static void
test_cancelled (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (HvDb) db = make_run (scratch);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (HvQuery) endless =
      hv_query_new (db, "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r",
                    cancellable, NULL);
  const HvValue *row;

  assert_rows (db, "SELECT count(*) FROM locations", "2");
  g_cancellable_cancel (cancellable);
  g_assert_false (hv_query_next (endless, &row, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_removed_file (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (HvDb) db = make_run (scratch);

  g_assert_cmpint (g_unlink (scratch->path), ==, 0);
  assert_rows (db, "SELECT count(*) FROM contexts", "11");
  assert_rows (db, "SELECT count(*) FROM profile", "33");
}

static void
test_plain_sqlite (void)
{
  static const char *const queries[] = {
      "SELECT group_concat(context_id || metric || inclusive || ' ' || exclusive) FROM "
      "(SELECT * FROM profile WHERE exclusive ORDER BY 1, 2)",
      "SELECT group_concat(name || file || metric || inclusive || ' ' || exclusive) FROM (SELECT * FROM "
      "functions ORDER BY 1, 4)",
      "SELECT group_concat(file || line || metric || exclusive) FROM (SELECT * FROM lines ORDER BY 2, 3)",
      "SELECT group_concat(name || aggregation || total) FROM metrics",
      "PRAGMA integrity_check",
  };
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (HvDb) db = make_run (scratch);
  sqlite3 *connection;

  sqlite3_open_v2 (scratch->path, &connection, SQLITE_OPEN_READONLY, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (queries); i++) {
    sqlite3_stmt *statement;

    g_assert_cmpint (sqlite3_prepare_v2 (connection, queries[i], -1, &statement, NULL), ==, SQLITE_OK);
    g_assert_cmpint (sqlite3_step (statement), ==, SQLITE_ROW);
    assert_rows (db, queries[i], (const char *) sqlite3_column_text (statement, 0));
    sqlite3_finalize (statement);
  }
  sqlite3_close (connection);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sql/tables", test_tables);
  g_test_add_func ("/sql/pushed-constraints", test_pushed_constraints);
  g_test_add_func ("/sql/derived", test_derived);
  g_test_add_func ("/sql/reads-only", test_reads_only);
  g_test_add_func ("/sql/cancelled", test_cancelled);
  g_test_add_func ("/sql/removed-file", test_removed_file);
  g_test_add_func ("/sql/plain-sqlite", test_plain_sqlite);
  return g_test_run ();
}
