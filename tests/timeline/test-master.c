/* The master timeline, pixel by pixel. */
#include "tests/trace/fixture.h"
#include "views/timeline/facts.h"
#include "views/timeline/master.h"
#include "views/timeline/ruler.h"

#include <string.h>

typedef struct {
  HvTimeRange range;
  int width, height;
  const char *search;
  guint depth;
  gboolean in_haste;
} Wish;

typedef struct {
  HvStrip *strip;
  cairo_surface_t *surface;
} Picture;

static Picture
make_picture (HvDb *db, Wish wish)
{
  g_autoptr (HvLocationSet) all = hv_location_set_new_all (db);
  g_autoptr (HvColoring) coloring =
      hv_coloring_new (db, NULL, &(HvColoringSpec){HV_COLOR_BY_GROUP, wish.depth, wish.search});
  g_autoptr (HvLanes) lanes = hv_lanes_new (db, all, &(HvArrangement){0});
  HvStripQuestion question = {.db = db,
                              .range = wish.range,
                              .locations = all,
                              .coloring = coloring,
                              .theme = hv_theme_get (FALSE),
                              .width = wish.width,
                              .height = wish.height,
                              .label_width = lanes->label_width,
                              .in_haste = wish.in_haste,
                              .master = {lanes}};

  g_assert_true (hv_trace_get_info (db, &question.trace, NULL));

  Picture self = {hv_strip_new (&hv_master_strip, &question, NULL, NULL),
                  cairo_image_surface_create (CAIRO_FORMAT_RGB24, wish.width, wish.height)};
  cairo_t *cr = cairo_create (self.surface);
  HvCanvas *canvas = hv_canvas_new (cr, question.theme);
  g_assert_nonnull (self.strip);
  hv_master_strip.draw (self.strip, canvas);
  hv_canvas_free (canvas);
  g_assert_cmpint (cairo_status (cr), ==, CAIRO_STATUS_SUCCESS);
  cairo_destroy (cr);
  cairo_surface_flush (self.surface);
  return self;
}

static void
picture_clear (Picture *self)
{
  hv_strip_unref (self->strip);
  cairo_surface_destroy (self->surface);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Picture, picture_clear)

static const guchar *
get_pixel (const Picture *self, int x, int y)
{
  return cairo_image_surface_get_data (self->surface) +
         (gsize) y * cairo_image_surface_get_stride (self->surface) + (gsize) 4 * x;
}

/* The background, the grid and what a search greys out are not. */
static gboolean
is_colored (const Picture *self, int x, int y)
{
  guint32 pixel;

  memcpy (&pixel, get_pixel (self, x, y), sizeof pixel);
  return ABS ((int) (pixel >> 16 & 255) - (int) (pixel >> 8 & 255)) > 12;
}

#define PERIOD 4000
#define N_PERIODS 150000
#define N_SHORT 12

/* Single nanoseconds of f2 lie on location 0 between long gaps, and on location 1 among calls of f1 in f0. */
static Fixture *
write_short_calls (gint64 *times)
{
  Fixture *fixture = fixture_new (2, 1, 3, NS_PER_SECOND);
  HvStream *idle = hv_stream_new (fixture->writer, 0), *busy = hv_stream_new (fixture->writer, 1);
  HvPath outer = call (busy, HV_PATH_IDLE, 0);

  for (guint i = 0; i < N_SHORT; i++)
    times[i] = (i * (N_PERIODS / N_SHORT) + random_between (0, N_PERIODS / N_SHORT - 1)) * PERIOD + 3000;
  hv_stream_enter (busy, 0, outer);
  for (gint64 time = 0, next = 0; time < (gint64) N_PERIODS * PERIOD; time += PERIOD) {
    hv_stream_enter (busy, time, call (busy, outer, 1));
    hv_stream_leave (busy, time + 2500, outer);
    if (next == N_SHORT || times[next] != time + 3000)
      continue;
    hv_stream_enter (busy, times[next], call (busy, outer, 2));
    hv_stream_leave (busy, times[next] + 1, outer);
    hv_stream_enter (idle, times[next], call (idle, HV_PATH_IDLE, 2));
    hv_stream_leave (idle, times[next++] + 1, HV_PATH_IDLE);
  }
  end_stream (idle, (guint64) N_PERIODS * PERIOD);
  end_stream (busy, (guint64) N_PERIODS * PERIOD);
  fixture_finish (fixture);
  return fixture;
}

