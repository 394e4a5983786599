/* Random timelines, read back as tables, totals and pictures, against a plain list of what was written. */
#include "tests/trace/fixture.h"

#define N_FUNCTIONS 12
/* These have short and staggered chunks. */
#define MANY_RANKS 300
#define FOREVER G_MAXINT64

typedef struct {
  gint64 time;
  gint64 function; /* -1 when idle */
  gboolean enter;
} Change;

typedef struct {
  gint64 location, function, depth, start, end;
} Slice;

typedef struct {
  Fixture *fixture;
  GArray *changes[3];
  GArray *slices;
  GArray *samples; /* location, function or SQL_NULL, time */
  gint64 end;
} Model;

static gint64
random_step (guint i)
{
  /* Stretches of dense and of sparse events, and equal times. */
  gint64 scale = i / 20000 % 3 == 1 ? 3 : 2000;

  if (g_test_rand_int_range (0, 30000) == 0)
    return random_between (0, 50000000);
  return g_test_rand_int_range (0, 6) == 0 ? 0 : random_between (0, scale);
}

static void
write_location (Model *model, HvLocationId location, guint n_events, guint max_depth)
{
  HvStream *stream = hv_stream_new (model->fixture->writer, location);
  GArray *changes = model->changes[location] = g_array_new (FALSE, FALSE, sizeof (Change));
  g_autofree HvPath *paths = g_new0 (HvPath, max_depth + 1);
  g_autofree guint *open = g_new (guint, max_depth);
  gint64 time = random_between (0, 1000);
  guint depth = 0;

  for (guint i = 0; i < n_events; i++) {
    /* The depth drifts up and down, so that calls span many chunks. */
    guint percent_entering = i / 9000 % 2 == 0 ? 53 : 46;
    Change change = {time += random_step (i), g_test_rand_int_range (0, depth < 4 ? N_FUNCTIONS : 1)};

    if (g_test_rand_int_range (0, 20) == 0) {
      gboolean idle = g_test_rand_bit ();
      gint64 sample[] = {location, idle ? SQL_NULL : change.function, time};

      hv_stream_sample (stream, time, idle ? HV_PATH_IDLE : call (stream, paths[depth], change.function));
      g_array_append_vals (model->samples, sample, 3);
      change.function = idle ? -1 : change.function;
    } else if (depth == 0 ||
               (depth < max_depth && (guint) g_test_rand_int_range (0, 100) < percent_entering)) {
      paths[depth + 1] = call (stream, paths[depth], change.function);
      hv_stream_enter (stream, time, paths[depth + 1]);
      open[depth] = model->slices->len;
      g_array_append_vals (model->slices, &(Slice){location, change.function, depth++, time}, 1);
      change.enter = TRUE;
    } else {
      g_array_index (model->slices, Slice, open[--depth]).end = time;
      hv_stream_leave (stream, time, paths[depth]);
      change.function = depth > 0 ? g_array_index (model->slices, Slice, open[depth - 1]).function : -1;
    }
    g_array_append_val (changes, change);
  }
  /* A timeline that is idle with no call open ends with its last change. */
  if (depth > 0 || g_array_index (changes, Change, changes->len - 1).function != -1)
    time += 10;
  while (depth > 0) {
    g_array_index (model->slices, Slice, open[--depth]).end = time;
    if (depth > 0)
      g_array_append_vals (
          changes, &(Change){time, g_array_index (model->slices, Slice, open[depth - 1]).function}, 1);
  }
  g_array_append_vals (changes, &(Change){time, -1}, 1);
  end_stream (stream, time);
  model->end = MAX (model->end, time);
}

static void
model_init (Model *model, guint n_events, guint n_ranks)
{
  *model = (Model){.fixture = fixture_new (n_ranks, 1, N_FUNCTIONS, NS_PER_SECOND)};
  model->slices = g_array_new (FALSE, FALSE, sizeof (Slice));
  model->samples = g_array_new (FALSE, FALSE, sizeof (gint64));
  write_location (model, 0, n_events, 3);
  write_location (model, 1, 45000, 500);
  write_location (model, 2, 100, 5);
  fixture_finish (model->fixture);
}

static void
model_clear (Model *model)
{
  for (gsize i = 0; i < G_N_ELEMENTS (model->changes); i++)
    g_array_unref (model->changes[i]);
  g_array_unref (model->slices);
  g_array_unref (model->samples);
  fixture_free (model->fixture);
}

static gint64
get_function (const Model *model, HvContextId context)
{
  return context == HV_ROOT ? -1 : (gint64) hv_db_get_tree (model->fixture->db)->function[context] - 1;
}

