/* Chooses the tree. A graph may have exponentially many paths, so only the weightiest frame of each node is
 * sure to be unfolded, and the others are as far as a budget allows. */
#include "db/graph/graph-private.h"

/* Contexts beyond one for each call and line, and their values over all locations and metrics. */
#define MAX_EXTRA_CONTEXTS 100000
#define MIN_EXTRA_CONTEXTS 2000
#define MAX_EXTRA_VALUES 8000000
/* Of the run's weight: the least that an unfolded frame has, when not all can be. */
#define FIRST_THRESHOLD 1e-9
#define THRESHOLD_STEP 2
/* How far up a path is searched for recursion. */
#define MAX_SEARCHED_FRAMES 500

typedef struct {
  HvGraph *graph;
  guint32 *first_frame; /* by node: the latest that may be unfolded */
  guint64 n_contexts;
  guint64 max_contexts;
  double threshold;
} Attempt;

/* The contexts that unfolding a frame of the node adds. */
static guint32
count_children (const HvGraph *graph, guint32 node)
{
  guint32 n = hv_buckets_count (&graph->calls_by_caller, node);

  for (guint32 i = 0; i < hv_buckets_count (&graph->lines_by_node, node); i++)
    n += g_array_index (graph->lines, HvGraphLine, hv_buckets_get (&graph->lines_by_node, node)[i]).line != 0;
  return n;
}

static void
open_frame (Attempt *self, guint32 frame, guint32 node, double share)
{
  HvGraph *graph = self->graph;

  hv_graph_get_frame (graph, frame)->first_child = graph->frames->len;
  for (guint32 i = 0; i < hv_buckets_count (&graph->calls_by_caller, node); i++) {
    guint32 id = hv_buckets_get (&graph->calls_by_caller, node)[i];
    const HvGraphCall *call = hv_graph_get_call (graph, id);
    HvGraphFrame child = {frame, id, HV_NONE, HV_NONE, .weight = call->weight * share};

    if (!hv_graph_closes_cycle (graph, id)) {
      child.next = self->first_frame[call->callee];
      self->first_frame[call->callee] = graph->frames->len;
    }
    g_array_append_val (graph->frames, child);
  }
}

static gboolean
deserves_opening (const Attempt *self, guint32 frame, guint32 node, guint32 n_children)
{
  return n_children == 0 || frame == self->graph->home[node] ||
         hv_graph_get_frame (self->graph, frame)->weight >= self->threshold;
}

static guint32
find_weightiest (const HvGraph *graph, guint32 first)
{
  guint32 best = first;

  for (guint32 f = first; f != HV_NONE; f = hv_graph_get_frame (graph, f)->next)
    if (hv_graph_get_frame (graph, f)->weight >= hv_graph_get_frame (graph, best)->weight)
      best = f;
  return best;
}

/* FALSE when that would exceed the budget. */
static gboolean
open_node (Attempt *self, guint32 node)
{
  HvGraph *graph = self->graph;
  guint32 n_children = count_children (graph, node);
  double sum = 0;

  graph->home[node] = find_weightiest (graph, self->first_frame[node]);
  for (guint32 f = self->first_frame[node]; f != HV_NONE; f = hv_graph_get_frame (graph, f)->next)
    if (deserves_opening (self, f, node, n_children)) {
      sum += hv_graph_get_frame (graph, f)->weight;
      self->n_contexts += f != graph->home[node] ? n_children : 0;
    }
  if (self->n_contexts > self->max_contexts)
    return FALSE;
  for (guint32 f = self->first_frame[node]; f != HV_NONE; f = hv_graph_get_frame (graph, f)->next)
    if (deserves_opening (self, f, node, n_children))
      open_frame (self, f, node,
                  sum > 0 ? hv_graph_get_frame (graph, f)->weight / sum : f == graph->home[node]);
  return TRUE;
}

static gboolean
try_threshold (HvGraph *graph, double threshold, guint64 max_contexts)
{
  g_autofree guint32 *first_frame = g_new (guint32, graph->nodes->len);
  Attempt self = {graph, first_frame, 0, max_contexts, threshold};
  HvGraphFrame root = {HV_NONE, HV_NONE, HV_NONE, HV_NONE, .context = HV_ROOT, .weight = 1};

  g_array_append_val (g_array_set_size (graph->frames, 0), root);
  for (guint32 node = 0; node < graph->nodes->len; node++)
    first_frame[node] = node == HV_GRAPH_ROOT ? 0 : HV_NONE;
  for (guint32 i = 0; i < graph->nodes->len; i++)
    if (!open_node (&self, graph->order[i]))
      return FALSE;
  return TRUE;
}

