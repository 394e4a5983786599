/* Matrices, summaries and lists of messages in random ranges, against a pass over all messages. */
#include "db/statistics/matrix.h"
#include "tests/statistics/random-run.h"

#define N_TRIES 50

#define FOR_EACH_MESSAGE(m, list)                                                                            \
  for (const HvMessageEntry *m = &g_array_index (list, HvMessageEntry, 0);                                   \
       (m) < &g_array_index (list, HvMessageEntry, (list)->len); (m)++)

static void
count (HvFlow *flow, const HvMessageEntry *m)
{
  gint64 time = m->received - m->sent;

  flow->min_bytes = flow->count++ > 0 ? MIN (flow->min_bytes, m->bytes) : m->bytes;
  flow->max_bytes = MAX (flow->max_bytes, m->bytes);
  flow->bytes += m->bytes;
  if (m->fate != HV_MESSAGE_DELIVERED)
    return;
  flow->min_time = flow->n_matched > 0 ? MIN (flow->min_time, time) : time;
  flow->max_time = flow->n_matched > 0 ? MAX (flow->max_time, time) : time;
  flow->n_matched++;
  flow->matched_bytes += m->bytes;
  flow->time += time;
}

static void
assert_flow (const HvFlow *flow, const HvFlow *expected)
{
  g_assert_cmpmem (flow, sizeof *flow, expected, sizeof *expected);
}

static guint32
find_cell (const HvMatrixSide *side, HvPartyLevel level, HvLocationId location)
{
  guint32 party = level == HV_BY_THREAD ? location : level == HV_BY_RANK ? location / N_THREADS : 0;

  return location != HV_NONE && party >= side->first && party < side->end ? (party - side->first) / side->step
                                                                          : N_LOCATIONS;
}

static HvMatrixSide
random_side (HvParties *parties)
{
  guint32 max_cells = g_test_rand_int_range (1, N_LOCATIONS + 1);
  HvMatrixSide side =
      hv_matrix_side (parties, g_test_rand_int_range (0, 4) / 3, g_test_rand_int_range (1, 12), max_cells);

  g_assert_cmpuint (side.n_cells, <=, max_cells);
  return side;
}

static void
check_matrix (const Run *run, HvPartyLevel level, HvTimeRange range)
{
  g_autoptr (HvParties) parties = hv_parties_new (run->db, NULL, level);
  HvMatrixSide rows = random_side (parties), columns = random_side (parties);
  g_autoptr (HvMatrix) matrix = hv_matrix_new (run->db, range, &rows, &columns, NULL, NULL);
  HvFlow cells[N_LOCATIONS][N_LOCATIONS] = {0}, total = {0}, elsewhere = {0};

  FOR_EACH_MESSAGE (m, run->messages)
  {
    guint32 row = find_cell (&rows, level, m->sender), column = find_cell (&columns, level, m->receiver);

    if (!is_within (range, m->sent) || row == N_LOCATIONS)
      continue;
    count (column < N_LOCATIONS ? &total : &elsewhere, m);
    if (column < N_LOCATIONS)
      count (&cells[row][column], m);
  }
  assert_flow (&matrix->total, &total);
  assert_flow (&matrix->elsewhere, &elsewhere);
  for (guint32 row = 0; row < N_LOCATIONS; row++)
    for (guint32 column = 0; column < N_LOCATIONS; column++) {
      const HvFlow *flow = hv_matrix_find (matrix, row, column);

      assert_flow (flow != NULL ? flow : &(HvFlow){0}, &cells[row][column]);
    }
}

static gint64
get_key (const HvMessageEntry *m, HvMessageKey by)
{
  gint64 power = m->bytes > 0;

  while (power > 0 && power * 2 <= m->bytes)
    power *= 2;
  return by == HV_BY_SIZE ? power : by == HV_BY_TAG ? m->tag : m->communicator;
}

static void
check_summary (const Run *run, const HvMessageFilter *filter, const GArray *wanted, HvMessageKey by)
{
  g_autoptr (GArray) classes = hv_summarise_messages (run->db, filter, by, NULL, NULL);
  g_autoptr (GHashTable) expected = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  FOR_EACH_MESSAGE (m, wanted)
  {
    gpointer key = GINT_TO_POINTER (get_key (m, by));

    if (!g_hash_table_contains (expected, key))
      g_hash_table_insert (expected, key, g_new0 (HvFlow, 1));
    count (g_hash_table_lookup (expected, key), m);
  }
  g_assert_cmpuint (classes->len, ==, g_hash_table_size (expected));
  for (guint i = 0; i < classes->len; i++) {
    const HvMessageClass *class = &g_array_index (classes, HvMessageClass, i);

    g_assert_true (i == 0 || class[-1].key < class->key);
    assert_flow (&class->flow, g_hash_table_lookup (expected, GINT_TO_POINTER (class->key)));
  }
}