/* Ends on, beside and between the times of changes, and of any length. */
static void
pick_range (const Model *model, const GArray *changes, gint64 *from, gint64 *to)
{
  gint64 first = random_between (0, changes->len - 1);
  gint64 length = random_between (0, changes->len) >> random_between (0, 1) * random_between (0, 16);
  gint64 last = MIN (first + length, changes->len - 1);

  *from = g_array_index (changes, Change, first).time - random_between (0, 1);
  *to = g_array_index (changes, Change, last).time + random_between (0, 1);
  *to = MAX (*to, *from + 1);
  if (random_between (0, 5) == 0) {
    *from = -5;
    *to = model->end + 5;
  }
}

static void
test_tables (void)
{
  static const char *const slice_columns[] = {"location_id", "context_id", "depth",
                                              "start_ns",    "end_ns",     NULL};
  static const char *const sample_columns[] = {"location_id", "context_id", "time_ns", NULL};
  g_autoptr (GArray) slices = g_array_new (FALSE, FALSE, sizeof (gint64));
  HvTraceInfo info;
  Model model;

  model_init (&model, 10000, 4);
  g_array_append_vals (slices, model.slices->data, model.slices->len * 5);
  assert_numbers (model.fixture,
                  "SELECT location_id, substr(name, 2) + 0, depth, start_ns, end_ns FROM slices", slices);
  assert_numbers (model.fixture,
                  "SELECT location_id, (SELECT substr(name, 2) + 0 FROM contexts WHERE id = context_id), "
                  "time_ns FROM samples",
                  model.samples);
  assert_pushdown (model.fixture, "slices", slice_columns, 60);
  assert_pushdown (model.fixture, "samples", sample_columns, 60);

  g_assert_true (hv_trace_get_info (model.fixture->db, &info, NULL));
  g_assert_true (info.present);
  g_assert_cmpint (info.end, ==, model.end);
  g_assert_cmpint (info.n_slices, ==, model.slices->len);
  g_assert_cmpint (info.n_samples, ==, model.samples->len / 3);
  model_clear (&model);
}

static void
check_totals (const Model *model, HvLocationId location, gint64 from, gint64 to)
{
  const GArray *changes = model->changes[location];
  guint32 n_contexts = hv_db_get_tree (model->fixture->db)->n;
  g_autoptr (HvLocationSet) locations = hv_location_set_new (&location, 1);
  g_autofree gint64 *time = g_new0 (gint64, n_contexts);
  g_autofree gint64 *visits = g_new0 (gint64, n_contexts);
  gint64 time_left[N_FUNCTIONS] = {0}, visits_left[N_FUNCTIONS] = {0};

  for (guint i = 0; i + 1 < changes->len; i++) {
    const Change *change = &g_array_index (changes, Change, i);

    if (change->function < 0)
      continue;
    time_left[change->function] += MAX (0, MIN (change[1].time, to) - MAX (change->time, from));
    visits_left[change->function] += change->enter && change->time >= from && change->time < to;
  }
  g_assert_true (hv_trace_sum_contexts (model->fixture->db, locations, from, to, time, visits, NULL, NULL));
  g_assert_cmpint (time[HV_ROOT], ==, 0);
  for (HvContextId context = 1; context < n_contexts; context++) {
    time_left[get_function (model, context)] -= time[context];
    visits_left[get_function (model, context)] -= visits[context];
  }
  for (guint function = 0; function < N_FUNCTIONS; function++) {
    g_assert_cmpint (time_left[function], ==, 0);
    g_assert_cmpint (visits_left[function], ==, 0);
  }
}

static void
test_totals (void)
{
  Model model;

  model_init (&model, 400000, MANY_RANKS);
  for (guint i = 0; i < 150; i++) {
    HvLocationId location = i % G_N_ELEMENTS (model.changes);
    gint64 from, to;

    pick_range (&model, model.changes[location], &from, &to);
    check_totals (&model, location, from, to);
  }
  check_totals (&model, 0, G_MININT64, FOREVER);
  model_clear (&model);
}

/* Nanosecond t is spent in function t % n_functions. With many functions, marks
 * lie far apart; a long timeline has several levels above its epochs. */
