/* What the strips under the master timeline show and hit at a point. One pixel is one second. */
#include "tests/trace/fixture.h"
#include "views/chart/palette.h"
#include "views/strips/strips.h"

#define N_RANKS 200
#define HOT_RANK 77
#define LEFT 100
#define LENGTH 400
#define HEIGHT 116
#define DEPTH 300

/* All are in f0 up to 300 s. From 100 to 200 s, the even ranks are in f1, which on rank 0 recurses DEPTH
 * deep. A counter gains 10 a second, and on one rank 500 from 100 s on. */
static Fixture *
write_run (void)
{
  Fixture *fixture = fixture_new (N_RANKS, 1, 2, 1);
  HvCounterId counter = hv_writer_add_counter (fixture->writer, &(HvCounter){"written", "B", "", TRUE});

  for (guint rank = 0; rank < N_RANKS; rank++) {
    HvStream *stream = hv_stream_new (fixture->writer, rank);
    HvPath paths[DEPTH + 1] = {call (stream, HV_PATH_IDLE, 0)};
    guint depth = rank == 0 ? DEPTH : rank % 2 == 0;

    hv_stream_enter (stream, 0, paths[0]);
    hv_stream_counter (stream, 0, counter, 0);
    hv_stream_counter (stream, 100, counter, 1000);
    for (guint i = 0; i < depth; i++)
      hv_stream_enter (stream, 100, paths[i + 1] = call (stream, paths[i], 1));
    while (depth-- > 0)
      hv_stream_leave (stream, 200, paths[depth]);
    hv_stream_counter (stream, 300, counter, rank == HOT_RANK ? 101000 : 3000);
    hv_stream_leave (stream, 300, HV_PATH_IDLE);
    end_stream (stream, LENGTH);
  }
  fixture_finish (fixture);
  return fixture;
}

/* Of `question`, what is zero gets filled in. */
static HvStrip *
make_strip (HvDb *db, const HvStripKind *kind, HvStripQuestion question)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HvLocationSet) all = hv_location_set_new_all (db);
  g_autoptr (HvGrouping) grouping =
      hv_grouping_new (db, &(HvGroupRule){"f1", hv_group_name (HV_GROUP_MPI)}, 1);
  g_autoptr (HvColoring) coloring = hv_coloring_new (db, grouping, &(HvColoringSpec){0});

  question.db = db;
  question.locations = all;
  question.coloring = coloring;
  question.theme = hv_theme_get (FALSE);
  question.width = LEFT + LENGTH + HV_STRIP_MARGIN;
  question.height = HEIGHT;
  question.label_width = LEFT;
  if (question.range.to == 0)
    question.range.to = (gint64) LENGTH * NS_PER_SECOND;

  HvStrip *strip = hv_strip_new (kind, &question, NULL, &error);
  g_assert_no_error (error);
  return strip;
}

static void
assert_says (const HvStrip *strip, double second, double y, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  strip->kind->describe (strip, LEFT + second, y, text);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
assert_color (const HvStrip *strip, int second, int y, HvColor expected)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 1, 1);
  cairo_t *cr = cairo_create (surface);
  g_autoptr (HvCanvas) canvas = hv_canvas_new (cr, strip->question.theme);

  cairo_translate (cr, -(LEFT + second), -y);
  strip->kind->draw (strip, canvas);
  cairo_surface_flush (surface);
  g_assert_cmphex (*(guint32 *) cairo_image_surface_get_data (surface), ==, hv_color_to_pixel (expected));
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
}

