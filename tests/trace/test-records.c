#include "tests/trace/fixture.h"

#include "db/trace/reader-private.h"

#include <math.h>

static void
test_each_kind (void)
{
  g_autoptr (Fixture) fixture = fixture_new (2, 1, 1, 1000000);
  HvWriter *writer = fixture->writer;
  HvStringId a = hv_writer_intern (writer, "a"), b = hv_writer_intern (writer, "b");
  HvCommunicatorId odd = hv_writer_add_communicator (writer, "odd", (gint32[]){1, 3, 5, 0}, 4, 3);
  HvStream *stream = hv_stream_new (writer, 1);

  hv_stream_marker (stream, 1, a, 0, -4);
  hv_stream_enter (stream, 2, call (stream, HV_PATH_IDLE, 0));
  hv_stream_attribute (stream, 3, a, HV_ATTRIBUTE_SIGNED, (guint64) -1);
  hv_stream_attribute (stream, 3, a, HV_ATTRIBUTE_UNSIGNED, G_MAXUINT64);
  hv_stream_attribute (stream, 3, a, HV_ATTRIBUTE_REAL, (guint64) hv_real_to_bits (0.5));
  hv_stream_attribute (stream, 3, a, HV_ATTRIBUTE_STRING, b);
  hv_stream_collective (stream, 5, &(HvCollectiveRecord){4, a, odd, -1, 10, 20});
  hv_stream_collective (stream, 6, &(HvCollectiveRecord){5, b, odd, 0, 0, 8});
  hv_stream_io (stream, 8, &(HvIoRecord){3, a, b, 512});
  hv_stream_transfer (stream, 9, &(HvTransferRecord){7, a, b, 0, 64});
  hv_stream_transfer (stream, 9, &(HvTransferRecord){9, b, 0, HV_NONE, 1});
  end_stream (stream, 10);
  fixture_finish (fixture);

  assert_query (fixture, "SELECT * FROM markers", "1|NULL|1000|a|NULL|-4\n");
  assert_query (
      fixture,
      "SELECT value FROM attributes JOIN slices USING (location_id, depth, start_ns) WHERE time_ns = 3000",
      "-1\n18446744073709551615\n0.5\nb\n");
  assert_query (fixture, "SELECT * FROM collectives",
                "1|1|a|4000|5000|0|NULL|10|20\n1|1|b|5000|6000|0|0|0|8\n");
  assert_query (fixture, "SELECT * FROM io", "1|1|a|3000|8000|b|512\n");
  assert_query (fixture, "SELECT * FROM transfers", "1|1|a|7000|9000|b|0|64\n1|1|b|9000|9000|NULL|NULL|1\n");
  assert_query (fixture, "SELECT * FROM communicators", "0|odd|4|3\n");
  assert_query (fixture, "SELECT position, rank FROM communicator_members WHERE communicator = 0 ORDER BY 1",
                "0|1\n1|3\n2|5\n3|0\n");
  assert_query (fixture, "SELECT start_ns, end_ns, slices, collectives FROM trace", "1000|10000|1|2\n");
}

/* Records end in order, but begin in any. */
static void
test_pushdown (void)
{
  static const char *const columns[] = {"location_id", "context_id", "start_ns", "end_ns", NULL};
  g_autoptr (Fixture) fixture = fixture_new (2, 1, 4, NS_PER_SECOND);

  for (HvLocationId location = 0; location < 2; location++) {
    HvStream *stream = hv_stream_new (fixture->writer, location);
    gint64 time = 0;

    for (guint i = 0; i < 15000; i++) {
      gint64 begin = random_between (0, 5000) == 0 ? random_between (0, time) : time;

      time += random_between (0, 3);
      hv_stream_move (stream, time, call (stream, HV_PATH_IDLE, random_between (0, 3)));
      hv_stream_io (stream, time, &(HvIoRecord){.begin = begin});
    }
    end_stream (stream, time);
  }
  fixture_finish (fixture);
  assert_pushdown (fixture, "io", columns, 50);
}

#define N_READINGS 300000
#define STEP 7

static double
get_reading (guint i)
{
  return i % 1001 == 0 ? NAN : (double) (i * 2654435761U >> 20) - (i > N_READINGS / 2 ? 0.25 : 100);
}

static void
test_counters (void)
{
  static const char *const columns[] = {"location_id", "time_ns", NULL};
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 0, NS_PER_SECOND);
  HvCounterId cycles = hv_writer_add_counter (fixture->writer, &(HvCounter){"cycles", .accumulates = TRUE});
  HvCounterId power = hv_writer_add_counter (fixture->writer, &(HvCounter){"power", "W", "of a socket"});
  HvStream *stream = hv_stream_new (fixture->writer, 0);

  for (guint i = 0; i < N_READINGS; i++) {
    if (i % 100000 == 0)
      hv_stream_counter (stream, (guint64) i * STEP, cycles, i * 3.0);
    hv_stream_counter (stream, (guint64) i * STEP, power, get_reading (i));
  }
  end_stream (stream, 0);
  fixture_finish (fixture);

  assert_query (fixture, "SELECT * FROM counter_definitions", "0|cycles|||1\n1|power|W|of a socket|0\n");
  assert_query (fixture, "SELECT time_ns, value FROM counters WHERE metric = 'cycles'",
                "0|0\n700000|300000\n1400000|600000\n");
  assert_query (fixture, "SELECT metric, value FROM counters WHERE time_ns <= 7",
                "cycles|0\npower|NULL\npower|2431\n");
  assert_pushdown (fixture, "counters", columns, 3);
}

/* Equal times, also across chunks: the tie says which call a record lies in. */
static void
test_ties (void)
{
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 1, 3 * (guint64) NS_PER_SECOND);
  HvStream *stream = hv_stream_new (fixture->writer, 0);
  g_autoptr (GArray) expected = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (HvDirectory) directory = NULL;
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (gint64));
  gint64 ticks = 0, n_ties = 0;
  HvTrace *trace;

  for (guint i = 0; i < 30000; i++) {
    gint64 before = ticks;

    ticks += i < 10000 ? 0 : random_between (0, 2);
    if ((ticks + 1) / 3 != (before + 1) / 3)
      n_ties = 0;
    if (random_between (0, 9) > 0) {
      hv_stream_move (stream, ticks, HV_PATH_IDLE);
      n_ties++;
    } else {
      hv_stream_collective (stream, ticks, &(HvCollectiveRecord){0});
      g_array_append_val (expected, n_ties);
    }
  }
  end_stream (stream, ticks);
  fixture_finish (fixture);

  trace = hv_trace_get (fixture->db, NULL);
  directory =
      hv_trace_load_directory (trace, hv_trace_find_track (trace, 0, HV_TRACK_COLLECTIVES, 0, 0), NULL);
  for (guint32 index = 0; index < directory->n; index++) {
    g_autoptr (HvChunk) chunk = hv_trace_load_chunk (trace, directory, index, NULL);

    for (gsize i = 0; i < chunk->rows.n; i++)
      g_array_append_val (found, ((HvCollectiveRow *) hv_rows_get (&chunk->rows, i))->tie);
  }
  g_assert_cmpmem (found->data, found->len * sizeof (gint64), expected->data,
                   expected->len * sizeof (gint64));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/records/each-kind", test_each_kind);
  g_test_add_func ("/records/pushdown", test_pushdown);
  g_test_add_func ("/records/counters", test_counters);
  g_test_add_func ("/records/ties", test_ties);
  return g_test_run ();
}
