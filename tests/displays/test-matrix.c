/* The matrix and the listings of messages: what a point hits, and the figures that they give there. */
#include "tests/trace/fixture.h"
#include "views/matrix/matrix-chart.h"

#define VIEWPORT ((HvViewport){700, 600})

/* Each rank r sends the next one 100 bytes at 1 µs, which take r + 1 µs, and 3000 bytes at 2 ms with tag 7,
 * which take 10 µs. The last rank's second message is never received. */
static Fixture *
write_ring (guint n)
{
  Fixture *fixture = fixture_new (n, 1, 1, NS_PER_SECOND);
  HvCommunicatorId world = hv_writer_add_communicator (fixture->writer, "world", NULL, 0, 0);

  for (guint rank = 0; rank < n; rank++) {
    HvStream *stream = hv_stream_new (fixture->writer, rank);
    gint32 next = (gint32) ((rank + 1) % n), previous = (gint32) ((rank + n - 1) % n);

    hv_stream_enter (stream, 0, call (stream, HV_PATH_IDLE, 0));
    hv_stream_send (stream, 1000, &(HvEnvelope){next, world, 0, 100});
    hv_stream_receive (stream, 2000 + 1000 * previous, &(HvEnvelope){previous, world, 0, 100});
    hv_stream_send (stream, 2000000, &(HvEnvelope){next, world, 7, 3000});
    if (rank > 0)
      hv_stream_receive (stream, 2010000, &(HvEnvelope){previous, world, 7, 3000});
    end_stream (stream, 3000000);
  }
  fixture_finish (fixture);
  return fixture;
}

/* At a point given as shares of the body. */
static guint
pick (const HvChart *chart, double across, double down)
{
  return hv_chart_pick (chart, chart->body.x + across * chart->body.width,
                        chart->body.y + down * chart->body.height);
}

static void
assert_says (const HvChart *chart, guint item, const char *expected)
{
  g_autofree char *text = hv_chart_describe (chart, item);

  g_assert_cmpstr (text, ==, expected);
}

static void
test_cells (void)
{
  g_autoptr (Fixture) fixture = write_ring (4);
  g_autoptr (HvProfile) profile = hv_profile_new (fixture->db, NULL, NULL);
  g_autoptr (HvChart) chart = hv_matrix_chart_new (profile, &(HvMatrixOptions){0}, VIEWPORT, NULL, NULL);

  g_assert_cmpstr (chart->summary->str, ==, "Messages by pair of ranks; 8 messages, 12.4 kB");
  assert_says (chart, pick (chart, 0.6, 0.3),
               "From rank 1 to rank 2\n2 messages, 3.10 kB\nSize: 1.55 kB on average, 100 B to 3.00 kB\n"
               "Time: 6.00 µs on average, 2.00 µs to 10.0 µs\nTotal time: 12.0 µs\nBandwidth: 258 MB/s");
  assert_says (chart, pick (chart, 0.1, 0.9),
               "From rank 3 to rank 0\n2 messages, 3.10 kB\nSize: 1.55 kB on average, 100 B to 3.00 kB\n"
               "Time: 4.00 µs\nBandwidth: 25.0 MB/s\nNever received: 1");
  assert_says (chart, pick (chart, 0.3, 0.6), "From rank 2 to rank 1\nNo messages");
  g_assert_cmpuint (pick (chart, 1.01, 0.5), ==, HV_NONE);

  g_autoptr (HvChart) recolored = hv_matrix_chart_new (
      profile, &(HvMatrixOptions){.figure = HV_FLOW_BYTES, .earlier = chart}, VIEWPORT, NULL, NULL);
  g_assert_true (hv_matrix_chart_get_matrix (recolored) == hv_matrix_chart_get_matrix (chart));

  g_autoptr (HvLocationSet) some = hv_location_set_parse (fixture->db, "1-2", NULL, NULL);
  g_autoptr (HvProfile) part = hv_profile_new (fixture->db, &(HvScope){some, .range = {0, 1000000}}, NULL);
  g_autoptr (HvChart) small =
      hv_matrix_chart_new (part, &(HvMatrixOptions){.earlier = chart}, VIEWPORT, NULL, NULL);
  g_assert_cmpuint (small->items->len, ==, 8);
  g_assert_true (g_str_has_suffix (small->summary->str, "ranks 1-2"));
  assert_says (small, 2,
               "From rank 1 to rank 2\n1 message, 100 B\nSize: 100 B\nTime: 2.00 µs\nBandwidth: 50.0 MB/s");
}

