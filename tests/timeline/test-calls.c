/* Calls and events that are found through summaries, against a plain list of all that was written. */
#include "db/trace/calls.h"
#include "db/trace/events.h"
#include "tests/trace/fixture.h"

#define N_LOCATIONS 3
#define N_COMMON 5
#define RARE N_COMMON /* a function number */
#define MAX_DEPTH 6

typedef struct {
  gint64 begin, end;
  guint depth;
  guint function;
  guint parent; /* an index, or HV_NONE */
} Slice;

typedef struct {
  Fixture *fixture;
  GArray *slices[N_LOCATIONS]; /* in the order of their beginnings */
  GArray *messages;            /* HvEvent, all from location 0 */
  gint64 end;
} Model;

/* Mostly short, with a rare long gap. No two changes fall together, so that a time tells one call. */
static gint64
pick_gap (void)
{
  return random_between (0, 3000) == 0 ? random_between (1, 300000) : random_between (1, 40);
}

static void
write_calls (Model *self, HvStream *stream, HvLocationId location, guint n_changes)
{
  GArray *slices = self->slices[location] = g_array_new (FALSE, FALSE, sizeof (Slice));
  HvPath paths[MAX_DEPTH + 1] = {HV_PATH_IDLE};
  guint open = HV_NONE, depth = 0;
  gint64 now = 0;

  for (guint i = 0; i < n_changes || depth > 0; i++) {
    /* The outermost calls last for many chunks. */
    gboolean leaves =
        i >= n_changes || depth == MAX_DEPTH || (depth > 0 && random_between (0, depth == 1 ? 9000 : 1) == 0);

    now += pick_gap ();
    if (leaves) {
      hv_stream_leave (stream, now, paths[--depth]);
      g_array_index (slices, Slice, open).end = now;
      open = g_array_index (slices, Slice, open).parent;
    } else {
      Slice slice = {now, 0, depth, random_between (0, 30000) == 0 ? RARE : random_between (0, N_COMMON - 1),
                     open};

      paths[depth + 1] = call (stream, paths[depth], slice.function);
      hv_stream_enter (stream, now, paths[++depth]);
      open = slices->len;
      g_array_append_val (slices, slice);
    }
  }
  self->end = MAX (self->end, now + 1);
}

static void
write_messages (Model *self, HvStream *sender, HvStream *receiver, HvCommunicatorId world)
{
  gint64 sent = 0, received = 0;

  self->messages = g_array_new (FALSE, FALSE, sizeof (HvEvent));
  for (guint i = 0; i < 40000; i++) {
    HvEvent message = {HV_EVENT_MESSAGE, 0, 1, .bytes = random_between (0, 5000),
                       .number = random_between (0, 3)};

    message.begin = sent += pick_gap () * 3;
    message.end = sent + random_between (0, 2000);
    message.end = received = MAX (received, message.end);
    hv_stream_send (sender, sent, &(HvEnvelope){1, world, message.number, message.bytes});
    hv_stream_receive (receiver, received, &(HvEnvelope){0, world, message.number, message.bytes});
    g_array_append_val (self->messages, message);
  }
  self->end = MAX (self->end, received + 1);
}

static void
set_up (Model *self, gconstpointer data G_GNUC_UNUSED)
{
  static const guint sizes[N_LOCATIONS] = {300000, 40000, 50};
  HvStream *streams[N_LOCATIONS];

  self->fixture = fixture_new (N_LOCATIONS, 1, N_COMMON + 1, NS_PER_SECOND);

  HvCommunicatorId world =
      hv_writer_add_communicator (self->fixture->writer, "world", (gint32[]){0, 1, 2}, 3, 0);
  for (HvLocationId i = 0; i < N_LOCATIONS; i++)
    streams[i] = hv_stream_new (self->fixture->writer, i);
  write_messages (self, streams[0], streams[1], world);
  for (HvLocationId i = 0; i < N_LOCATIONS; i++) {
    write_calls (self, streams[i], i, sizes[i]);
    end_stream (streams[i], self->end);
  }
  fixture_finish (self->fixture);
}

