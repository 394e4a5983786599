#include "tests/statistics/random-run.h"

#define MAX_DEPTH 3

static Run *
run_new (void)
{
  Run *self = g_new0 (Run, 1);

  self->fixture = fixture_new (N_RANKS, N_THREADS, N_FUNCTIONS, NS_PER_SECOND);
  self->messages = g_array_new (FALSE, FALSE, sizeof (HvMessageEntry));
  for (guint i = 0; i < N_LOCATIONS; i++)
    self->changes[i] = g_array_new (FALSE, FALSE, sizeof (Change));
  return self;
}

void
run_free (Run *self)
{
  for (guint i = 0; i < N_LOCATIONS; i++)
    g_array_unref (self->changes[i]);
  g_array_unref (self->messages);
  fixture_free (self->fixture);
  g_free (self);
}

static void
write_calls (Run *self, HvLocationId location, guint n)
{
  HvStream *stream = hv_stream_new (self->fixture->writer, location);
  HvPath stack[MAX_DEPTH + 1] = {HV_PATH_IDLE};
  gint64 time = random_between (0, 1000);

  for (guint i = 0, depth = 0; i < n || depth > 0; i++) {
    Change change = {.enters = i < n && (depth == 0 || (depth < MAX_DEPTH && g_test_rand_bit ()))};

    change.time = time += g_test_rand_int_range (0, 3) * g_test_rand_int_range (0, 1 + 600000 / (int) n);
    if (change.enters) {
      stack[depth + 1] = call (stream, stack[depth], g_test_rand_int_range (0, N_FUNCTIONS));
      hv_stream_enter (stream, time, stack[++depth]);
    } else {
      hv_stream_leave (stream, time, stack[--depth]);
    }
    change.now = hv_stream_get_context (stream, stack[depth]);
    change.cycles = g_test_rand_int_range (0, 100);
    hv_stream_book_cost (stream, time, stack[depth], CYCLES, change.cycles);
    hv_stream_add_cost (stream, stack[depth], UNTIMED, 1);
    g_array_append_val (self->changes[location], change);
  }
  self->end = MAX (self->end, time);
  end_stream (stream, time);
}

/* Only where the part has a cost matters to a range, so any values will do. */
static void
write_part (HvWriter *writer)
{
  const HvTree *tree = hv_writer_seal_contexts (writer);
  g_autoptr (HvRowWriter) rows = hv_row_writer_new (writer, TIME_IN_F1);

  for (HvContextId c = 0; c < tree->n; c++)
    if (tree->function[c] == 2)
      hv_row_writer_add (rows, c, 1, &(HvLocationId){0}, &(double){1});
  hv_writer_trace_metric_part (writer, TIME_IN_F1, TIME);
}

Run *
run_new_with_calls (void)
{
  static const guint lengths[N_LOCATIONS] = {300000, 70000, 8 * 4096, 9000, 4096, 300, 20, 1};
  static const char *const names[] = {"cycles", "time_in_f1", "untimed"};
  Run *self = run_new ();
  HvWriter *writer = self->fixture->writer;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    hv_writer_add_metric (writer, &(HvMetric){.name = names[i], .parent = HV_NONE});
  for (HvLocationId location = 0; location < N_LOCATIONS; location++)
    write_calls (self, location, lengths[location]);
  write_part (writer);
  for (HvLocationId location = 0; location < N_LOCATIONS; location++)
    for (guint i = 0; i < self->changes[location]->len; i++) {
      Change *change = &g_array_index (self->changes[location], Change, i);

      change->now = hv_writer_get_final_context (writer, change->now);
    }
  fixture_finish (self->fixture);
  self->db = self->fixture->db;
  return self;
}