/* Just the columns that hold one of the times are coloured, and a click on one finds its call. */
static void
check_row (const Picture *picture, int y, const gint64 *times)
{
  const HvStripQuestion *question = &picture->strip->question;
  HvPixels pixels = hv_strip_question_get_pixels (question);

  for (guint column = 0; column < pixels.n; column++) {
    gint64 left = pixels.from + (pixels.to - pixels.from) * column / pixels.n;
    gint64 right = MAX (pixels.from + (pixels.to - pixels.from) * (column + 1) / pixels.n, left + 1);
    gboolean holds_one = FALSE;

    for (guint i = 0; i < N_SHORT; i++)
      holds_one |= times[i] >= left && times[i] < right;
    g_assert_cmpint (is_colored (picture, question->label_width + (int) column, y), ==, holds_one);
    if (!holds_one)
      continue;

    HvPick pick = hv_strip_pick (picture->strip, question->label_width + column + 0.5, y);
    g_autoptr (HvFacts) facts = hv_facts_read (question->db, question->coloring, &pick, NULL);
    g_assert_cmpstr (facts->title, ==, "f2");
    g_assert_cmpint (facts->call.end - facts->call.begin, ==, 1);
    g_assert_cmpint (ABS (facts->call.begin - left), <=, 2 * (right - left));
  }
}

static void
test_short_calls (void)
{
  gint64 times[N_SHORT];
  g_autoptr (Fixture) fixture = write_short_calls (times);

  for (guint i = 0; i < 90; i++) {
    gint64 length = ((gint64) N_PERIODS * PERIOD) >> i % 30;
    gint64 from = times[i % N_SHORT] - random_between (0, length - 1);
    Wish wish = {{MAX (from, 0), MAX (from, 0) + length}, (int) random_between (130, 2600), 16};
    g_auto (Picture) plain = make_picture (fixture->db, wish);

    check_row (&plain, 3, times);
    wish.search = "f2";

    g_auto (Picture) searched = make_picture (fixture->db, wish);
    check_row (&searched, 3, times);
    check_row (&searched, 11, times);
  }
}

static const char *
get_picked_name (const Picture *picture, double x, double y)
{
  HvDb *db = picture->strip->question.db;
  HvPick pick = hv_strip_pick (picture->strip, x, y);

  g_assert_cmpint (pick.kind, ==, HV_PICK_CALL);
  return hv_db_get_function_name (db, hv_db_get_tree (db)->function[pick.context]);
}

static void
test_depth (void)
{
  gint64 times[N_SHORT];
  g_autoptr (Fixture) fixture = write_short_calls (times);

  for (guint depth = 0; depth <= 3; depth++) {
    g_auto (Picture) picture = make_picture (fixture->db, (Wish){{0, 100000000}, 500, 16, .depth = depth});

    g_assert_cmpstr (get_picked_name (&picture, 300, 11), ==, depth == 1 ? "f0" : "f1");
  }
}

/* The wait is the longest single call, but computation takes 70% of the time. */
static void
test_groups_dominate (void)
{
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 7, NS_PER_SECOND);
  HvFunction wait = {.name = hv_writer_intern (fixture->writer, "MPI_Wait"), .group = HV_GROUP_MPI};
  HvFunctionId wait_id = hv_writer_add_function (fixture->writer, &wait);
  HvStream *stream = hv_stream_new (fixture->writer, 0);

  for (guint64 time = 0; time < 4000000; time += 10)
    if (time % 100 <= 70)
      hv_stream_move (stream, time,
                      time % 100 < 70 ? call (stream, HV_PATH_IDLE, time % 100 / 10)
                                      : hv_stream_call (stream, HV_PATH_IDLE, wait_id));
  end_stream (stream, 4000000);
  fixture_finish (fixture);

  for (gint64 length = 4000000; length > 50000; length /= 3) {
    g_auto (Picture) picture = make_picture (fixture->db, (Wish){{0, length}, 300, 8});

    for (int x = picture.strip->question.label_width; x < 300 - HV_STRIP_MARGIN; x++)
      g_assert_cmpint (get_picked_name (&picture, x, 3)[0], ==, 'f');
  }
}

#define N_RANKS 8
#define N_STEPS 3000