static void
check_long_totals (gint64 n_chunks, gint64 n_functions)
{
  g_autoptr (Fixture) fixture = fixture_new (1, 1, (guint) n_functions, NS_PER_SECOND);
  HvStream *stream = hv_stream_new (fixture->writer, 0);
  const gint64 end = n_chunks * 4096 - 1;

  for (gint64 t = 0; t < end; t++)
    hv_stream_move (stream, t, call (stream, HV_PATH_IDLE, t % n_functions));
  end_stream (stream, end);
  fixture_finish (fixture);

  const HvTree *tree = hv_db_get_tree (fixture->db);
  for (guint i = 0; i < 60; i++) {
    g_autofree gint64 *time = g_new0 (gint64, tree->n), *visits = g_new0 (gint64, tree->n);
    gint64 unit = i % 3 == 0 ? 1 : i % 3 == 1 ? 4096 : 4096 * 64;
    gint64 from = i < 6 ? 0 : MIN (random_between (0, end / unit) * unit, end);
    gint64 to = i % 5 == 0 ? end : from + random_between (0, (end - from) / unit) * unit;

    g_assert_true (hv_trace_sum_contexts (fixture->db, NULL, from, to, time, visits, NULL, NULL));
    for (HvContextId c = 1; c < tree->n; c++) {
      gint64 ahead = n_functions - tree->function[c];

      g_assert_cmpint (time[c], ==, (to + ahead) / n_functions - (from + ahead) / n_functions);
    }
  }
}

static void
test_long_totals (void)
{
  check_long_totals (600, 7);
  check_long_totals (128, 5000);
  check_long_totals (3, 5000);
}

/* A bit for each function that the location is in at some point from `from` to `to` - 1. `i` is a change that
 * starts before, and moves on. */
static guint
find_functions (const GArray *changes, guint *i, gint64 from, gint64 to)
{
  const Change *all = &g_array_index (changes, Change, 0);
  guint found = 0;

  while (*i + 1 < changes->len && all[*i + 1].time < from)
    ++*i;
  for (guint k = *i; k + 1 < changes->len && all[k].time < to; k++)
    if (all[k].function >= 0 && (all[k + 1].time > from || all[k].time >= from))
      found |= 1U << all[k].function;
  return found;
}

static void
check_picture (const Model *model, HvLocationId location, const HvPixels *pixels)
{
  g_autofree HvContextId *contexts = g_new (HvContextId, pixels->n);
  gint64 length = pixels->to - pixels->from, width = length / pixels->n;
  guint inner = 0, outer = 0;

  g_assert_true (hv_trace_sample_contexts (model->fixture->db, location, pixels, contexts, NULL));
  for (guint i = 0; i < pixels->n; i++) {
    gint64 left = pixels->from + length * i / pixels->n, right = pixels->from + length * (i + 1) / pixels->n;
    gint64 function = get_function (model, contexts[i]);
    const GArray *changes = model->changes[location];

    if (function < 0)
      g_assert_cmpuint (find_functions (changes, &inner, left, MAX (right, left + 1)), ==, 0);
    else
      g_assert_true (
          find_functions (changes, &outer, left - width, MAX (right, left + 1) + width) >> function & 1);
  }
}

/* A pixel of a nanosecond shows where the location is once all changes of that nanosecond have happened. Only
 * if that is nowhere does it show a call of no length. */
static void
check_nanoseconds (const Model *model, HvLocationId location)
{
  const Change *all = &g_array_index (model->changes[location], Change, 0);
  guint n = model->changes[location]->len, k = (guint) random_between (0, n - 1), seen = 0;
  HvContextId contexts[200];
  HvPixels pixels = {all[k].time, all[k].time + (gint64) G_N_ELEMENTS (contexts), G_N_ELEMENTS (contexts)};

  g_assert_true (hv_trace_sample_contexts (model->fixture->db, location, &pixels, contexts, NULL));
  for (gint64 time = pixels.from; time < pixels.to; time++) {
    gint64 function = get_function (model, contexts[time - pixels.from]);
    guint passed = find_functions (model->changes[location], &seen, time, time + 1);

    while (k + 1 < n && all[k + 1].time <= time)
      k++;
    if (all[k].function >= 0 || passed == 0)
      g_assert_cmpint (function, ==, all[k].function);
    else
      g_assert_true (function >= 0 && (passed >> function & 1));
  }
}

static void
test_pictures (void)
{
  Model model;

  model_init (&model, 600000, 4);
  for (guint i = 0; i < 240; i++) {
    HvLocationId location = i % G_N_ELEMENTS (model.changes);
    HvPixels pixels = {.n = random_between (1, 2000) >> random_between (0, 4) | 1};

    pick_range (&model, model.changes[location], &pixels.from, &pixels.to);
    check_picture (&model, location, &pixels);
    check_nanoseconds (&model, location);
  }
  model_clear (&model);
}

/* In the first half f0 takes three quarters of the time, in many short calls, and in the second f1 does. Then
 * come single nanoseconds of f2 between long gaps. */