/* First threads send, and second threads receive. Tag 0 is never received, and rank 1 uses each tag once. */
static void
plan_messages (Run *self, gint32 rank, guint n)
{
  gint64 time = 1000, last[N_RANKS + 1] = {0};

  for (guint i = 0; i < n; i++) {
    gint32 peer = g_test_rand_int_range (0, i % 5000 < 300 ? N_RANKS + 1 : 2);
    HvMessageEntry entry = {
        .sender = rank * N_THREADS,
        .receiver = peer * N_THREADS + 1,
        .sender_rank = rank,
        .receiver_rank = peer,
        .sent = time += g_test_rand_int_range (0, 2 + 1000000 / (int) n),
        .bytes = g_test_rand_int_range (0, 1 << g_test_rand_int_range (0, 20)),
        .tag = rank == 1 ? i : (guint32) g_test_rand_int_range (i % 9000 < 100 ? 0 : 1, 4),
        .communicator = g_test_rand_int_range (0, 2),
    };
    gint64 delay = g_test_rand_int_range (-20, i % 1000 == 0 ? 9000 : 500);

    entry.received = last[peer] = MAX (last[peer], time + delay);
    if (entry.tag == 0 || peer == N_RANKS) {
      entry.fate = HV_MESSAGE_NOT_RECEIVED;
      entry.received = -1;
      entry.receiver = peer < N_RANKS ? (HvLocationId) peer * N_THREADS : HV_NONE;
    }
    self->end = MAX (self->end, MAX (time, entry.received));
    g_array_append_val (self->messages, entry);
  }
}

static gint
compare_receives (gconstpointer first, gconstpointer second)
{
  const HvMessageEntry *a = first, *b = second;

  return (a->received > b->received) - (a->received < b->received);
}

static void
write_messages (Run *self, HvLocationId location, const GArray *messages)
{
  HvStream *stream = hv_stream_new (self->fixture->writer, location);
  gboolean sends = location % N_THREADS == 0;

  hv_stream_enter (stream, 0, call (stream, HV_PATH_IDLE, 0));
  for (guint i = 0; i < messages->len; i++) {
    const HvMessageEntry *m = &g_array_index (messages, HvMessageEntry, i);
    HvEnvelope envelope = {sends ? m->receiver_rank : m->sender_rank, m->communicator, m->tag, m->bytes};

    if (sends && m->sender == location && m->sent >= 0)
      hv_stream_send (stream, m->sent, &envelope);
    if (!sends && m->receiver == location && m->received >= 0)
      hv_stream_receive (stream, m->received, &envelope);
  }
  end_stream (stream, self->end);
}

Run *
run_new_with_messages (void)
{
  static const guint lengths[N_RANKS] = {40000, 9000, 512, 30};
  static const gint32 ranks[N_RANKS] = {0, 1, 2, 3};
  Run *self = run_new ();

  hv_writer_add_communicator (self->fixture->writer, "world", ranks, N_RANKS, 0);
  hv_writer_add_communicator (self->fixture->writer, "", ranks, N_RANKS, 0);
  for (gint32 rank = 0; rank < N_RANKS; rank++)
    plan_messages (self, rank, lengths[rank]);
  for (gint64 i = 0; i < 5000; i++) {
    HvMessageEntry orphan = {HV_MESSAGE_NOT_SENT, 3 * N_THREADS, 1, 3, 0, -1, self->end * i / 5000, 8, 77, 0};

    g_array_append_val (self->messages, orphan);
  }

  g_autoptr (GArray) received = g_array_copy (self->messages);
  g_array_sort (received, compare_receives);
  for (HvLocationId location = 0; location < N_LOCATIONS; location++)
    write_messages (self, location, location % N_THREADS == 0 ? self->messages : received);
  fixture_finish (self->fixture);
  self->db = self->fixture->db;
  return self;
}

HvTimeRange
random_range (const Run *self)
{
  gint64 zoom = g_test_rand_bit () ? random_between (0, 20) : 0;
  gint64 length = 1 + random_between (0, self->end >> zoom);
  gint64 from = random_between (0, self->end + 2 - length);

  return random_between (0, 15) == 0 ? (HvTimeRange){0, self->end + 1} : (HvTimeRange){from, from + length};
}

HvLocationSet *
random_locations (void)
{
  HvLocationId ids[N_LOCATIONS];

  for (guint i = 0; i < N_LOCATIONS; i++)
    ids[i] = g_test_rand_int_range (0, N_LOCATIONS);
  return g_test_rand_bit () ? hv_location_set_new (ids, g_test_rand_int_range (1, N_LOCATIONS + 1)) : NULL;
}

gboolean
is_within (HvTimeRange range, gint64 time)
{
  return time >= range.from && time < range.to;
}

gboolean
is_among (const HvLocationSet *locations, HvLocationId id)
{
  return locations == NULL || hv_location_set_contains (locations, id);
}