/* In step i, each rank sends i bytes to the next. After step 999, `n_skipped` are left out. */
static Fixture *
write_ring (guint n_skipped)
{
  Fixture *fixture = fixture_new (N_RANKS, 1, 2, NS_PER_SECOND);
  HvCommunicatorId world =
      hv_writer_add_communicator (fixture->writer, "ring", (gint32[]){0, 1, 2, 3, 4, 5, 6, 7}, N_RANKS, 0);

  for (gint32 rank = 0; rank < N_RANKS; rank++) {
    HvStream *stream = hv_stream_new (fixture->writer, rank);

    for (guint64 step = 0; step < N_STEPS; step += step == 999 ? n_skipped + 1 : 1) {
      hv_stream_enter (stream, step * 1000, call (stream, HV_PATH_IDLE, 0));
      hv_stream_send (stream, step * 1000, &(HvEnvelope){(rank + 1) % N_RANKS, world, 7, step});
      hv_stream_leave (stream, step * 1000, HV_PATH_IDLE);
      hv_stream_enter (stream, step * 1000, call (stream, HV_PATH_IDLE, 1));
      hv_stream_receive (stream, step * 1000 + 600,
                         &(HvEnvelope){(rank + N_RANKS - 1) % N_RANKS, world, 7, step});
      hv_stream_leave (stream, step * 1000 + 600, HV_PATH_IDLE);
    }
    end_stream (stream, (guint64) N_STEPS * 1000);
  }
  fixture_finish (fixture);
  return fixture;
}

static void
test_arrows (void)
{
  g_autoptr (Fixture) fixture = write_ring (0);
  g_auto (Picture) whole = make_picture (fixture->db, (Wish){{0, (gint64) N_STEPS * 1000}, 900, 320});

  g_assert_nonnull (strstr (whole.strip->summary->str, "Messages: 0 as arrows, 24000 in bursts."));
  g_assert_cmpint (hv_strip_pick (whole.strip, 400, 41).burst.count, ==, N_STEPS);

  g_auto (Picture) thin = make_picture (fixture->db, (Wish){{0, (gint64) N_STEPS * 1000}, 900, 32});
  g_assert_nonnull (strstr (thin.strip->summary->str, "There are too many messages to draw."));

  for (guint i = 0; i < 20; i++) {
    gint64 step = random_between (0, N_STEPS - 4), sender = random_between (0, 2);
    /* The first of the three steps began before the range. */
    g_auto (Picture) picture =
        make_picture (fixture->db, (Wish){{step * 1000 + 50, step * 1000 + 2900}, 900, 320});
    const HvStripQuestion *question = &picture.strip->question;

    step += i % 3;

    HvPick pick = hv_strip_pick (picture.strip, hv_strip_question_time_to_x (question, step * 1000 + 300),
                                 (double) sender * 40 + 39);
    g_autoptr (HvFacts) facts = hv_facts_read (fixture->db, question->coloring, &pick, NULL);
    g_autoptr (GString) text = g_string_new (NULL);
    g_assert_nonnull (strstr (picture.strip->summary->str, "Messages: 24 as arrows, 0 in bursts."));
    g_assert_cmpint (pick.kind, ==, HV_PICK_EVENT);
    g_assert_cmpint (pick.event.bytes, ==, step);
    g_assert_cmpint (pick.event.location, ==, sender);
    g_assert_cmpint (pick.event.peer, ==, sender + 1);
    hv_facts_append_text (facts, text);
    g_assert_true (g_str_has_suffix (text->str, "Tag: 7\nCommunicator: ring\nSent in: f0\nReceived in: f1"));
  }
}

/* Three steps of a long burst are in sight. */
static void
test_cut_burst (void)
{
  g_autoptr (Fixture) fixture = write_ring (1000);
  g_auto (Picture) picture = make_picture (fixture->db, (Wish){{997000, (gint64) N_STEPS * 1000}, 900, 320});

  g_assert_nonnull (strstr (picture.strip->summary->str, "Messages: 0 as arrows, "));
}