static void
test_aggregating_and_zooming (void)
{
  g_autoptr (Fixture) fixture = write_ring (1001);
  g_autoptr (HvProfile) profile = hv_profile_new (fixture->db, NULL, NULL);
  g_autoptr (HvChart) chart = hv_matrix_chart_new (profile, &(HvMatrixOptions){0}, VIEWPORT, NULL, NULL);
  const HvMatrix *matrix = hv_matrix_chart_get_matrix (chart);
  guint32 step = matrix->senders.step;

  g_assert_cmpuint (step, ==, 16);
  g_assert_cmpint (matrix->total.count, ==, 2002);

  /* A drag from the last corner back over one more cell each way. */
  guint corner = pick (chart, 0.999, 0.999);
  HvMatrixBlock block = hv_matrix_chart_get_block (chart, corner, corner - matrix->receivers.n_cells - 1);
  g_autofree char *words = hv_matrix_chart_describe_block (chart, block);
  g_assert_cmpstr (words, ==, "from ranks 976–1000 to ranks 976–1000");

  g_autoptr (HvChart) zoomed = hv_matrix_chart_new (
      profile, &(HvMatrixOptions){.zoom = block, .earlier = chart}, VIEWPORT, NULL, NULL);
  g_autofree char *cell = hv_chart_describe (zoomed, pick (zoomed, 1.5 / 25, 0.5 / 25));
  g_assert_true (g_str_has_prefix (cell, "From rank 976 to rank 977\n2 messages"));
  g_assert_cmpint (hv_matrix_chart_get_matrix (zoomed)->total.count, ==, 48);
  g_assert_true (g_str_has_suffix (zoomed->summary->str, "; 2 more to others"));
}

static HvChart *
list (const HvListingKind *kind, HvListingQuestion question)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (HvListing) listing = hv_listing_new (kind, &question, NULL, &error);

  g_assert_no_error (error);
  return hv_listing_chart_new (listing, HV_NO_MARKS, VIEWPORT);
}

static void
test_listings (void)
{
  g_autoptr (Fixture) fixture = write_ring (20);
  g_autoptr (HvProfile) profile = hv_profile_new (fixture->db, NULL, NULL);
  g_autoptr (HvChart) tags =
      list (&hv_message_summary_listing, (HvListingQuestion){profile, .choices = {HV_BY_TAG}});
  g_autoptr (HvChart) slowest = list (&hv_message_listing, (HvListingQuestion){profile});
  g_autoptr (HvChart) open = list (&hv_open_message_listing, (HvListingQuestion){profile, .cursor = 2500000});
  g_autoptr (HvLocationSet) sender = hv_location_set_new (&(HvLocationId){3}, 1);
  g_autoptr (HvChart) pair = list (
      &hv_message_listing, (HvListingQuestion){profile, .choices = {HV_EARLIEST_FIRST}, .senders = sender});

  assert_says (tags, 1,
               "Tag 7\n20 messages, 60.0 kB\nSize: 3.00 kB\nTime: 10.0 µs\nTotal time: 190 µs\n"
               "Bandwidth: 300 MB/s\nNever received: 1");
  assert_says (
      slowest, pick (slowest, 0.5, 0),
      "Message 19 → 0\nSize: 100 B\nSent: 1 µs\nReceived: 21 µs\nTime: 20.0 µs\nRate: 5.00 MB/s\nTag: 0\n"
      "Communicator: world");
  g_assert_cmpuint (open->items->len, ==, 1);
  assert_says (
      open, 0,
      "Message 19 → 0\nSize: 3.00 kB\nSent: 2 ms\nReceived: not in the trace\nTag: 7\nCommunicator: world");
  g_assert_cmpuint (pair->items->len, ==, 2);
  g_assert_cmpint (hv_listing_get_subject (hv_listing_chart_get_listing (pair), 1).message->received, ==,
                   2010000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/matrix/cells", test_cells);
  g_test_add_func ("/matrix/aggregating-and-zooming", test_aggregating_and_zooming);
  g_test_add_func ("/matrix/listings", test_listings);
  return g_test_run ();
}