static gint64
get_age (const HvMessageEntry *m)
{
  return m->sent >= 0 ? m->sent : m->received;
}

static gint
compare_ages (gconstpointer a, gconstpointer b)
{
  return (int) (get_age (a) - get_age (b));
}

static gint
compare_durations (gconstpointer first, gconstpointer second)
{
  const HvMessageEntry *a = first, *b = second;

  return (int) ((b->received - b->sent) - (a->received - a->sent));
}

static void
assert_same_message (const HvMessageEntry *a, const HvMessageEntry *b)
{
  g_assert_true (a->fate == b->fate && a->sender == b->sender && a->receiver == b->receiver);
  g_assert_true (a->sender_rank == b->sender_rank && a->receiver_rank == b->receiver_rank);
  g_assert_true (a->sent == b->sent && a->received == b->received && a->bytes == b->bytes);
  g_assert_true (a->tag == b->tag && a->communicator == b->communicator);
}

static void
check_list (const GArray *list, GArray *wanted, GCompareFunc order, guint limit)
{
  g_array_sort (wanted, order);
  g_assert_cmpuint (list->len, ==, MIN (limit, wanted->len));
  for (guint i = 0; i < list->len; i++)
    assert_same_message (&g_array_index (list, HvMessageEntry, i),
                         &g_array_index (wanted, HvMessageEntry, i));
}

static GArray *
new_list (void)
{
  return g_array_sized_new (FALSE, FALSE, sizeof (HvMessageEntry), 1);
}

static void
check_filter (const Run *run, guint limit)
{
  g_autoptr (HvLocationSet) senders = random_locations ();
  g_autoptr (HvLocationSet) receivers = random_locations ();
  HvMessageFilter filter = {random_range (run), senders, receivers};
  g_autoptr (GArray) first = hv_list_messages (run->db, &filter, limit, NULL, NULL);
  g_autoptr (GArray) slowest = hv_list_slowest_messages (run->db, &filter, limit, NULL, NULL);
  g_autoptr (GArray) wanted = new_list ();
  g_autoptr (GArray) delivered = new_list ();

  FOR_EACH_MESSAGE (m, run->messages)
  if (is_within (filter.range, m->sent) && is_among (senders, m->sender) &&
      is_among (receivers, m->receiver)) {
    g_array_append_vals (wanted, m, 1);
    g_array_append_vals (delivered, m, m->fate == HV_MESSAGE_DELIVERED);
  }
  for (HvMessageKey by = HV_BY_SIZE; by <= HV_BY_COMMUNICATOR; by++)
    check_summary (run, &filter, wanted, by);
  check_list (first, wanted, compare_ages, limit);
  check_list (slowest, delivered, compare_durations, limit);
}

/* Of equally old ones, any may come first. */
static void
check_open (const Run *run, guint limit)
{
  g_autoptr (HvLocationSet) locations = random_locations ();
  gint64 time = random_between (0, run->end), n_open;
  g_autoptr (GArray) open = hv_list_open_messages (run->db, locations, time, limit, &n_open, NULL, NULL);
  g_autoptr (GArray) wanted = new_list ();

  FOR_EACH_MESSAGE (m, run->messages)
  if (get_age (m) <= time && (m->fate != HV_MESSAGE_DELIVERED || m->received > time) &&
      (is_among (locations, m->sender) || is_among (locations, m->receiver)))
    g_array_append_vals (wanted, m, 1);
  g_array_sort (wanted, compare_ages);
  g_assert_cmpint (n_open, ==, wanted->len);
  g_assert_cmpuint (open->len, ==, MIN (limit, wanted->len));
  for (guint i = 0; i < open->len; i++)
    g_assert_cmpint (get_age (&g_array_index (open, HvMessageEntry, i)), ==,
                     get_age (&g_array_index (wanted, HvMessageEntry, i)));
}

static void
test_random_ranges (void)
{
  static const guint limits[] = {0, 1, 10, 300, G_MAXUINT};
  g_autoptr (Run) run = run_new_with_messages ();

  for (guint i = 0; i < N_TRIES; i++) {
    HvTimeRange range = random_range (run);

    /* The later ones may be made from what the earlier have read. */
    for (guint k = 0; k < 5; k++)
      check_matrix (run, k % (HV_BY_NODE + 1), range);
    check_filter (run, limits[i % G_N_ELEMENTS (limits)]);
    check_open (run, limits[i % G_N_ELEMENTS (limits)]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/statistics/messages", test_random_ranges);
  return g_test_run ();
}