static void
choose_frames (HvGraph *self, guint64 n_series)
{
  guint64 budget = CLAMP (MAX_EXTRA_VALUES / MAX (n_series, 1), MIN_EXTRA_CONTEXTS, MAX_EXTRA_CONTEXTS);
  double weightiest = G_MINDOUBLE / FIRST_THRESHOLD;

  for (guint32 call = 0; call < self->calls->len; call++)
    weightiest = MAX (weightiest, hv_graph_get_call (self, call)->weight);
  self->home = g_new (guint32, self->nodes->len);

  double threshold = 0;
  while (!try_threshold (self, threshold, budget))
    threshold = MAX (threshold * THRESHOLD_STEP, weightiest * FIRST_THRESHOLD);
}

static guint32
get_node (const HvGraph *self, guint32 frame)
{
  return frame == 0 ? HV_GRAPH_ROOT
                    : hv_graph_get_call (self, hv_graph_get_frame (self, frame)->call)->callee;
}

static HvEntryKind
classify_entry (const HvGraph *self, guint32 frame)
{
  const HvGraphNode *node = &g_array_index (self->nodes, HvGraphNode, get_node (self, frame));

  if (node->nested)
    return HV_ENTRY_RECURSIVE;
  for (guint n_above = 0; n_above < MAX_SEARCHED_FRAMES; n_above++) {
    frame = hv_graph_get_frame (self, frame)->parent;

    HvFunctionId caller = hv_graph_get_function (self, get_node (self, frame));
    if (caller == node->function)
      return n_above == 0 ? HV_ENTRY_RECURSIVE : HV_ENTRY_AGAIN_ON_PATH;
    if (self->cycle[caller] != self->cycle[node->function])
      return n_above == 0 ? HV_ENTRY_FROM_OUTSIDE : HV_ENTRY_FIRST_ON_PATH;
  }
  return HV_ENTRY_FIRST_ON_PATH;
}

static void
add_line_contexts (HvGraph *self, HvWriter *writer, HvGraphFrame *frame, guint32 node)
{
  frame->first_line = self->line_contexts->len;
  for (guint32 i = 0; i < hv_buckets_count (&self->lines_by_node, node); i++) {
    const HvGraphLine *line =
        &g_array_index (self->lines, HvGraphLine, hv_buckets_get (&self->lines_by_node, node)[i]);
    HvContextSpec spec = {frame->context, HV_CONTEXT_LINE, 0, line->file, line->line};
    HvContextId context =
        line->line != 0 ? hv_writer_merge_context (writer, &spec, line->line) : frame->context;

    g_array_append_val (self->line_contexts, context);
  }
}

static void
add_contexts (HvGraph *self, HvWriter *writer)
{
  for (guint32 f = 1; f < self->frames->len; f++) {
    HvGraphFrame *frame = hv_graph_get_frame (self, f);
    const HvGraphCall *call = hv_graph_get_call (self, frame->call);
    HvContextSpec spec = {hv_graph_get_frame (self, frame->parent)->context, HV_CONTEXT_FUNCTION,
                          hv_graph_get_function (self, call->callee), call->file, call->line};

    frame->context = hv_writer_merge_context (writer, &spec, (guint64) (frame->call + 1) << 32);
    frame->entry = classify_entry (self, f);
    if (frame->first_child != HV_NONE)
      add_line_contexts (self, writer, frame, call->callee);
  }
}

static void
index_frames (HvGraph *self)
{
  guint32 n = self->frames->len;
  g_autofree guint32 *keys = g_new (guint32, n);

  for (guint32 f = 0; f < n; f++)
    keys[f] = hv_graph_get_frame (self, f)->first_child != HV_NONE ? get_node (self, f) : HV_NONE;
  self->open_by_node = hv_buckets_make (keys, sizeof *keys, n, self->nodes->len);
  for (guint32 f = 0; f < n; f++)
    keys[f] = f > 0 ? hv_graph_get_function (self, get_node (self, f)) : HV_NONE;
  self->frames_by_function = hv_buckets_make (keys, sizeof *keys, n, self->n_functions);
  self->frames_by_call =
      hv_buckets_make (&hv_graph_get_frame (self, 0)->call, sizeof (HvGraphFrame), n, self->calls->len);
}

/* A leaf with many callers is still exact, as long as it has no lines to divide among them. */
static gboolean
is_estimate (const HvGraph *self)
{
  g_autofree guint8 *called = g_new0 (guint8, self->nodes->len);

  for (guint32 call = 0; call < self->calls->len; call++) {
    guint32 callee = hv_graph_get_call (self, call)->callee;

    if (called[callee] && count_children (self, callee) > 0)
      return TRUE;
    called[callee] = TRUE;
  }
  return FALSE;
}

gboolean
hv_graph_unfold (HvGraph *self, HvWriter *writer, guint64 n_series)
{
  hv_graph_arrange (self);
  choose_frames (self, n_series);
  add_contexts (self, writer);
  index_frames (self);
  return is_estimate (self);
}