static void
tear_down (Model *self, gconstpointer data G_GNUC_UNUSED)
{
  for (HvLocationId i = 0; i < N_LOCATIONS; i++)
    g_array_unref (self->slices[i]);
  g_array_unref (self->messages);
  fixture_free (self->fixture);
}

static const Slice *
get_slice (const Model *self, HvLocationId location, guint index)
{
  return &g_array_index (self->slices[location], Slice, index);
}

static HvContextId
find_frame (const Model *self, HvLocationId location, const Slice *slice)
{
  const HvTree *tree = hv_db_get_tree (self->fixture->db);
  guint functions[MAX_DEPTH] = {0}, n = 0;
  HvContextId frame = HV_ROOT;

  for (; slice != NULL; slice = slice->parent != HV_NONE ? get_slice (self, location, slice->parent) : NULL)
    functions[n++] = slice->function + 1;
  while (n-- > 0)
    for (frame++; tree->function[frame] != functions[n];)
      frame = tree->end[frame];
  return frame;
}

static void
assert_call (const Model *self, const HvCall *found, HvLocationId location, const Slice *slice)
{
  g_assert_cmpuint (found->frame, ==, slice != NULL ? find_frame (self, location, slice) : HV_NONE);
  if (slice == NULL)
    return;
  g_assert_cmpuint (found->location, ==, location);
  g_assert_cmpint (found->begin, ==, slice->begin);
  g_assert_cmpint (found->end, ==, slice->end);
}

/* Of two that are as near, the earlier. */
static const Slice *
find_nearest (const Model *self, HvLocationId location, const Slice *like, gint64 time, gint64 slack)
{
  HvContextId frame = find_frame (self, location, like);
  const Slice *nearest = NULL;

  for (guint i = 0; i < self->slices[location]->len; i++) {
    const Slice *slice = get_slice (self, location, i);
    gint64 distance = MAX (MAX (slice->begin - time, time - slice->end), 0);

    if (distance <= slack && slice->depth == like->depth && find_frame (self, location, slice) == frame) {
      nearest = slice;
      slack = distance - 1;
    }
  }
  return nearest;
}

static void
test_picks (Model *self, gconstpointer data G_GNUC_UNUSED)
{
  for (guint i = 0; i < 300; i++) {
    HvLocationId location = i % N_LOCATIONS;
    const Slice *slice = get_slice (self, location, random_between (0, self->slices[location]->len - 1));
    HvContextId context;
    HvCall found;

    g_assert_true (hv_trace_find_context (self->fixture->db, location, slice->begin, 1, &context, NULL));
    g_assert_cmpuint (context, ==, find_frame (self, location, slice));
    for (guint up = random_between (0, slice->depth); up > 0; up--)
      slice = get_slice (self, location, slice->parent);

    gint64 slack = i % 2 == 0 ? 0 : 1 << random_between (0, 22);
    gint64 time = random_between (MAX (slice->begin - 2 * slack, 0), slice->end + 2 * slack);
    g_assert_true (hv_trace_find_call (self->fixture->db, location, find_frame (self, location, slice), time,
                                       slack, &found, NULL));
    assert_call (self, &found, location, find_nearest (self, location, slice, time, slack));
  }
}

static HvContextId *
dup_found (const Model *self, guint function)
{
  const HvTree *tree = hv_db_get_tree (self->fixture->db);
  HvContextId *found = g_new0 (HvContextId, tree->n);

  for (HvContextId c = 1; c < tree->n; c++)
    found[c] = tree->function[c] == function + 1 ? c : found[tree->parent[c]];
  return found;
}

static HvTimeRange
pick_range (const Model *self)
{
  gint64 length = (self->end - 1) / (1 << random_between (0, 20)) + 1,
         from = random_between (0, self->end - length);

  return (HvTimeRange){from, from + length};
}

static gint64
get_edge (HvTimeRange range, guint n, guint pixel)
{
  return range.from + (range.to - range.from) * pixel / n;
}

