#include "base/error.h"
#include "tests/charts/runs.h"
#include "views/flame/flame-chart.h"

#include <math.h>

#define ALL_BOXES .min_width = 1e-12, .n_levels = 100000

static const char *const example[] = {"main 1",         "main;solve 2",    "main;solve;Send 8",
                                      "main;io;Send 4", "main;io;write 1", NULL};

static HvFlame *
read_flame (HvProfile *profile, HvFlameQuestion question)
{
  g_autoptr (GError) error = NULL;
  HvFlame *flame = hv_flame_read (profile, &question, NULL, &error);

  g_assert_no_error (error);
  return flame;
}

/* Each box is NAME=VALUE@START, with the start in sixteenths. */
static void
assert_boxes (HvProfile *profile, HvFlameQuestion question, const char *expected)
{
  g_autoptr (HvFlame) flame = read_flame (profile, question);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < flame->boxes->len; i++) {
    const HvFlameBox *box = &g_array_index (flame->boxes, HvFlameBox, i);

    if (i > 0)
      g_string_append (text, box->place.level != box[-1].place.level ? " | " : " ");
    if (box->function != HV_NONE)
      g_string_append (text, get_function_name (profile, box->function));
    else
      g_string_append_printf (text, "(%u)", box->n_gathered);
    g_string_append_printf (text, "%s=%.0f@%.0f", box->matched ? "*" : "", box->value, box->start * 16);
  }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_example (void)
{
  g_autoptr (HvProfile) profile = make_run (example);

  assert_boxes (profile, (HvFlameQuestion){ALL_BOXES},
                "(0)=16@0 | main=16@0 | solve=10@0 io=5@10 | Send=8@0 Send=4@10 write=1@14");
  assert_boxes (profile, (HvFlameQuestion){ALL_BOXES, .inverted = TRUE},
                "(0)=16@0 | Send=12@0 solve=2@12 main=1@14 write=1@15 | solve=8@0 io=4@8 main=2@12 io=1@15 | "
                "main=8@0 main=4@8 main=1@15");
  assert_boxes (profile,
                (HvFlameQuestion){.min_width = 0.4, .first_level = 2, .n_levels = 1, .search = "WRIT"},
                "solve=10@0 (1)*=5@10");
}

/* Whether the cost of `context` belongs to the box. */
static gboolean
belongs (const HvTree *tree, HvContextId context, HvFlamePlace place, gboolean inverted)
{
  if (!inverted)
    return context >= place.context && context < tree->end[place.context];

  HvContextId chain = place.context;
  for (guint i = 0; i < place.level; i++) {
    context = hv_tree_find_frame (tree, context);
    chain = hv_tree_find_frame (tree, chain);
    if (context == HV_ROOT || tree->function[context] != tree->function[chain])
      return FALSE;
    context = tree->parent[context];
    chain = tree->parent[chain];
  }
  return TRUE;
}

static void
check_boxes (HvProfile *profile, const HvFlame *flame, gboolean inverted)
{
  const HvTree *tree = hv_profile_get_tree (profile);
  g_autoptr (HvCosts) costs = hv_profile_read_costs (profile, 0, NULL, NULL);
  const HvFlameBox *boxes = (const HvFlameBox *) flame->boxes->data;
  double own = 0;

  for (guint i = 0; i < flame->boxes->len; i++) {
    const HvFlameBox *box = &boxes[i];
    double value = 0;
    guint n_parents = 0;

    for (HvContextId c = 0; c < tree->n; c++)
      value += costs->self[c] != 0 && belongs (tree, c, box->place, inverted) ? costs->self[c] : 0;
    g_assert_cmpfloat (box->value, ==, value);
    if (!flame->has_negative && box->place.level >= flame->zoom.level)
      g_assert_cmpfloat_with_epsilon (box->width, value / boxes[flame->zoom.level].value, 1e-12);

    for (guint k = 0; k < i; k++)
      n_parents += boxes[k].place.level + 1 == box->place.level &&
                   belongs (tree, box->place.context, boxes[k].place, inverted) &&
                   boxes[k].start <= box->start + 1e-12 &&
                   box->start + box->width <= boxes[k].start + boxes[k].width + 1e-12;
    g_assert_cmpuint (n_parents, ==, i > 0);
    own += box->place.level >= flame->zoom.level ? box->own : 0;
  }
  /* So no box is missing. */
  g_assert_cmpfloat (own, ==, boxes[flame->zoom.level].value);
}

static double
count_matched (HvProfile *profile, HvFunctionId function)
{
  const HvTree *tree = hv_profile_get_tree (profile);
  g_autoptr (HvCosts) costs = hv_profile_read_costs (profile, 0, NULL, NULL);
  double sum = 0;

  for (HvContextId c = 1; c < tree->n; c++) {
    HvContextId at = c;

    while (at != HV_ROOT && tree->function[at] != function)
      at = tree->parent[at];
    sum += at != HV_ROOT ? costs->self[c] : 0;
  }
  return sum;
}

