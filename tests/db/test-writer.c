#include "base/error.h"
#include "db/profile/cells.h"
#include "tests/db/scratch.h"

#include <math.h>
#include <sqlite3.h>

#define N_CONTEXTS 9000
#define N_LOCATIONS 400

/* Whole, so that sums are exact in any order. Over 2 million are not 0, which is more than is sorted at once.
 */
static double
cell (HvContextId context, HvLocationId location)
{
  return (context + location) % 4 == 0 ? 0 : (double) ((context * 31 + location * 7) % 1000 + 1);
}

static gboolean
feed_location (gsize location, guint worker G_GNUC_UNUSED, gpointer writer, GError **error G_GNUC_UNUSED)
{
  g_autoptr (HvValueSink) sink = hv_value_sink_new (writer);

  for (HvContextId c = N_CONTEXTS; c > 0; c--)
    hv_value_sink_add (sink, 0, c, (HvLocationId) location, cell (c, (HvLocationId) location));
  return TRUE;
}

static void
check_range (HvCells *cells, HvContextId first, HvContextId end)
{
  double found[N_LOCATIONS] = {0};

  g_assert_true (hv_cells_add_range (cells, first, end, found, NULL));
  for (HvLocationId location = 0; location < N_LOCATIONS; location++) {
    double expected = 0;

    for (HvContextId c = MAX (first, 1); c < end; c++)
      expected += cell (c, location);
    g_assert_cmpfloat (found[location], ==, expected);
  }
}

static void
test_many_values (void)
{
  g_autoptr (Scratch) scratch = scratch_new (3, N_LOCATIONS);
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);
  HvCellRow row;

  /* One chain, so that the writer's ids are the database's. */
  for (HvContextId c = 0; c < N_CONTEXTS; c++)
    scratch_add_call (scratch, c, "f", 0);
  g_assert_true (hv_job_parallel (scratch->job, N_LOCATIONS, feed_location, scratch->writer, NULL));

  g_autoptr (HvDb) db = scratch_commit (scratch);
  g_autoptr (HvCells) cells = hv_cells_open (db, 0, NULL);

  check_range (cells, 0, N_CONTEXTS + 1);
  for (guint i = 0; i < 30; i++) {
    HvContextId first = (HvContextId) g_rand_int_range (rand, 0, N_CONTEXTS);
    HvContextId end = first + (HvContextId) g_rand_int_range (rand, 0, 500);

    check_range (cells, first, MIN (N_CONTEXTS + 1, end));
  }
  for (HvContextId c = 1; c <= N_CONTEXTS; c++) {
    g_assert_true (hv_cells_read_row (cells, c, &row, NULL));
    g_assert_cmpuint (row.n, ==, N_LOCATIONS * 3 / 4);
    g_assert_cmpfloat (row.values[c % row.n], ==, cell (c, row.locations[c % row.n]));
  }
  assert_rows (db, "SELECT inclusive = exclusive, inclusive = (SELECT total FROM metrics) FROM functions",
               "1|1");
}

static void
test_merged_order (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 0);
  HvFunction a = {.name = hv_writer_intern (scratch->writer, "a")};
  HvFunction b = {.name = hv_writer_intern (scratch->writer, "b\xff")};
  HvContextSpec call_a = {HV_ROOT, HV_CONTEXT_FUNCTION, hv_writer_add_function (scratch->writer, &a)};
  HvContextSpec call_b = {HV_ROOT, HV_CONTEXT_FUNCTION, hv_writer_add_function (scratch->writer, &b)};
  HvContextId first = hv_writer_merge_context (scratch->writer, &call_a, 5);
  HvContextId second = hv_writer_merge_context (scratch->writer, &call_b, 9);

  g_assert_cmpuint (hv_writer_merge_context (scratch->writer, &call_b, 2), ==, second);
  call_b.parent = first;
  hv_writer_merge_context (scratch->writer, &call_b, 0);

  g_autoptr (HvDb) db = scratch_commit (scratch);
  assert_rows (db, "SELECT id, parent_id, last_id, name FROM contexts",
               "0||3|<root>;1|0|1|bÿ;2|0|3|a;3|2|3|bÿ");
}

static void
test_given_sums (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 3);
  HvMetricId sums_only = scratch_add_metric (scratch, "time", HV_AGGREGATE_SUM, NULL);
  HvContextId main = scratch_add_call (scratch, HV_ROOT, "main", 0);
  HvValueSink *sink = hv_value_sink_new (scratch->writer);

  hv_value_sink_add (sink, 0, main, HV_ALL_LOCATIONS, 10);
  hv_value_sink_add (sink, 0, main, 1, 3);
  hv_value_sink_add (sink, 0, main, 1, 1);
  hv_value_sink_add (sink, 0, main, 2, INFINITY);
  hv_value_sink_add (sink, sums_only, main, HV_ALL_LOCATIONS, 2);
  hv_value_sink_close (sink);

  g_autoptr (HvDb) db = scratch_commit (scratch);
  assert_rows (db, "SELECT name, total FROM metrics", "time|10;time #2|2");
  assert_rows (db, "SELECT id, node, rank, thread, kind FROM locations", "1|n0|1|0|thread");
  assert_rows (db, "SELECT * FROM location_profile WHERE location_id = 1", "0|time|1|4|0;1|time|1|4|4");
  assert_rows (db, "SELECT severity, name, count FROM notes", "warning|value_not_finite|1");
}