/* Of 3,000 locations on 30 lines of pixels, one has a short call of f1. */
static void
test_more_rows_than_pixels (void)
{
  g_autoptr (Fixture) fixture = fixture_new (1500, 2, 2, NS_PER_SECOND);

  for (HvLocationId id = 0; id < 3000; id++) {
    HvStream *stream = hv_stream_new (fixture->writer, id);

    hv_stream_move (stream, 0, call (stream, HV_PATH_IDLE, 0));
    hv_stream_move (stream, 5000, call (stream, HV_PATH_IDLE, id == 1777));
    hv_stream_move (stream, 5001, call (stream, HV_PATH_IDLE, 0));
    end_stream (stream, 10000);
  }
  fixture_finish (fixture);

  g_auto (Picture) draft = make_picture (fixture->db, (Wish){{0, 10000}, 600, 30, "f1", .in_haste = TRUE});
  g_auto (Picture) picture = make_picture (fixture->db, (Wish){{0, 10000}, 600, 30, "f1"});
  guint n_colored = 0;
  g_assert_true (draft.strip->is_draft);
  g_assert_false (picture.strip->is_draft);
  for (int y = 0; y < 30; y++)
    for (int x = picture.strip->question.label_width; x < 600 - HV_STRIP_MARGIN; x++)
      if (is_colored (&picture, x, y)) {
        g_assert_cmpint (y, ==, 17);
        g_assert_cmpuint (hv_strip_pick (picture.strip, x, y).location, ==, 1777);
        n_colored++;
      }
  g_assert_cmpuint (n_colored, ==, 1);
}

/* Each lane's locations, with a blank after each lane. */
static void
assert_lanes (HvDb *db, const HvArrangement *arrangement, const char *expected)
{
  g_autoptr (HvLocationSet) all = hv_location_set_new ((HvLocationId[]){0, 1, 2, 3, 4, 5}, 6);
  g_autoptr (HvLanes) lanes = hv_lanes_new (db, all, arrangement);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 i = 0; i < lanes->n; i++)
    for (guint32 k = lanes->lanes[i].first; k < lanes->lanes[i].end; k++)
      g_string_append_printf (text, "%u%s", lanes->locations[k], k + 1 == lanes->lanes[i].end ? " " : "");
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_lanes (void)
{
  g_autoptr (Fixture) fixture = fixture_new (3, 2, 1, NS_PER_SECOND);
  guint8 folded[16] = {0};

  for (HvLocationId id = 0; id < 6; id++) {
    HvStream *stream = hv_stream_new (fixture->writer, id);

    hv_stream_move (stream, 0, call (stream, HV_PATH_IDLE, 0));
    end_stream (stream, 10);
  }
  fixture_finish (fixture);

  HvDb *db = fixture->db;
  g_autofree HvLocationId *order = hv_lanes_dup_default_order (db);
  g_autoptr (HvLocationSet) all = hv_location_set_new_all (db);
  g_autoptr (HvLanes) lanes = hv_lanes_new (db, all, &(HvArrangement){0});
  folded[hv_db_get_locations (db, NULL)[2].parent] = TRUE;
  assert_lanes (db, &(HvArrangement){.folded = folded}, "0 1 23 4 5 ");
  assert_lanes (db, &(HvArrangement){.folded = folded, .pinned = (HvLocationId[]){5, 2}, .n_pinned = 2},
                "5 2 0 1 3 4 ");
  assert_lanes (db, &(HvArrangement){.filter = "0,2-"}, "0 1 4 5 ");
  assert_lanes (db, &(HvArrangement){.filter = "no such name"}, "");
  hv_lanes_move (lanes, db, 4, 6, 1, order);
  assert_lanes (db, &(HvArrangement){.order = order}, "0 4 5 1 2 3 ");
}

static void
assert_ticks (gint64 from, gint64 to, gint64 base, const char *first, const char *last)
{
  HvTicks ticks = hv_ticks_choose ((HvTimeRange){from, to}, 1000);
  HvNumberText labels[] = {hv_ticks_format (&ticks, ticks.first), hv_ticks_format (&ticks, ticks.last)};

  g_assert_cmpint (ticks.base, ==, base);
  g_assert_cmpstr (labels[0].text, ==, first);
  g_assert_cmpstr (labels[1].text, ==, last);
}

static void
test_ticks (void)
{
  assert_ticks (0, 1300000000, 0, "0.0 s", "1.2 s");
  assert_ticks (12345000, 12400000, 0, "12.35 ms", "12.39 ms");
  assert_ticks (3600000000123, 3600000000131, 3600000000120, "+3 ns", "+10 ns");
  assert_ticks (0, 1, 0, "0 ns", "0 ns");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/master/short-calls", test_short_calls);
  g_test_add_func ("/master/depth", test_depth);
  g_test_add_func ("/master/groups-dominate", test_groups_dominate);
  g_test_add_func ("/master/arrows", test_arrows);
  g_test_add_func ("/master/cut-burst", test_cut_burst);
  g_test_add_func ("/master/more-rows-than-pixels", test_more_rows_than_pixels);
  g_test_add_func ("/master/lanes", test_lanes);
  g_test_add_func ("/master/ticks", test_ticks);
  return g_test_run ();
}