static void
test_highlights (Model *self, gconstpointer data G_GNUC_UNUSED)
{
  for (guint i = 0; i < 120; i++) {
    HvLocationId location = i % N_LOCATIONS;
    guint function = i % 2 == 0 ? RARE : random_between (0, N_COMMON - 1), n = random_between (1, 2000),
          next = 0;
    g_autofree HvContextId *found = dup_found (self, function);
    g_autofree HvContextId *frames = g_new0 (HvContextId, n);
    HvTimeRange range = i < 12 ? (HvTimeRange){0, self->end} : pick_range (self);
    gint64 reach = 0; /* the latest end of the calls that begin before the pixel ends */

    g_assert_true (hv_trace_sample_found (self->fixture->db, location, found,
                                          &(HvPixels){range.from, range.to, n}, frames, NULL, NULL));
    for (guint x = 0; x < n; x++) {
      gint64 left = get_edge (range, n, x), right = MAX (get_edge (range, n, x + 1), left + 1);

      for (; next < self->slices[location]->len && get_slice (self, location, next)->begin < right; next++)
        if (get_slice (self, location, next)->function == function)
          reach = MAX (reach, get_slice (self, location, next)->end);
      g_assert_cmpint (frames[x] != HV_ROOT, ==, reach > left);
      g_assert_cmpuint (found[frames[x]], ==, frames[x]);
    }
  }
}

/* The call of the function with the highest positive score; of equals, the first. */
static void
assert_best (const Model *self, const HvCall *found, guint function, gint64 origin, int direction)
{
  const Slice *best = NULL;
  HvLocationId owner = HV_NONE;
  gint64 highest = 0;

  for (HvLocationId location = 0; location < N_LOCATIONS; location++)
    for (guint i = 0; i < self->slices[location]->len; i++) {
      const Slice *slice = get_slice (self, location, i);
      gint64 distance = direction * (slice->begin * N_LOCATIONS + location - origin);
      gint64 score = direction == 0 ? slice->end - slice->begin : distance > 0 ? G_MAXINT64 - distance : 0;

      if (slice->function == function && score > highest) {
        best = slice;
        owner = location;
        highest = score;
      }
    }
  assert_call (self, found, owner, best);
}

static void
test_steps (Model *self, gconstpointer data G_GNUC_UNUSED)
{
  g_autoptr (HvLocationSet) all = hv_location_set_new_all (self->fixture->db);

  for (guint function = 0; function <= RARE; function++) {
    g_autofree HvContextId *found = dup_found (self, function);
    HvCall at = {0, HV_NONE, 0};

    for (guint i = 0; i < 30; i++) {
      gboolean backwards = g_test_rand_bit ();
      gint64 time = i % 3 == 0 ? random_between (0, self->end * 9 / 8) : at.begin;
      HvLocationId location = at.frame != HV_NONE ? at.location : 1;

      g_assert_true (hv_trace_find_next_call (self->fixture->db, all, found, time, location, backwards, &at,
                                              NULL, NULL));
      assert_best (self, &at, function, time * N_LOCATIONS + location, backwards ? -1 : 1);
    }
    g_assert_true (hv_trace_find_longest_call (self->fixture->db, all, found, &at, NULL, NULL));
    assert_best (self, &at, function, 0, 0);
  }
}

static void
assert_messages (const Model *self, const GArray *found, HvTimeRange range, gboolean crossing)
{
  guint n = 0;

  for (guint i = 0; i < self->messages->len; i++) {
    const HvEvent *message = &g_array_index (self->messages, HvEvent, i);
    gboolean is_inside = message->begin >= range.from && message->begin < range.to;

    if (crossing ? message->begin >= range.from || message->end < range.from : !is_inside)
      continue;

    /* Each is sent at a time of its own. */
    guint k = crossing ? 0 : n;
    while (k < found->len && g_array_index (found, HvEvent, k).begin != message->begin)
      k++;
    g_assert_cmpuint (k, <, found->len);

    const HvEvent *event = &g_array_index (found, HvEvent, k);
    g_assert_cmpint (event->end, ==, message->end);
    g_assert_cmpint (event->bytes, ==, message->bytes);
    g_assert_cmpint (event->number, ==, message->number);
    g_assert_cmpuint (event->peer, ==, 1);
    n++;
  }
  g_assert_cmpuint (found->len, ==, n);
}