static void
test_random (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);

  for (int round = 0; round < 24; round++) {
    gboolean inverted = round % 2;
    g_autoptr (HvProfile) profile = make_random_run (random, 80, round % 4 >= 2);
    HvFlameQuestion question = {ALL_BOXES, .inverted = inverted, .search = "F3"};
    g_autoptr (HvFlame) flame = read_flame (profile, question);

    check_boxes (profile, flame, inverted);
    g_assert_cmpfloat (flame->matched, ==, count_matched (profile, find_function (profile, "f3")));

    question.zoom =
        g_array_index (flame->boxes, HvFlameBox, g_rand_int_range (random, 0, (gint32) flame->boxes->len))
            .place;
    g_autoptr (HvFlame) zoomed = read_flame (profile, question);
    g_assert_cmpuint (zoomed->zoom.level, ==, question.zoom.level);
    check_boxes (profile, zoomed, inverted);

    g_autoptr (HvChart) chart = hv_flame_chart_new (profile, &(HvFlameOptions){.inverted = inverted},
                                                    (HvViewport){500, 200, 30}, NULL, NULL);
    check_chart (chart);
  }
}

static void
test_keys (void)
{
  g_autoptr (HvProfile) profile = make_run (example);
  g_autoptr (HvChart) chart =
      hv_flame_chart_new (profile, &(HvFlameOptions){0}, (HvViewport){800, 400}, NULL, NULL);
  g_autofree char *text = hv_chart_describe (chart, 2);
  enum {
    ROOT,
    MAIN,
    SOLVE,
    IO,
    SOLVE_SEND,
    IO_SEND,
    WRITE
  };

  g_assert_cmpstr (text, ==, "solve\nInclusive: 10.0 s (62.5%)\nExclusive: 2.00 s (12.5%)");
  g_assert_cmpuint (hv_chart_step (chart, MAIN, 0, 1), ==, SOLVE);
  g_assert_cmpuint (hv_chart_step (chart, SOLVE, 1, 0), ==, IO);
  g_assert_cmpuint (hv_chart_step (chart, IO, 0, 1), ==, IO_SEND);
  g_assert_cmpuint (hv_chart_step (chart, IO_SEND, -1, 0), ==, SOLVE_SEND);
  g_assert_cmpuint (hv_chart_step (chart, WRITE, 0, -1), ==, IO);
  g_assert_cmpuint (hv_chart_step (chart, ROOT, 0, -1), ==, HV_NONE);
}

static void
test_deep_and_wide (void)
{
  Scratch *scratch = scratch_new (1, 1);
  HvValueSink *sink = hv_value_sink_new (scratch->writer);
  HvContextId context = HV_ROOT;

  for (guint i = 0; i < 10000; i++)
    context = scratch_add_call (scratch, context, "deep", 1);
  for (guint i = 0; i < 100000; i++)
    hv_value_sink_add (sink, 0, scratch_add_call (scratch, context, "wide", i), 0, 1);
  hv_value_sink_close (sink);

  g_autoptr (HvProfile) profile = finish_run (scratch);
  assert_boxes (profile, (HvFlameQuestion){.min_width = 0.001, .first_level = 10000, .n_levels = 50},
                "deep=100000@0 | (100000)=100000@0");
  assert_boxes (profile,
                (HvFlameQuestion){.inverted = TRUE, .min_width = 0.001, .first_level = 10001, .n_levels = 50},
                "deep=100000@0");
}

/* A recursion through "a", with "b" now and then, and with calls of either that branch off. */
static HvProfile *
make_recursion (GRand *random, guint depth, guint calls_per_b)
{
  Scratch *scratch = scratch_new (1, 1);
  HvValueSink *sink = hv_value_sink_new (scratch->writer);
  HvContextId context = HV_ROOT;

  for (guint i = 1; i <= depth; i++) {
    HvContextId side = scratch_add_call (scratch, context, g_rand_boolean (random) ? "a" : "b", 3);

    hv_value_sink_add (sink, 0, side, 0, g_rand_int_range (random, 0, 3));
    if (i % 7 == 3)
      context = scratch_add_place (scratch, context, HV_CONTEXT_LOOP, 4);
    context = scratch_add_call (scratch, context, i % calls_per_b == 0 ? "b" : "a", 1 + i % 2);
    hv_value_sink_add (sink, 0, context, 0, g_rand_int_range (random, 1, 1000));
  }
  hv_value_sink_close (sink);
  return finish_run (scratch);
}

