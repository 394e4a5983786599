/* The function summary, the process summary and the merged stacks. */
#include "tests/trace/fixture.h"
#include "views/statistics/listings.h"

#define N_RANKS 100
#define ODD_RANK 41

/* All are in f0 from 0 to 10 s, and in f1 twice for 2 s from 2 s on; but the odd rank is in f2 from 1 to 9 s.
 */
static Fixture *
write_run (void)
{
  Fixture *fixture = fixture_new (N_RANKS, 1, 3, 1);

  for (guint rank = 0; rank < N_RANKS; rank++) {
    HvStream *stream = hv_stream_new (fixture->writer, rank);
    HvPath outer = call (stream, HV_PATH_IDLE, 0);

    hv_stream_enter (stream, 0, outer);
    for (guint i = 0; i < (rank == ODD_RANK ? 1 : 2); i++) {
      hv_stream_enter (stream, rank == ODD_RANK ? 1 : 2 + 2 * i,
                       call (stream, outer, rank == ODD_RANK ? 2 : 1));
      hv_stream_leave (stream, rank == ODD_RANK ? 9 : 4 + 2 * i, outer);
    }
    hv_stream_leave (stream, 10, HV_PATH_IDLE);
    end_stream (stream, 10);
  }
  fixture_finish (fixture);
  return fixture;
}

/* The cursor is at the start of the range. */
static HvListing *
list (HvDb *db, const HvListingKind *kind, HvTimeRange range, guint first, guint second)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HvProfile) profile = hv_profile_new (db, &(HvScope){.range = range}, NULL);
  g_autoptr (HvColoring) coloring = hv_coloring_new (db, NULL, &(HvColoringSpec){HV_COLOR_BY_FUNCTION});
  HvListingQuestion question = {profile, coloring, HV_NONE, range.from, {first, second}};
  HvListing *listing = hv_listing_new (kind, &question, NULL, &error);

  g_assert_no_error (error);
  return listing;
}

/* A line a row: its indentation, name, cells and the length of its bar, and "!" when it stands out. */
static void
assert_rows (const HvListing *listing, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < listing->n_rows; i++) {
    g_autoptr (GArray) bar = g_array_new (FALSE, FALSE, sizeof (HvListingPart));
    HvListingRow row = {.bar = bar};

    listing->kind->fill_row (listing, i, hv_theme_get (FALSE), HV_NO_MARKS, &row);
    g_string_append_printf (text, "%*s%s", (int) row.indent, "", row.name);
    for (guint k = 0; k < listing->n_columns; k++) {
      g_string_append_printf (text, "|%s", row.cells[k]);
      g_free (row.cells[k]);
    }
    for (guint k = 0; k < bar->len; k++)
      g_string_append_printf (text, " %.0f", 100 * g_array_index (bar, HvListingPart, k).share);
    g_string_append (text, row.is_notable ? "!\n" : "\n");
    g_free (row.name);
  }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_functions (void)
{
  g_autoptr (Fixture) fixture = write_run ();
  HvTimeRange range = {(gint64) 3 * NS_PER_SECOND, (gint64) 7 * NS_PER_SECOND};
  g_autoptr (HvListing) part = list (fixture->db, &hv_function_listing, range, HV_ORDER_EXCLUSIVE, 0);
  g_autoptr (HvListing) calls = list (fixture->db, &hv_function_listing, (HvTimeRange){0}, HV_ORDER_CALLS, 0);
  g_autoptr (HvListing) groups =
      list (fixture->db, &hv_function_listing, range, HV_ORDER_INCLUSIVE, HV_ROWS_GROUPS);

  assert_rows (part, "f1|297 s|297 s|99 100\nf0|99.0 s|400 s|0 33\nf2|4.00 s|4.00 s|0 1\n");
  assert_rows (calls, "f1|198|396 s|396 s 100\nf0|100|596 s|1000 s 51\nf2|1|8.00 s|8.00 s 1\n");
  assert_rows (groups, "Application|400 s|400 s|99 100\n");
  g_assert_cmpuint (hv_listing_get_subject (part, 2).function, ==, 3);
  g_assert_cmpuint (hv_listing_get_subject (groups, 0).function, ==, HV_NONE);
}

static void
test_processes (void)
{
  g_autoptr (Fixture) fixture = write_run ();
  g_autoptr (HvListing) clusters =
      list (fixture->db, &hv_process_listing, (HvTimeRange){0}, HV_CHOOSE_RANKS, 0);
  g_autoptr (HvListing) each = list (fixture->db, &hv_process_listing, (HvTimeRange){0}, HV_CHOOSE_RANKS, 2);

  assert_rows (clusters, "0-40,42-99|99|10.0 s 60 40 0\n41|1|10.0 s 20 0 80\n");

  /* Scrolled so that the odd rank is at the top, with only the rows in sight laid out. */
  g_autoptr (HvChart) top = hv_listing_chart_new (each, HV_NO_MARKS, (HvViewport){340, 300});
  HvViewport scrolled = {340, 300, top->extent / N_RANKS * ODD_RANK};
  g_autoptr (HvChart) chart = hv_listing_chart_new (each, HV_NO_MARKS, scrolled);
  g_autofree char *text = hv_chart_describe (chart, hv_chart_pick (chart, 100, chart->body.y + 1));
  g_assert_cmpstr (text, ==, "Rank 41\nf2: 8.00 s (80.0%)\nf0: 2.00 s (20.0%)");
  g_assert_cmpuint (chart->items->len, <, 15);
  g_assert_cmpuint (hv_chart_pick (chart, 100, chart->body.y - 1), ==, HV_NONE);
}

static void
test_stacks (void)
{
  const gint64 second = NS_PER_SECOND;
  g_autoptr (Fixture) fixture = write_run ();
  g_autoptr (HvListing) stacks =
      list (fixture->db, &hv_stack_listing, (HvTimeRange){3 * second, 9 * second}, 0, 0);
  g_autoptr (HvListing) later =
      list (fixture->db, &hv_stack_listing, (HvTimeRange){8 * second, 9 * second}, 0, 0);
  g_autoptr (HvLocationSet) odd = hv_listing_get_subject (stacks, 2).locations;

  assert_rows (stacks, "f0|100: [0-99]\n f1|99: [0-40,42-99]\n f2|1: [41]!\n");
  assert_rows (later, "f0|100: [0-99]\n (its own code)|99: [0-40,42-99]\n f2|1: [41]!\n");
  g_assert_cmpstr (stacks->subheading->str, ==, "100 locations in 2 places");
  g_assert_true (odd->n == 1 && odd->ids[0] == ODD_RANK);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/statistics/functions", test_functions);
  g_test_add_func ("/statistics/processes", test_processes);
  g_test_add_func ("/statistics/stacks", test_stacks);
  return g_test_run ();
}