static void
test_dominance (void)
{
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 3, NS_PER_SECOND);
  HvStream *stream = hv_stream_new (fixture->writer, 0);
  const gint64 period = 1000, n = 200000;

  for (gint64 i = 0; i < 2 * n; i++) {
    hv_stream_move (stream, i * period, call (stream, HV_PATH_IDLE, 0));
    hv_stream_move (stream, i * period + (i < n ? 750 : 250), call (stream, HV_PATH_IDLE, 1));
  }
  for (gint64 i = 2 * n; i < 3 * n; i++) {
    hv_stream_move (stream, i * period, call (stream, HV_PATH_IDLE, 2));
    hv_stream_move (stream, i * period + 1, HV_PATH_IDLE);
  }
  end_stream (stream, 3 * n * period);
  fixture_finish (fixture);

  for (guint n_pixels = 3; n_pixels < 100000; n_pixels *= 10) {
    g_autofree HvContextId *contexts = g_new (HvContextId, n_pixels);

    g_assert_true (
        hv_trace_sample_contexts (fixture->db, 0, &(HvPixels){0, 3 * n * period, n_pixels}, contexts, NULL));
    for (guint i = 0; i < n_pixels; i++)
      g_assert_cmpuint (hv_db_get_tree (fixture->db)->function[contexts[i]], ==, 1 + i * 3 / n_pixels);
  }
}

/* Of every five samples, two are in one MPI call and three are in as many functions of the application. */
static void
test_sampled_groups (void)
{
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 3, NS_PER_SECOND);
  HvFunctionId wait = hv_writer_add_function (
      fixture->writer,
      &(HvFunction){.name = hv_writer_intern (fixture->writer, "MPI_Wait"), .group = HV_GROUP_MPI});
  HvContextId contexts[4], shown[7];
  const guint n = 100000;

  for (guint i = 0; i < G_N_ELEMENTS (contexts); i++)
    contexts[i] = hv_writer_add_context (
        fixture->writer, &(HvContextSpec){HV_ROOT, HV_CONTEXT_FUNCTION, i < 3 ? i + 1 : wait});

  HvStream *stream = hv_stream_new (fixture->writer, 0);
  for (guint i = 0; i < n; i++)
    hv_stream_sample (stream, (guint64) i * 1000, hv_stream_adopt (stream, contexts[i % 5 < 3 ? i % 5 : 3]));
  end_stream (stream, (guint64) n * 1000);
  fixture_finish (fixture);

  g_assert_true (hv_trace_sample_contexts (
      fixture->db, 0, &(HvPixels){0, (gint64) n * 1000, G_N_ELEMENTS (shown)}, shown, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (shown); i++)
    g_assert_cmpuint (hv_db_get_tree (fixture->db)->function[shown[i]], <, wait);
}

static void
test_profile (void)
{
  g_autoptr (Fixture) fixture = fixture_new (2, 1, 3, 1000);
  HvMetricId bytes = hv_writer_add_metric (fixture->writer, &(HvMetric){.name = "bytes", .parent = HV_NONE});
  HvStream *master = hv_stream_new (fixture->writer, 0), *worker = hv_stream_new (fixture->writer, 1);
  HvPath outer = call (master, HV_PATH_IDLE, 0), inner = call (master, outer, 1);
  HvPath adopted = hv_stream_adopt (worker, hv_stream_get_context (master, inner));

  hv_stream_enter (master, 1000, outer);
  hv_stream_enter (master, 2000, inner);
  hv_stream_add_cost (master, inner, bytes, 7);
  hv_stream_leave (master, 2500, outer);
  hv_stream_enter (master, 3000, inner);
  hv_stream_enter (worker, 2000, hv_stream_call_from (worker, adopted, 3, 0, 5, 0));
  hv_stream_leave (worker, 2250, HV_PATH_IDLE);
  hv_stream_enter (worker, 2500, hv_stream_call_from (worker, adopted, 3, 0, 6, 0));
  end_stream (worker, 3000);
  end_stream (master, 4000);
  fixture_finish (fixture);

  assert_query (fixture,
                "SELECT metric, name, depth, location_id, exclusive FROM location_profile JOIN contexts ON "
                "id = context_id"
                " WHERE exclusive != 0 ORDER BY 1, id",
                "bytes|f1|2|0|7\n"
                "time|f0|1|0|1.5\ntime|f1|2|0|1.5\ntime|f2|3|1|0.25\ntime|f2|3|1|0.5\n"
                "visits|f0|1|0|1\nvisits|f1|2|0|2\nvisits|f2|3|1|1\nvisits|f2|3|1|1\n");
  assert_query (fixture, "SELECT location_id, name, depth, start_ns / 1e9, end_ns / 1e9 FROM slices",
                "0|f0|0|1|4\n0|f1|1|2|2.5\n0|f1|1|3|4\n1|f2|0|2|2.25\n1|f2|0|2.5|3\n");
}