static void
check_inverted_box (const HvTree *tree, const HvCosts *costs, const HvFlameBox *box)
{
  HvFlamePlace place = box->place;
  HvContextId first = HV_NONE;
  double value = 0, own = 0;

  for (HvContextId c = 1; c < tree->n; c++) {
    if (costs->self[c] == 0 || !belongs (tree, c, place, TRUE))
      continue;

    g_autoptr (GArray) stack = dup_stack (tree, c);
    g_assert_cmpuint (g_array_index (stack, HvFunctionId, stack->len - place.level), ==, box->function);
    first = MIN (first, c);
    value += costs->self[c];
    own += stack->len == place.level ? costs->self[c] : 0;
  }
  g_assert_cmpuint (place.context, ==, first);
  g_assert_cmpfloat (box->value, ==, value);
  g_assert_cmpfloat (box->own, ==, own);
}

static void
test_far_down_inverted (void)
{
  static const guint periods[] = {1000, 2, 5, 290};
  g_autoptr (GRand) random = g_rand_new_with_seed (11);

  for (guint round = 0; round < G_N_ELEMENTS (periods); round++) {
    g_autoptr (HvProfile) profile = make_recursion (random, 600, periods[round]);
    g_autoptr (HvCosts) costs = hv_profile_read_costs (profile, 0, NULL, NULL);
    g_autoptr (HvFlame) flame = read_flame (profile, (HvFlameQuestion){ALL_BOXES, .inverted = TRUE});
    const HvFlameBox *boxes = (const HvFlameBox *) flame->boxes->data;
    double own = 0;

    for (guint i = 0; i < flame->boxes->len; i++)
      own += boxes[i].own;
    g_assert_cmpfloat (own, ==, flame->total);
    g_assert_cmpuint (flame->n_levels, ==, 601);
    for (guint k = 0; k < 30; k++) {
      const HvFlameBox *box = &boxes[g_rand_int_range (random, 1, (gint32) flame->boxes->len)];
      g_autoptr (HvFlame) zoomed = read_flame (profile, (HvFlameQuestion){.inverted = TRUE,
                                                                          .zoom = box->place,
                                                                          .min_width = 1e-12,
                                                                          .first_level = box->place.level,
                                                                          .n_levels = 1});

      check_inverted_box (hv_profile_get_tree (profile), costs, box);
      g_assert_cmpfloat_with_epsilon (box->width, box->value / flame->total, 1e-12);
      g_assert_cmpuint (zoomed->zoom.level, ==, box->place.level);
      g_assert_cmpfloat (g_array_index (zoomed->boxes, HvFlameBox, 0).value, ==, box->value);
    }
  }
}

static void
test_derived_sum (void)
{
  g_autoptr (HvProfile) base = make_run (example);
  g_autoptr (HvDb) db = hv_db_derive (hv_profile_get_db (base), "saved", "-2 * time", NULL, NULL);
  g_autoptr (HvProfile) profile = hv_profile_new (db, NULL, NULL);

  assert_boxes (profile, (HvFlameQuestion){{1}, .min_width = 0.01, .n_levels = 3},
                "(0)=-32@0 | main=-32@0 | solve=-20@0 io=-10@10");
}

static void
test_refusals (void)
{
  g_autoptr (HvProfile) base = make_run (example);
  g_autoptr (HvDb) squared = hv_db_derive (hv_profile_get_db (base), "squared", "time * time", NULL, NULL);
  g_autoptr (HvDb) nothing = hv_db_derive (squared, "nothing", "time - time", NULL, NULL);
  g_autoptr (HvDb) db = hv_db_derive (nothing, "undefined", "time * sqrt(-1)", NULL, NULL);
  g_autoptr (HvProfile) profile = hv_profile_new (db, NULL, NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  static const char *const causes[] = {NULL, "is not a sum", "is zero everywhere", "is not known"};

  for (HvMetricId metric = 1; metric < G_N_ELEMENTS (causes); metric++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (hv_flame_read (profile, &(HvFlameQuestion){{metric}, ALL_BOXES}, NULL, &error));
    g_assert_error (error, HV_ERROR, HV_ERROR_INVALID);
    g_assert_nonnull (strstr (error->message, causes[metric]));
  }

  g_autoptr (GError) error = NULL;
  g_cancellable_cancel (cancellable);
  g_assert_null (hv_flame_read (profile, &(HvFlameQuestion){ALL_BOXES}, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/flame/example", test_example);
  g_test_add_func ("/flame/random", test_random);
  g_test_add_func ("/flame/keys", test_keys);
  g_test_add_func ("/flame/deep-and-wide", test_deep_and_wide);
  g_test_add_func ("/flame/far-down-inverted", test_far_down_inverted);
  g_test_add_func ("/flame/derived", test_derived_sum);
  g_test_add_func ("/flame/refusals", test_refusals);
  return g_test_run ();
}
