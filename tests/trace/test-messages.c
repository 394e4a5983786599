/* Message matching, against a matcher that holds everything and sorts it. */
#include "tests/trace/fixture.h"

#define N_RANKS 3
#define MAX_RANKS 12
#define N_THREADS 2
#define N_REQUESTS 24

/* A send or a receive. */
typedef struct {
  gint64 location, begin, end; /* `end` is SQL_NULL while the request is open */
  guint order;
  gboolean send, dropped;
  HvEnvelope envelope;
  gint64 partner; /* an index, or -1 */
} End;

/* Among many ranks, nearly all messages are between neighbours. Rank `n_ranks` does not exist. */
static gint32
random_peer (gint32 rank, gint32 n_ranks, gboolean send)
{
  if (random_between (0, 50) == 0)
    return n_ranks;
  if (n_ranks == N_RANKS || (!send && random_between (0, 20) == 0))
    return random_between (0, n_ranks - 1);
  return (rank + n_ranks + random_between (-1, 1)) % n_ranks;
}

static HvEnvelope
random_envelope (gint32 rank, gint32 n_ranks, gboolean send)
{
  /* Tag 3 is never received, and tag 4 never sent. */
  HvEnvelope envelope = {random_peer (rank, n_ranks, send), random_between (0, 1), random_between (0, 3),
                         random_between (0, 1 << 20)};

  envelope.tag += !send && envelope.tag == 3;
  return envelope;
}

static void
finish_request (HvStream *stream, End *end, gint64 time, guint64 request)
{
  if (random_between (0, 15) == 0) {
    hv_stream_cancel_request (stream, request);
    end->dropped = TRUE;
    return;
  }
  end->end = time;
  end->dropped = FALSE;
  if (end->send)
    hv_stream_end_send (stream, time, request);
  else
    hv_stream_end_receive (stream, time, &end->envelope, request);
}

static void
write_location (Fixture *fixture, gint32 n_ranks, HvLocationId location, guint n_events, GArray *ends)
{
  HvStream *stream = hv_stream_new (fixture->writer, location);
  guint open[N_REQUESTS] = {0}; /* indices plus one */
  gint64 time = 0;

  for (guint i = 0; i < n_events; i++) {
    /* The last requests are touched so seldom that they outlive a window. */
    guint slot = random_between (0, 4000) == 0 ? random_between (0, N_REQUESTS - 1)
                                               : random_between (0, N_REQUESTS - 5);
    guint64 request = (guint64) slot << 40;
    End end = {location,     time += random_between (0, 3), SQL_NULL, ends->len, g_test_rand_bit (),
               .partner = -1};

    if (open[slot] != 0 && random_between (0, 9) > 0) {
      finish_request (stream, &g_array_index (ends, End, open[slot] - 1), time, request);
      open[slot] = 0;
      continue;
    }
    end.envelope = random_envelope (location / N_THREADS, n_ranks, end.send);
    if (random_between (0, 2) == 0) {
      end.end = time;
      (end.send ? hv_stream_send : hv_stream_receive) (stream, time, &end.envelope);
    } else {
      open[slot] = ends->len + 1;
      end.dropped = !end.send;
      if (end.send)
        hv_stream_begin_send (stream, time, &end.envelope, request);
      else
        hv_stream_begin_receive (stream, time, request);
    }
    g_array_append_val (ends, end);
  }
  end_stream (stream, time);
}

static int
compare_ends (gconstpointer a, gconstpointer b)
{
  const End *left = a, *right = b;

  /* The threads of a rank were written in order. */
  return left->begin != right->begin ? (left->begin < right->begin ? -1 : 1)
                                     : (int) left->order - (int) right->order;
}

static void
match_naively (GArray *ends)
{
  GQueue receives[MAX_RANKS + 1][MAX_RANKS + 1][2][5] = {0};

  g_array_sort (ends, compare_ends);
  for (guint i = 0; i < ends->len; i++) {
    const End *end = &g_array_index (ends, End, i);

    if (!end->send && !end->dropped)
      g_queue_push_tail (&receives[end->envelope.peer][end->location / N_THREADS][end->envelope.communicator]
                                  [end->envelope.tag],
                         GUINT_TO_POINTER (i));
  }
  for (guint i = 0; i < ends->len; i++) {
    End *end = &g_array_index (ends, End, i);
    GQueue *queue = &receives[end->location / N_THREADS][end->envelope.peer][end->envelope.communicator]
                             [end->envelope.tag];

    if (end->send && !end->dropped && queue->length > 0) {
      end->partner = GPOINTER_TO_UINT (g_queue_pop_head (queue));
      g_array_index (ends, End, end->partner).partner = i;
    }
  }
  for (gsize i = 0; i < sizeof receives / sizeof (GQueue); i++)
    g_queue_clear ((GQueue *) receives + i);
}