static void
test_sources_and_topologies (void)
{
  static const HvDimension dimensions[] = {{"x", 2, TRUE}, {"y", 3, FALSE}};
  static const HvLocationId locations[] = {1, 0};
  static const guint32 coordinates[] = {0, 2, 1, 1};
  g_autoptr (Scratch) scratch = scratch_new (1, 2);
  g_autoptr (GBytes) text = g_bytes_new_static ("int\0main", 8);
  HvStringId file = hv_writer_intern (scratch->writer, "a.c");

  hv_writer_add_source (scratch->writer, file, text);
  hv_writer_add_topology (scratch->writer, &(HvTopology){"grid", 2, dimensions, 2, locations, coordinates});

  g_autoptr (HvDb) db = scratch_commit (scratch);
  g_autoptr (GBytes) carried = hv_db_read_source (db, file, NULL);
  const HvTopology *grid = hv_db_get_topologies (db, NULL);

  g_assert_true (g_bytes_equal (carried, text));
  g_assert_null (hv_db_read_source (db, 0, NULL));
  g_assert_cmpstr (grid->dimensions[1].name, ==, "y");
  g_assert_true (grid->dimensions[0].periodic);
  g_assert_cmpmem (grid->locations, grid->n_points * sizeof *locations, locations, sizeof locations);
  g_assert_cmpmem (grid->coordinates, sizeof coordinates, coordinates, sizeof coordinates);
}

static void
test_cancelled (void)
{
  g_autoptr (Scratch) scratch = scratch_new (2, 1);
  g_autoptr (GError) error = NULL;
  g_autofree char *kept = NULL;

  g_assert_true (g_file_set_contents (scratch->path, "earlier", -1, NULL));
  g_cancellable_cancel (hv_job_get_cancellable (scratch->job));
  g_assert_false (hv_writer_commit (scratch->writer, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_clear_pointer (&scratch->writer, hv_writer_free);
  g_assert_cmpuint (scratch_count_files (scratch), ==, 1);
  g_assert_true (g_file_get_contents (scratch->path, &kept, NULL, NULL));
  g_assert_cmpstr (kept, ==, "earlier");
}

static void
test_circular_formula (void)
{
  g_autoptr (Scratch) scratch = scratch_new (1, 1);
  g_autoptr (GError) error = NULL;

  scratch_add_metric (scratch, "a", HV_AGGREGATE_SUM, "b + time");
  scratch_add_metric (scratch, "b", HV_AGGREGATE_SUM, "2 * a");
  g_assert_false (hv_writer_commit (scratch->writer, &error));
  g_assert_nonnull (strstr (error->message, "'a' depends on itself"));
}

static void
test_damage (void)
{
  static const char *const cases[][2] = {
      {"PRAGMA user_version = 99", "newer hpcview"},
      {"PRAGMA application_id = 1", "not an hpcview database"},
      {"DELETE FROM strings WHERE id = 1", "a string is missing"},
      {"UPDATE function_defs SET file_id = 1000", "a function is badly defined"},
      {"DELETE FROM function_defs WHERE id = 1", "do not form a tree"},
      {"UPDATE metrics SET parent_id = 0", "a metric is badly defined"},
      {"UPDATE metrics SET formula = 'time'", "depends on itself"},
      {"UPDATE system_nodes SET parent_id = id", "no tree"},
      {"UPDATE location_defs SET parent_id = 99", "a location is badly defined"},
      {"UPDATE heap SET data = zeroblob(length(data))", "checksum"},
      {"DELETE FROM heap", "missing"},
      {"DROP TABLE notes; CREATE VIEW notes AS WITH RECURSIVE r(severity, name, count, message) AS "
       "(SELECT 1, 2, 3, 4 UNION ALL SELECT * FROM r) SELECT * FROM r",
       "damaged"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Scratch) scratch = scratch_new (1, 1);
    g_autoptr (GError) error = NULL;
    sqlite3 *connection;

    scratch_add_call (scratch, HV_ROOT, "main", 0);
    hv_db_unref (scratch_commit (scratch));
    sqlite3_open (scratch->path, &connection);
    g_assert_cmpint (sqlite3_exec (connection, cases[i][0], NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close (connection);

    g_assert_null (hv_db_open (scratch->path, &error));
    g_assert_true (g_str_has_prefix (error->message, scratch->path));
    g_assert_nonnull (strstr (error->message, cases[i][1]));
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/writer/many-values", test_many_values);
  g_test_add_func ("/writer/merged-order", test_merged_order);
  g_test_add_func ("/writer/given-sums", test_given_sums);
  g_test_add_func ("/writer/sources-and-topologies", test_sources_and_topologies);
  g_test_add_func ("/writer/cancelled", test_cancelled);
  g_test_add_func ("/writer/circular-formula", test_circular_formula);
  g_test_add_func ("/writer/damage", test_damage);
  return g_test_run ();
}