static void
test_process (void)
{
  g_autoptr (Fixture) fixture = write_run ();
  g_autoptr (HvStrip) strip = make_strip (fixture->db, &hv_process_strip, (HvStripQuestion){.selected = 2});
  HvPick hit = hv_strip_pick (strip, LEFT + 150, 30), missed = hv_strip_pick (strip, LEFT + 350, 30);

  assert_says (strip, 150, 5, "f0\nRank 2, depth 1\nAt 150 s");
  assert_says (strip, 199, 30, "f1\nRank 2, depth 2\nAt 199 s");
  assert_says (strip, 200, 30, "");
  assert_color (strip, 190, 30, hv_palette_group (HV_GROUP_MPI));
  g_assert_true (hit.kind == HV_PICK_CALL && hit.location == 2);
  g_assert_cmpuint (hv_db_get_tree (fixture->db)->depth[hit.context], ==, 2);
  g_assert_cmpuint (hv_strip_pick (strip, LEFT + 150, 100).context, ==, hit.context);
  g_assert_cmpint (missed.kind, ==, HV_PICK_NOTHING);

  g_autoptr (HvStrip) bottom = make_strip (fixture->db, &hv_process_strip, (HvStripQuestion){.top = 1e9});
  g_assert_cmpfloat (bottom->extent, >, 10 * DEPTH);
  assert_says (bottom, 150, HEIGHT - 1, "f1\nRank 0, depth 301\nAt 150 s");
}

static void
test_summary (void)
{
  g_autoptr (Fixture) fixture = write_run ();
  g_autoptr (HvStrip) strip = make_strip (fixture->db, &hv_summary_strip, (HvStripQuestion){0});
  g_autoptr (HvStrip) draft =
      make_strip (fixture->db, &hv_summary_strip, (HvStripQuestion){.in_haste = TRUE});
  g_autoptr (HvStrip) tiny = make_strip (fixture->db, &hv_summary_strip, (HvStripQuestion){.range = {5, 8}});

  g_assert_cmpstr (strip->summary->str, ==,
                   "The share of each group over time; Application: 62.5%; MPI: 12.5%; Idle: 25.0%");
  assert_says (strip, 150, 50, "Share of all locations\nApplication: 50.0%\nMPI: 50.0%\nAt 150 s");
  assert_says (tiny, 399, 50, "Share of all locations\nApplication: 100.0%\nAt 7 ns");
  assert_color (strip, 150, HEIGHT / 2, hv_palette_group (HV_GROUP_MPI));
  assert_color (strip, 150, HEIGHT / 2 - 1, hv_palette_group (HV_GROUP_APPLICATION));
  assert_color (strip, 350, HEIGHT / 2, hv_theme_get (FALSE)->surface);
  g_assert_true (draft->is_draft && !strip->is_draft);
}

static void
test_counters (void)
{
  g_autoptr (Fixture) fixture = write_run ();
  g_autoptr (HvStrip) rate =
      make_strip (fixture->db, &hv_counter_strip, (HvStripQuestion){.selected = HOT_RANK});
  g_autoptr (HvStrip) value =
      make_strip (fixture->db, &hv_counter_strip, (HvStripQuestion){.choices = {0, HV_READ_VALUE}});
  g_autoptr (HvStrip) map = make_strip (fixture->db, &hv_counter_map_strip, (HvStripQuestion){0});
  guint n_hot_rows = 0;

  assert_says (rate, 99, 50, "written per second on Rank 77\n10 B/s\nAt 99 s");
  assert_says (rate, 100, 50, "written per second on Rank 77\n500 B/s\nAt 100 s");
  assert_says (rate, 350, 50, "written per second on Rank 77\nNo reading\nAt 350 s");
  assert_says (value, 50, 50, "written on Rank 0\n505 B\nAt 50 s");

  /* There are more ranks than rows of pixels, and the one that differs still shows. */
  g_assert_cmpstr (map->summary->str, ==, "written per second on 200 locations, from 10 B/s to 500 B/s");
  for (int y = 0; y < HEIGHT; y++)
    if (hv_strip_pick (map, LEFT + 150, y).location == HOT_RANK) {
      assert_says (map, 150, y, "written per second on Rank 77\n500 B/s\nAt 150 s");
      assert_color (map, 150, y, hv_palette_heat (hv_theme_get (FALSE), 1));
      n_hot_rows++;
    }
  g_assert_cmpuint (n_hot_rows, ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/strips/process", test_process);
  g_test_add_func ("/strips/summary", test_summary);
  g_test_add_func ("/strips/counters", test_counters);
  return g_test_run ();
}
