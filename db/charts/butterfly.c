#include "db/charts/butterfly.h"

#include "db/charts/frames-private.h"
#include "db/hosts.h"
#include "db/profile/given.h"

#include <math.h>

/* A column shows this many functions even when they are below the least share. */
#define MIN_ROWS 3

/* Some cost that passes through a frame. */
typedef struct {
  HvContextId frame;
  guint node; /* the one it comes from, and once its column is made, the one it is in */
  double value;
} Flow;

typedef struct {
  const HvButterflyQuestion *question;
  const HvFrames *frames;
  HvFunctionId function;
  HvButterfly *graph;
  const HvContextId *callers;
  const double *costs; /* what flows into a callee */
} Builder;

static HvFunctionId
find_hot_function (const HvFrames *frames)
{
  const HvTree *tree = frames->tree;
  HvContextId at = HV_ROOT;

  for (;;) {
    HvContextId end = tree->end[at];
    HvContextId best = HV_NONE;

    for (HvContextId c = hv_frames_find (tree, at + 1, end); c < end;
         c = hv_frames_find (tree, tree->end[c], end))
      if (best == HV_NONE || frames->size[c] > frames->size[best])
        best = c;
    /* A function with no callees to speak of would make a dull start. */
    if (at != HV_ROOT && (best == HV_NONE || frames->size[best] < frames->size[at] / 2 ||
                          fabs (frames->own[best]) > frames->size[best] / 2))
      return tree->function[at];
    at = best;
  }
}

/* NULL, or what the input says that each frame adds to the cost of its call. */
static const double *
get_given (const HvFrames *frames)
{
  return frames->costs != NULL ? frames->costs->calls : NULL;
}

static gboolean
is_call_of (const HvTree *tree, HvContextId context, HvFunctionId function)
{
  return tree->function[context] == function && hv_context_kind_is_frame (tree->kind[context]);
}

static void
add_flow (GArray *flows, HvContextId frame, guint node, double value)
{
  Flow flow = {frame, node, value};

  if (value != 0)
    g_array_append_val (flows, flow);
}

static void
step_to_caller (const Builder *self, Flow flow, GArray *next)
{
  HvContextId caller = self->callers[flow.frame];

  if (caller != HV_ROOT)
    add_flow (next, caller, flow.node, flow.value);
}

static void
step_to_callees (const Builder *self, Flow flow, GArray *next)
{
  const HvTree *tree = self->frames->tree;

  for (HvContextId c = flow.frame + 1; c < tree->end[flow.frame];) {
    if (tree->function[c] == tree->function[flow.frame]) {
      c++; /* a loop, a line, or a call of itself */
      continue;
    }
    if (tree->function[c] != self->function)
      add_flow (next, c, flow.node, self->costs[c]);
    c = tree->end[c];
  }
}

/* Keeps the `n` nodes of the greatest magnitude, in order. */
static void
keep_if_large (GArray *largest, HvCallNode node, guint n)
{
  guint at = largest->len;

  while (at > 0 && fabs (g_array_index (largest, HvCallNode, at - 1).value) < fabs (node.value))
    at--;
  if (at < n)
    g_array_insert_val (largest, at, node);
  g_array_set_size (largest, MIN (largest->len, n));
}

/* The nodes of a column, from the cost that passes through each function. */
static GArray *
choose_nodes (const Builder *self, int column, const double *sums)
{
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (HvCallNode));
  double least = fabs (g_array_index (self->graph->nodes, HvCallNode, 0).value) * self->question->min_share;
  guint32 n_functions = 0;

  for (HvFunctionId f = 0; f < self->frames->n_functions; f++)
    if (sums[f] != 0) {
      keep_if_large (nodes, (HvCallNode){column, f, 0, sums[f]}, self->question->max_rows);
      n_functions++;
    }

  guint n = nodes->len;
  while (n > (ABS (column) == 1 ? MIN_ROWS : 1) &&
         fabs (g_array_index (nodes, HvCallNode, n - 1).value) < least)
    n--;
  if (n_functions <= MIN (n + 1, nodes->len))
    return nodes;

  n = MIN (n, self->question->max_rows - 1);
  g_array_set_size (nodes, n + 1);
  g_array_index (nodes, HvCallNode, n) = (HvCallNode){column, HV_NONE, n_functions - n, 0};
  return nodes;
}

static guint
find_node (const GArray *nodes, HvFunctionId function)
{
  guint i = 0;

  while (i < nodes->len && g_array_index (nodes, HvCallNode, i).function != function &&
         g_array_index (nodes, HvCallNode, i).function != HV_NONE)
    i++;
  return i;
}

