/* Counter curves and shares of time, against a pass over all that was written. */
#include "db/trace/activity.h"
#include "db/trace/counters.h"
#include "tests/trace/fixture.h"

#include <math.h>

#define N_READINGS 150000
#define N_STEPS 100000
#define N_PIXELS 200

typedef struct {
  gint64 time;
  double value;
} Reading;

static gint64
get_edge (HvPixels pixels, guint i)
{
  return pixels.from + (pixels.to - pixels.from) * i / pixels.n;
}

/* Of the line through the readings. */
static double
interpolate (const Reading *readings, double time)
{
  guint low = 0, high = N_READINGS - 1;

  while (high - low > 1) {
    guint middle = (low + high) / 2;

    if ((double) readings[middle].time <= time)
      low = middle;
    else
      high = middle;
  }
  return readings[low].value + (readings[high].value - readings[low].value) *
                                   (time - (double) readings[low].time) /
                                   (double) (readings[high].time - readings[low].time);
}

static void
check_values (const Reading *readings, HvPixels pixels, const HvCurvePoint *points)
{
  guint next = 0;

  for (guint i = 0; i < pixels.n; i++) {
    gint64 from = get_edge (pixels, i), to = get_edge (pixels, i + 1);
    double sum = 0;

    while (readings[next].time < from)
      next++;
    guint first = next;
    for (; readings[next].time < to; next++)
      sum += readings[next].value;
    if (next == first) {
      g_assert_cmpfloat_with_epsilon (points[i].mean, interpolate (readings, (double) (from + to) / 2), 1e-5);
      continue;
    }
    g_assert_cmpfloat (points[i].min, ==, readings[first].value);
    g_assert_cmpfloat (points[i].max, ==, readings[next - 1].value);
    g_assert_cmpfloat_with_epsilon (points[i].mean, sum / (next - first), 1e-5);
  }
}

static void
check_rates (const Reading *readings, HvPixels pixels, const HvCurvePoint *points, double tolerance)
{
  for (guint i = 0; i < pixels.n; i++) {
    double from = (double) get_edge (pixels, i), to = (double) get_edge (pixels, i + 1);
    double rate = (interpolate (readings, to) - interpolate (readings, from)) / (to - from) * 1e9;

    g_assert_cmpfloat_with_epsilon (points[i].mean / rate, 1, tolerance);
  }
}

static void
test_accumulating (void)
{
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 1, NS_PER_SECOND);
  g_autofree Reading *readings = g_new (Reading, N_READINGS);
  HvCounterId counter = hv_writer_add_counter (fixture->writer, &(HvCounter){"cycles", "", "", TRUE});
  HvStream *stream = hv_stream_new (fixture->writer, 0);
  HvCurvePoint points[N_PIXELS];
  Reading now = {1000, 0};

  for (guint i = 0; i < N_READINGS; i++) {
    readings[i] = now;
    hv_stream_counter (stream, now.time, counter, now.value);
    now = (Reading){now.time + random_between (50, 150),
                    now.value + (double) random_between (100, 300) * (i < N_READINGS / 2 ? 1 : 3)};
  }
  end_stream (stream, now.time);
  fixture_finish (fixture);

  for (guint i = 0; i < 60; i++) {
    /* Every other one starts just after the last reading of a chunk. */
    gint64 from = i % 2 ? readings[4096 * (i / 2 + 1) - 1].time + 1 : random_between (1000, now.time / 2);
    HvPixels pixels = {from, from + (N_PIXELS << i % 11), N_PIXELS};

    g_assert_true (
        hv_trace_sample_curve (fixture->db, 0, (HvCurveSpec){counter, TRUE}, &pixels, points, NULL));
    check_values (readings, pixels, points);
    g_assert_true (
        hv_trace_sample_curve (fixture->db, 0, (HvCurveSpec){counter, TRUE, TRUE}, &pixels, points, NULL));
    check_rates (readings, pixels, points, 1e-6);
  }

  /* From summaries, whose groups straddle the pixels. */
  HvPixels all = {readings[0].time, readings[N_READINGS - 1].time, N_PIXELS};
  g_assert_true (
      hv_trace_sample_curve (fixture->db, 0, (HvCurveSpec){counter, TRUE, TRUE}, &all, points, NULL));
  g_assert_cmpfloat_with_epsilon (points[N_PIXELS / 4].mean, 2e9, 0.15e9);
  g_assert_cmpfloat_with_epsilon (points[3 * N_PIXELS / 4].mean, 6e9, 0.45e9);

  double gained = 0;
  for (guint i = 0; i < N_PIXELS; i++)
    gained += points[i].mean * (double) (get_edge (all, i + 1) - get_edge (all, i)) / 1e9;
  g_assert_cmpfloat_with_epsilon (gained / readings[N_READINGS - 1].value, 1, 1e-9);
}