static void
check_bursts (const Model *self, HvTimeRange range, guint n)
{
  g_autofree HvBurst *bursts = g_new0 (HvBurst, n);
  const HvEvent *messages = (const HvEvent *) (gpointer) self->messages->data;
  gint64 width = (range.to - range.from) / n;
  guint next = 0;

  g_assert_true (hv_trace_sample_events (self->fixture->db, 0, HV_EVENT_MESSAGE,
                                         &(HvPixels){range.from, range.to, n}, bursts, NULL));
  for (guint x = 0; x < n; x++) {
    HvBurst left = bursts[x];

    if (left.count == 0)
      continue;
    g_assert_cmpint (left.first, >=, get_edge (range, n, x) - width);
    g_assert_cmpint (left.last, <, get_edge (range, n, x + 1) + width);
    for (; messages[next].begin < left.first; next++)
      g_assert_cmpint (messages[next].begin, <, range.from);
    for (; next < self->messages->len && messages[next].begin <= left.last; next++) {
      left.count--;
      left.bytes -= messages[next].bytes;
    }
    g_assert_cmpint (left.count, ==, 0);
    g_assert_cmpint (left.bytes, ==, 0);
  }
  for (; next < self->messages->len; next++)
    g_assert_true (messages[next].begin < range.from || messages[next].begin >= range.to);
}

static void
test_messages (Model *self, gconstpointer data G_GNUC_UNUSED)
{
  for (guint i = 0; i < 150; i++) {
    HvTimeRange range = pick_range (self);
    g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (HvEvent));
    g_autoptr (GArray) crossing = g_array_new (FALSE, FALSE, sizeof (HvEvent));

    check_bursts (self, range, random_between (1, 400));
    g_assert_true (hv_trace_list_events (self->fixture->db, 0, HV_EVENT_MESSAGE, range, G_MAXUINT, found,
                                         crossing, NULL));
    assert_messages (self, found, range, FALSE);
    assert_messages (self, crossing, range, TRUE);
  }
}

/* f0 is sampled at 10, f0/f1 at 20 and 30, and f0 at 40; then come a gap, and two calls of no length. */
static void
test_samples_and_instants (void)
{
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 2, NS_PER_SECOND);
  HvStream *stream = hv_stream_new (fixture->writer, 0);
  HvPath outer = call (stream, HV_PATH_IDLE, 0), inner = call (stream, outer, 1);
  static const gint64 cases[][4] = {{1, 25, 10, 50}, {2, 39, 20, 40}, {1, 70, 70, 70}, {1, 90, 90, 90}};
  HvCall found;

  for (guint i = 1; i <= 5; i++)
    hv_stream_sample (stream, (guint64) 10 * i, i == 5 ? HV_PATH_IDLE : i == 2 || i == 3 ? inner : outer);
  for (guint64 time = 70; time <= 90; time += 20) {
    hv_stream_enter (stream, time, outer);
    hv_stream_leave (stream, time, HV_PATH_IDLE);
  }
  end_stream (stream, 90);
  fixture_finish (fixture);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_assert_true (hv_trace_find_call (fixture->db, 0, cases[i][0], cases[i][1], 0, &found, NULL));
    g_assert_cmpuint (found.frame, ==, cases[i][0]);
    g_assert_cmpint (found.begin, ==, cases[i][2]);
    g_assert_cmpint (found.end, ==, cases[i][3]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/calls/picks", Model, NULL, set_up, test_picks, tear_down);
  g_test_add ("/calls/highlights", Model, NULL, set_up, test_highlights, tear_down);
  g_test_add ("/calls/steps", Model, NULL, set_up, test_steps, tear_down);
  g_test_add ("/calls/messages", Model, NULL, set_up, test_messages, tear_down);
  g_test_add_func ("/calls/samples-and-instants", test_samples_and_instants);
  return g_test_run ();
}