/* With leaves that have no call to end, and runs that outgrow the stack and the chunk. */
static void
test_steps (void)
{
  static const char *const queries[] = {
      "SELECT context_id, depth, start_ns, end_ns FROM slices WHERE location_id = ",
      "SELECT metric, context_id, exclusive FROM location_profile WHERE location_id = ",
  };
  const gsize n = 30000;
  g_autoptr (Fixture) fixture = fixture_new (2, 1, N_FUNCTIONS, NS_PER_SECOND);
  HvStream *single = hv_stream_new (fixture->writer, 0), *batched = hv_stream_new (fixture->writer, 1);
  g_autofree HvCallStep *steps = g_new (HvCallStep, n);

  for (gsize i = 0; i < n; i++) {
    guint function = (guint) random_between (0, N_FUNCTIONS - 1);
    HvPath path = call (single, HV_PATH_IDLE, function);

    steps[i] = (HvCallStep){i * 3, call (batched, HV_PATH_IDLE, function),
                            random_between (0, 9) < (i / 2500 % 3 == 0 ? 1 : 8)};
    (steps[i].is_leave ? hv_stream_leave : hv_stream_enter) (single, steps[i].time, path);
  }
  for (gsize i = 0, part; i < n; i += part) {
    gsize wanted = (gsize) random_between (0, 9000) >> random_between (0, 12);

    part = MIN (wanted, n - i);
    hv_stream_add_steps (batched, steps + i, part);
  }
  end_stream (single, n * 3);
  end_stream (batched, n * 3);
  fixture_finish (fixture);

  for (gsize i = 0; i < G_N_ELEMENTS (queries); i++) {
    g_autofree char *of_single = g_strconcat (queries[i], "0", NULL);
    g_autofree char *of_batched = g_strconcat (queries[i], "1", NULL);
    g_autofree char *expected = query_text (fixture, of_single);

    g_assert_cmpstr (expected, !=, "");
    assert_query (fixture, of_batched, expected);
  }
}

static void
test_deep_stack (void)
{
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 1, NS_PER_SECOND);
  HvStream *stream = hv_stream_new (fixture->writer, 0);
  HvPath path = HV_PATH_IDLE;

  for (guint i = 0; i < 20000; i++)
    hv_stream_enter (stream, i, path = call (stream, path, 0));
  hv_stream_get_context (stream, path);
  end_stream (stream, 50000);
  fixture_finish (fixture);
  assert_query (fixture, "SELECT count(*), max(depth) FROM slices WHERE start_ns <= 15000 AND end_ns = 50000",
                "15001|15000\n");
}

static void
test_many_locations (void)
{
  g_autoptr (Fixture) fixture = fixture_new (5000, 2, 1, NS_PER_SECOND);

  for (HvLocationId location = 0; location < 10000; location++) {
    HvStream *stream = hv_stream_new (fixture->writer, location);

    hv_stream_enter (stream, location, call (stream, HV_PATH_IDLE, 0));
    end_stream (stream, location + 2);
  }
  fixture_finish (fixture);
  assert_query (fixture, "SELECT count(*), sum(end_ns - location_id) FROM slices", "10000|20000\n");
}

static void
test_absurd_time (void)
{
  g_autoptr (Fixture) fixture = fixture_new (1, 1, 1, 1);
  g_autoptr (HvStream) stream = hv_stream_new (fixture->writer, 0);
  g_autoptr (GError) error = NULL;

  hv_stream_enter (stream, 0, call (stream, HV_PATH_IDLE, 0));
  g_assert_false (hv_stream_finish (stream, G_MAXUINT64, &error));
  g_assert_nonnull (strstr (error->message, "146 years"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/timeline/tables", test_tables);
  g_test_add_func ("/timeline/totals", test_totals);
  g_test_add_func ("/timeline/long-totals", test_long_totals);
  g_test_add_func ("/timeline/pictures", test_pictures);
  g_test_add_func ("/timeline/dominance", test_dominance);
  g_test_add_func ("/timeline/sampled-groups", test_sampled_groups);
  g_test_add_func ("/timeline/profile", test_profile);
  g_test_add_func ("/timeline/steps", test_steps);
  g_test_add_func ("/timeline/deep-stack", test_deep_stack);
  g_test_add_func ("/timeline/many-locations", test_many_locations);
  g_test_add_func ("/timeline/absurd-time", test_absurd_time);
  return g_test_run ();
}