static void
test_level_holds (void)
{
  static const Reading readings[] = {{15, 4}, {42, 9}, {44, NAN}, {47, 1}, {75, 6}};
  static const double expected[] = {NAN, 4, 4, 4, 5, 1, 1, 6, NAN, NAN};
  g_autoptr (Fixture) fixture = fixture_new (2, 1, 1, NS_PER_SECOND);

  hv_writer_add_counter (fixture->writer, &(HvCounter){"never read", "", "", FALSE});
  HvCounterId counter = hv_writer_add_counter (fixture->writer, &(HvCounter){"power", "W", "", FALSE});
  HvStream *stream = hv_stream_new (fixture->writer, 1);
  HvCurvePoint points[10];

  for (gsize i = 0; i < G_N_ELEMENTS (readings); i++)
    hv_stream_counter (stream, readings[i].time, counter, readings[i].value);
  end_stream (stream, 100);
  fixture_finish (fixture);

  g_assert_true (
      hv_trace_sample_curve (fixture->db, 1, (HvCurveSpec){counter}, &(HvPixels){0, 100, 10}, points, NULL));
  for (guint i = 0; i < 10; i++)
    g_assert_true (isnan (expected[i]) ? isnan (points[i].mean) : points[i].mean == expected[i]);
  g_assert_true (points[4].min == 1 && points[4].max == 9);

  g_autoptr (HvLocationSet) measured = hv_trace_find_counter_locations (fixture->db, counter, NULL);
  g_autoptr (GArray) listed = hv_trace_list_counters (fixture->db, NULL);
  gboolean grows;
  g_assert_true (measured->n == 1 && measured->ids[0] == 1);
  g_assert_true (listed->len == 1 && g_array_index (listed, HvCounterInfo, 0).id == counter);
  g_assert_true (hv_trace_check_counter_grows (fixture->db, 1, counter, &grows, NULL) && !grows);
}

/* Steps of 100 ns: 10 idle, and then f1 for 30 in the first half of the run and 80 in the second; the rest
 * f0. */
static Fixture *
write_phases (void)
{
  Fixture *fixture = fixture_new (1, 1, 2, NS_PER_SECOND);
  HvStream *stream = hv_stream_new (fixture->writer, 0);
  HvPath outer = call (stream, HV_PATH_IDLE, 0), inner = call (stream, outer, 1);

  for (guint64 step = 0; step < N_STEPS; step++) {
    hv_stream_enter (stream, step * 100 + 10, outer);
    hv_stream_enter (stream, step * 100 + 10, inner);
    hv_stream_leave (stream, step * 100 + (step < N_STEPS / 2 ? 40 : 90), outer);
    hv_stream_leave (stream, step * 100 + 100, HV_PATH_IDLE);
  }
  end_stream (stream, (guint64) N_STEPS * 100);
  fixture_finish (fixture);
  return fixture;
}

static void
test_activity (void)
{
  static const guint32 kinds[] = {2, 0, 1};
  g_autoptr (Fixture) fixture = write_phases ();

  for (guint estimates = 0; estimates < 2; estimates++) {
    double time[N_PIXELS][3] = {{0}}, total = 0;
    const double width = (N_STEPS - 400) * 100.0 / N_PIXELS;
    HvActivity activity = {
        {20000, (N_STEPS - 200) * 100, N_PIXELS}, kinds, 3, estimates ? 8 : 1000, time[0], 512};

    g_assert_true (hv_activity_add_location (&activity, fixture->db, 0, NULL));
    g_assert_cmpint (activity.is_estimated, ==, estimates);
    for (guint i = 0; i < N_PIXELS; i++) {
      gboolean is_blurred = estimates && abs ((int) i - N_PIXELS / 2) <= 3;

      total += time[i][1];
      g_assert_cmpfloat_with_epsilon (time[i][0] + time[i][1] + time[i][2], width, 1e-3);
      if (!is_blurred)
        g_assert_cmpfloat_with_epsilon (time[i][1] / width, i < N_PIXELS / 2 ? 0.3 : 0.8,
                                        estimates ? 1e-3 : 1e-12);
    }
    g_assert_cmpfloat_with_epsilon (total, 0.55 * width * N_PIXELS, 1e-3);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/curves/accumulating", test_accumulating);
  g_test_add_func ("/curves/level-holds", test_level_holds);
  g_test_add_func ("/curves/activity", test_activity);
  return g_test_run ();
}