static gint64
get_receiver (const GArray *ends, gint32 n_ranks, const End *send)
{
  if (send->partner >= 0)
    return g_array_index (ends, End, send->partner).location;
  return send->envelope.peer < n_ranks ? send->envelope.peer * N_THREADS : SQL_NULL;
}

static void
check_tables (Fixture *fixture, gint32 n_ranks, const GArray *ends)
{
  g_autoptr (GArray) matched = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GArray) sends = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autofree char *receives = NULL;
  gint64 n_receives = 0, receive_sum = 0;

  for (gint64 location = 0; location < (gint64) n_ranks * N_THREADS; location++)
    for (guint i = 0; i < ends->len; i++) {
      const End *end = &g_array_index (ends, End, i);
      const End *receive = &g_array_index (ends, End, MAX (end->partner, 0));
      gint64 row[] = {
          location,          get_receiver (ends, n_ranks, end), end->begin, (gint64) end->envelope.bytes,
          end->envelope.tag, end->envelope.communicator,        end->end,   receive->begin,
          receive->end};

      if (end->location != location || end->dropped)
        continue;
      if (end->send) {
        g_array_append_vals (end->partner >= 0 ? matched : sends, row, end->partner >= 0 ? 9 : 6);
      } else if (end->partner < 0) {
        n_receives++;
        receive_sum += (end->end + (gint64) end->envelope.bytes) * (location + 1) * (end->envelope.peer + 1);
      }
    }
  assert_numbers (
      fixture,
      "SELECT sender, receiver, send_ns, bytes, tag, communicator, send_complete_ns, recv_post_ns, recv_ns"
      " FROM messages",
      matched);
  assert_numbers (fixture,
                  "SELECT sender, receiver, send_ns, bytes, tag, communicator FROM unmatched_messages WHERE "
                  "side = 'send'",
                  sends);
  receives = g_strdup_printf ("%" G_GINT64_FORMAT "|%" G_GINT64_FORMAT "\n", n_receives, receive_sum);
  assert_query (
      fixture,
      "SELECT count(*), sum((recv_ns + bytes) * (receiver + 1) * (peer_rank + 1)) FROM unmatched_messages"
      " WHERE side = 'receive'",
      receives);
}

static void
check_traffic (Fixture *fixture, HvLocationId sender, gint64 from, gint64 to)
{
  g_autoptr (GArray) traffic = hv_trace_sum_traffic (fixture->db, sender, from, to, NULL);
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autofree char *sql = g_strdup_printf (
      "SELECT ifnull(receiver, %u), count(*), sum(bytes), min(bytes), max(bytes), count(t), ifnull(sum(t), "
      "0),"
      " ifnull(min(t), 0), ifnull(max(t), 0) FROM"
      " (SELECT sender, receiver, send_ns, bytes, recv_ns - send_ns AS t FROM messages UNION ALL"
      "  SELECT sender, receiver, send_ns, bytes, NULL FROM unmatched_messages)"
      " WHERE sender = %u AND send_ns >= %" G_GINT64_FORMAT " AND send_ns < %" G_GINT64_FORMAT
      " GROUP BY 1 ORDER BY 1",
      HV_NONE, sender, from, to);

  for (guint i = 0; i < traffic->len; i++) {
    const HvTraffic *item = &g_array_index (traffic, HvTraffic, i);
    gint64 row[] = {item->receiver,  item->count, item->bytes,    item->min_bytes, item->max_bytes,
                    item->n_matched, item->time,  item->min_time, item->max_time};

    g_array_append_vals (numbers, row, G_N_ELEMENTS (row));
  }
  assert_numbers (fixture, sql, numbers);
}

static void
run_random (guint n_events, guint n_tries)
{
  static const char *const columns[] = {"sender", "receiver", "send_ns", "recv_ns", "recv_post_ns", NULL};
  static const char *const unmatched_columns[] = {"sender", "receiver", "send_ns", "recv_ns", NULL};
  g_autoptr (Fixture) fixture = fixture_new (N_RANKS, N_THREADS, 0, NS_PER_SECOND);
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (End));

  for (HvLocationId location = 0; location < N_RANKS * N_THREADS; location++)
    write_location (fixture, N_RANKS, location, location == 0 ? n_events : n_events / 8, ends);
  fixture_finish (fixture);
  match_naively (ends);
  check_tables (fixture, N_RANKS, ends);
  assert_pushdown (fixture, "messages", columns, n_tries);
  assert_pushdown (fixture, "unmatched_messages", unmatched_columns, n_tries);
  check_traffic (fixture, 0, 0, G_MAXINT64);
  for (guint i = 0; i < n_tries; i++)
    check_traffic (fixture, i % 2, random_between (0, n_events / 8),
                   random_between (0, 2 * (gint64) n_events));
}