/* Adds a column with its edges, and leaves in `flows` those that go on: the ones not gathered. */
static void
add_column (Builder *self, int column, GArray *flows)
{
  const HvFunctionId *functions = self->frames->tree->function;
  g_autofree double *sums = g_new0 (double, self->frames->n_functions);

  for (guint i = 0; i < flows->len; i++)
    sums[functions[g_array_index (flows, Flow, i).frame]] += g_array_index (flows, Flow, i).value;

  g_autoptr (GArray) nodes = choose_nodes (self, column, sums);
  guint first = self->graph->nodes->len;
  g_autofree double *edges = g_new0 (double, (gsize) first * nodes->len + 1);
  guint n_kept = 0;

  for (guint i = 0; i < flows->len; i++) {
    Flow flow = g_array_index (flows, Flow, i);
    guint row = find_node (nodes, functions[flow.frame]);

    if (row == nodes->len) /* its function's costs cancel out */
      continue;
    edges[row * first + flow.node] += flow.value;
    if (g_array_index (nodes, HvCallNode, row).n_gathered > 0)
      g_array_index (nodes, HvCallNode, row).value += flow.value;
    else
      g_array_index (flows, Flow, n_kept++) = (Flow){flow.frame, first + row, flow.value};
  }
  g_array_set_size (flows, n_kept);
  g_array_append_vals (self->graph->nodes, nodes->data, nodes->len);

  for (guint row = 0; row < nodes->len; row++)
    for (guint from = 0; from < first; from++) {
      HvCallEdge edge = {column < 0 ? first + row : from, column < 0 ? from : first + row,
                         edges[row * first + from]};

      if (edge.value != 0)
        g_array_append_val (self->graph->edges, edge);
    }
}

/* `direction` is -1 for callers and 1 for callees. */
static gboolean
add_side (Builder *self, int direction, GArray *start, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) flows = g_array_ref (start);

  for (guint distance = 1; distance <= self->question->max_distance && flows->len > 0; distance++) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;

    GArray *next = g_array_new (FALSE, FALSE, sizeof (Flow));
    for (guint i = 0; i < flows->len; i++)
      (direction < 0 ? step_to_caller : step_to_callees) (self, g_array_index (flows, Flow, i), next);
    g_array_unref (flows);
    flows = next;
    add_column (self, direction * (int) distance, flows);
  }
  return TRUE;
}

/* Adds the function's own node, and lists where the two sides start. */
static void
find_calls (Builder *self, GArray *outermost, GArray *heads)
{
  const HvFrames *frames = self->frames;
  const HvTree *tree = frames->tree;
  HvCallNode node = {.function = self->function};
  HvContextId outer_end = 0;
  HvContextId nested_end = 0;
  const double *given = get_given (frames);

  for (HvContextId c = 1; c < tree->n; c++) {
    if (!is_call_of (tree, c, self->function))
      continue;
    self->graph->exclusive += frames->own[c];
    if (tree->function[tree->parent[c]] != self->function)
      add_flow (heads, c, 0, given != NULL ? 1 : frames->size[c]);

    double cost = given != NULL ? given[c] : c >= outer_end ? frames->inclusive[c] : 0;
    node.value += cost;
    add_flow (outermost, c, 0, cost);
    if (c >= outer_end) {
      outer_end = tree->end[c];
    } else if (c >= nested_end) {
      nested_end = tree->end[c];
      self->graph->recursive += frames->inclusive[c];
    }
  }
  g_array_append_val (self->graph->nodes, node);
}

/* For each frame, the nearest one above it of another function. */
static HvContextId *
dup_other_callers (const HvFrames *frames)
{
  const HvTree *tree = frames->tree;
  HvContextId *callers = hv_tree_dup_hosts (tree);

  for (HvContextId c = 1; c < tree->n; c++)
    if (callers[c] != HV_ROOT && tree->function[callers[c]] == tree->function[c])
      callers[c] = callers[callers[c]];
  return callers;
}

/* Inclusive costs without what lies in calls of `function`; given ones as they are. */
static double *
dup_costs_outside (HvProfile *profile, const HvFrames *frames, HvFunctionId function)
{
  const HvTree *tree = frames->tree;
  double *costs = g_new0 (double, tree->n);

  for (HvContextId c = tree->n - 1; c > HV_ROOT; c--) {
    costs[c] += hv_context_kind_is_frame (tree->kind[c]) ? frames->own[c] : 0;
    if (!is_call_of (tree, c, function))
      costs[tree->parent[c]] += costs[c];
  }
  for (HvContextId c = 1; get_given (frames) != NULL && c < tree->n; c++)
    if (!hv_profile_is_recursive_call (profile, frames->costs, c))
      costs[c] = get_given (frames)[c];
  return costs;
}

HvButterfly *
hv_butterfly_read (HvProfile *profile, const HvButterflyQuestion *question, GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (HvFrames) frames = hv_frames_read (profile, question->measure, "call graph", cancellable, error);
  if (frames == NULL)
    return NULL;

  g_autoptr (HvButterfly) graph = g_new0 (HvButterfly, 1);
  g_autoptr (GArray) outermost = g_array_new (FALSE, FALSE, sizeof (Flow));
  g_autoptr (GArray) heads = g_array_new (FALSE, FALSE, sizeof (Flow));
  Builder builder = {question, frames, question->function, graph};

  graph->nodes = g_array_new (FALSE, FALSE, sizeof (HvCallNode));
  graph->edges = g_array_new (FALSE, FALSE, sizeof (HvCallEdge));
  graph->total = frames->inclusive[HV_ROOT];
  if (builder.function == HV_NONE || builder.function == frames->tree->function[HV_ROOT])
    builder.function = find_hot_function (frames);

  g_autofree HvContextId *callers = dup_other_callers (frames);
  g_autofree double *costs = dup_costs_outside (profile, frames, builder.function);
  builder.callers = callers;
  builder.costs = costs;
  find_calls (&builder, outermost, heads);
  if (!add_side (&builder, -1, outermost, cancellable, error) ||
      !add_side (&builder, 1, heads, cancellable, error))
    return NULL;
  return g_steal_pointer (&graph);
}

void
hv_butterfly_free (HvButterfly *self)
{
  g_array_unref (self->nodes);
  g_array_unref (self->edges);
  g_free (self);
}
