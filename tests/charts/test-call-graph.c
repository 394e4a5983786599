#include "tests/charts/runs.h"
#include "views/call-graph/call-graph-chart.h"

#define DISTANCE 3
#define N_FUNCTIONS 7 /* the first is the root's */

static HvButterfly *
read_graph (HvProfile *profile, HvFunctionId function, guint max_rows)
{
  g_autoptr (GError) error = NULL;
  HvButterfly *graph =
      hv_butterfly_read (profile, &(HvButterflyQuestion){TIME, function, DISTANCE, max_rows}, NULL, &error);

  g_assert_no_error (error);
  return graph;
}

/* Each node is COLUMN:NAME=VALUE. */
static void
assert_nodes (HvProfile *profile, const char *function, guint max_rows, const char *expected)
{
  g_autoptr (HvButterfly) graph = read_graph (profile, find_function (profile, function), max_rows);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < graph->nodes->len; i++) {
    const HvCallNode *node = &g_array_index (graph->nodes, HvCallNode, i);
    g_autofree char *others = g_strdup_printf ("(%u)", node->n_gathered);

    g_string_append_printf (text, "%s%d:%s=%.0f", i > 0 ? " " : "", node->column,
                            node->n_gathered > 0 ? others : get_function_name (profile, node->function),
                            node->value);
  }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_recursion_counts_once (void)
{
  g_autoptr (HvProfile) profile = make_run (
      (const char *[]){"main;f 1", "main;f;f 2", "main;f;g 4", "main;f;g;f;h 8", "main;g;g;f;h 16", NULL});
  g_autoptr (HvButterfly) graph = read_graph (profile, find_function (profile, "f"), 10);

  assert_nodes (profile, "f", 10, "0:f=31 -1:g=16 -1:main=15 -2:main=16 1:h=24 1:g=4");
  g_assert_cmpfloat (graph->exclusive, ==, 3);
  g_assert_cmpfloat (graph->recursive, ==, 10);
}

static void
test_small_ones_are_gathered (void)
{
  g_autoptr (HvProfile) profile = make_run (
      (const char *[]){"start;main;a;x 9", "start;main;b;x 8", "start;main;c;x 2", "start;main;d 1", NULL});

  assert_nodes (profile, "main", 3, "0:main=20 -1:start=20 1:a=9 1:b=8 1:(2)=3 2:x=17");
  assert_nodes (profile, "no function: the hot path", 4,
                "0:main=20 -1:start=20 1:a=9 1:b=8 1:c=2 1:d=1 2:x=19");
}

/* Indexed by column + DISTANCE. An edge is kept with its outer node, by the functions of that and the inner.
 */
typedef struct {
  double nodes[2 * DISTANCE + 1][N_FUNCTIONS];
  double edges[2 * DISTANCE + 1][N_FUNCTIONS][N_FUNCTIONS];
} Figures;

static void
add_stack (Figures *figures, const GArray *stack, HvFunctionId function, double cost)
{
  const HvFunctionId *frames = (const HvFunctionId *) stack->data;
  int outermost = -1;
  int innermost = -1;

  for (int i = 0; i < (int) stack->len; i++)
    if (frames[i] == function) {
      outermost = outermost < 0 ? i : outermost;
      innermost = i;
    }
  if (outermost < 0)
    return;
  figures->nodes[DISTANCE][function] += cost;
  for (int step = -1; step <= 1; step += 2) {
    int column = 0;

    for (int i = (step < 0 ? outermost : innermost) + step;
         i >= 0 && i < (int) stack->len && ABS (column) < DISTANCE; i += step)
      if (frames[i] != frames[i - step]) {
        column += step;
        figures->nodes[column + DISTANCE][frames[i]] += cost;
        figures->edges[column + DISTANCE][frames[i]][frames[i - step]] += cost;
      }
  }
}

static void
check_function (HvProfile *profile, HvFunctionId function)
{
  const HvTree *tree = hv_profile_get_tree (profile);
  g_autoptr (HvCosts) costs = hv_profile_read_costs (profile, 0, NULL, NULL);
  g_autoptr (HvButterfly) graph = read_graph (profile, function, N_FUNCTIONS);
  const HvCallNode *nodes = (const HvCallNode *) graph->nodes->data;
  Figures expected = {0};
  Figures found = {0};
  double flat[N_FUNCTIONS];

  for (HvContextId c = 1; c < tree->n; c++) {
    g_autoptr (GArray) stack = dup_stack (tree, c);

    add_stack (&expected, stack, function, costs->self[c]);
  }
  for (guint i = 0; i < graph->nodes->len; i++)
    found.nodes[nodes[i].column + DISTANCE][nodes[i].function] += nodes[i].value;
  for (guint i = 0; i < graph->edges->len; i++) {
    HvCallEdge edge = g_array_index (graph->edges, HvCallEdge, i);
    const HvCallNode *outer = &nodes[nodes[edge.caller].column < 0 ? edge.caller : edge.callee];
    const HvCallNode *inner = &nodes[nodes[edge.caller].column < 0 ? edge.callee : edge.caller];

    g_assert_cmpint (nodes[edge.caller].column + 1, ==, nodes[edge.callee].column);
    found.edges[outer->column + DISTANCE][outer->function][inner->function] += edge.value;
  }
  g_assert_cmpmem (&found, sizeof found, &expected, sizeof expected);

  g_assert_true (hv_profile_read_functions (profile, TIME, flat, NULL, NULL));
  g_assert_cmpfloat (nodes[0].value, ==, flat[function]);
  g_assert_true (hv_profile_read_functions (profile, (HvMeasure){0, HV_EXCLUSIVE}, flat, NULL, NULL));
  g_assert_cmpfloat (graph->exclusive, ==, flat[function]);
}

static void
test_random (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (11);

  for (int round = 0; round < 20; round++) {
    g_autoptr (HvProfile) profile = make_random_run (random, 150, round % 2);
    HvViewport viewport = {g_rand_int_range (random, 300, 1600), g_rand_int_range (random, 200, 900)};
    g_autoptr (HvChart) chart = hv_call_graph_chart_new (profile, TIME, HV_NONE, viewport, NULL, NULL);

    for (HvFunctionId function = 1; function < N_FUNCTIONS; function++)
      check_function (profile, function);
    check_chart (chart);
  }
}

static void
test_function_without_cost (void)
{
  g_autoptr (HvProfile) profile = make_run ((const char *[]){"main 1", "main;idle 0", NULL});
  g_autoptr (HvChart) chart = hv_call_graph_chart_new (profile, TIME, find_function (profile, "idle"),
                                                       (HvViewport){600, 400}, NULL, NULL);

  assert_nodes (profile, "idle", 4, "0:idle=0");
  check_chart (chart);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/call-graph/recursion", test_recursion_counts_once);
  g_test_add_func ("/call-graph/gathered", test_small_ones_are_gathered);
  g_test_add_func ("/call-graph/random", test_random);
  g_test_add_func ("/call-graph/no-cost", test_function_without_cost);
  return g_test_run ();
}