static void
test_short (void)
{
  for (guint i = 0; i < 10; i++)
    run_random (800, 10);
}

static void
test_long (void)
{
  run_random (250000, 8);
}

/* Such senders are matched while later ranks are still to be written. A thread may come a little early or
 * late, as when several are read at once. */
static void
test_neighbours (void)
{
  for (guint round = 0; round < 20; round++) {
    g_autoptr (Fixture) fixture = fixture_new (MAX_RANKS, N_THREADS, 0, NS_PER_SECOND);
    g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (End));
    guint n_written[MAX_RANKS] = {0};

    for (guint first = 0; first < MAX_RANKS;) {
      guint rank = first + (guint) random_between (0, round % 4);

      if (rank < MAX_RANKS && n_written[rank] < N_THREADS)
        write_location (fixture, MAX_RANKS, rank * N_THREADS + n_written[rank]++, round == 0 ? 15000 : 200,
                        ends);
      first += n_written[first] == N_THREADS;
    }
    fixture_finish (fixture);
    match_naively (ends);
    check_tables (fixture, MAX_RANKS, ends);
  }
}

static void
test_posting_order (void)
{
  g_autoptr (Fixture) fixture = fixture_new (2, 1, 0, NS_PER_SECOND);
  HvStream *sender = hv_stream_new (fixture->writer, 0), *receiver = hv_stream_new (fixture->writer, 1);

  for (guint i = 1; i <= 4; i++)
    hv_stream_send (sender, 10 * (guint64) i, &(HvEnvelope){.peer = 1, .bytes = 100 * (guint64) i});
  hv_stream_begin_receive (receiver, 1, 7);
  hv_stream_begin_receive (receiver, 2, 8);
  hv_stream_begin_receive (receiver, 3, 9);
  hv_stream_end_receive (receiver, 21, &(HvEnvelope){.bytes = 200}, 8);
  hv_stream_end_receive (receiver, 22, &(HvEnvelope){.bytes = 100}, 7);
  hv_stream_end_receive (receiver, 25, &(HvEnvelope){.bytes = 300}, 1000);
  hv_stream_receive (receiver, 26, &(HvEnvelope){.tag = 5});
  end_stream (sender, 50);
  end_stream (receiver, 50);
  fixture_finish (fixture);

  assert_query (fixture, "SELECT bytes, send_ns, recv_post_ns, recv_ns FROM messages",
                "100|10|1|22\n200|20|2|21\n300|30|25|25\n");
  assert_query (fixture, "SELECT * FROM unmatched_messages",
                "0|1|40|NULL|400|0|0|send|1\n0|1|NULL|26|0|5|0|receive|0\n");
  assert_query (fixture, "SELECT name, count FROM notes ORDER BY name",
                "incomplete_receive|1\nreceived_before_sent|1\nunmatched_receive|1\nunmatched_send|"
                "1\nunposted_receive|1\n");
}

/* More requests that never end, each with an id of its own, than a stream keeps open. */
static void
test_endless_requests (void)
{
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 0, NS_PER_SECOND);
  HvStream *stream = hv_stream_new (fixture->writer, 0);

  for (guint64 i = 0; i < 200000; i++) {
    hv_stream_begin_send (stream, i, &(HvEnvelope){.tag = 1, .bytes = i}, 2 * i);
    hv_stream_begin_receive (stream, i, 2 * i + 1);
    hv_stream_send (stream, i, &(HvEnvelope){.tag = 2});
    hv_stream_receive (stream, i, &(HvEnvelope){.tag = 2});
  }
  end_stream (stream, 200000);
  fixture_finish (fixture);

  assert_query (fixture, "SELECT count(*), sum(recv_ns = send_ns) FROM messages", "200000|200000\n");
  assert_query (fixture, "SELECT count(*), sum(bytes = send_ns) FROM unmatched_messages", "200000|200000\n");
  assert_query (fixture, "SELECT name, count FROM notes ORDER BY name",
                "incomplete_receive|200000\nunmatched_send|200000\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/messages/short", test_short);
  g_test_add_func ("/messages/long", test_long);
  g_test_add_func ("/messages/neighbours", test_neighbours);
  g_test_add_func ("/messages/posting-order", test_posting_order);
  g_test_add_func ("/messages/endless-requests", test_endless_requests);
  return g_test_run ();
}
