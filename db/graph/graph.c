/* Collects a graph, and puts its nodes in an order in which only calls that close a cycle lead back. */
#include "db/graph/graph-private.h"

#include <math.h>

/* So that sums of weights are finite. */
#define MAX_WEIGHT 1e200

HvGraph *
hv_graph_new (void)
{
  HvGraph *self = g_new0 (HvGraph, 1);

  self->nodes = g_array_new (FALSE, FALSE, sizeof (HvGraphNode));
  self->calls = g_array_sized_new (FALSE, FALSE, sizeof (HvGraphCall), 1);
  self->lines = g_array_sized_new (FALSE, FALSE, sizeof (HvGraphLine), 1);
  self->frames = g_array_new (FALSE, FALSE, sizeof (HvGraphFrame));
  self->line_contexts = g_array_new (FALSE, FALSE, sizeof (HvContextId));
  hv_graph_add_node (self, 0, FALSE);
  return self;
}

void
hv_graph_free (HvGraph *self)
{
  g_array_unref (self->nodes);
  g_array_unref (self->calls);
  g_array_unref (self->lines);
  g_array_unref (self->frames);
  g_array_unref (self->line_contexts);
  hv_buckets_clear (&self->calls_by_caller);
  hv_buckets_clear (&self->lines_by_node);
  hv_buckets_clear (&self->open_by_node);
  hv_buckets_clear (&self->frames_by_call);
  hv_buckets_clear (&self->frames_by_function);
  g_free (self->order);
  g_free (self->place);
  g_free (self->cycle);
  g_free (self->home);
  g_free (self);
}

guint32
hv_graph_add_node (HvGraph *self, HvFunctionId function, gboolean nested)
{
  HvGraphNode node = {function, nested};

  self->n_functions = MAX (self->n_functions, function + 1);
  return g_array_append_val (self->nodes, node)->len - 1;
}

guint32
hv_graph_add_call (HvGraph *self, const HvGraphCall *call)
{
  g_assert (call->caller < self->nodes->len && call->callee < self->nodes->len &&
            call->callee != HV_GRAPH_ROOT);

  HvGraphCall copy = *call;
  copy.weight = fmin (fmax (call->weight, 0), MAX_WEIGHT);
  return g_array_append_val (self->calls, copy)->len - 1;
}

guint32
hv_graph_add_line (HvGraph *self, const HvGraphLine *line)
{
  g_assert (line->node < self->nodes->len && line->node != HV_GRAPH_ROOT);
  return g_array_append_vals (self->lines, line, 1)->len - 1;
}

static gint
compare_weights (gconstpointer first, gconstpointer second)
{
  const HvGraphCall *a = first;
  const HvGraphCall *b = second;

  return (a->weight < b->weight) - (a->weight > b->weight);
}

/* A search that follows weighty calls first takes the light ones for those that close cycles. */
static guint32 *
order_nodes (const HvGraph *self)
{
  g_autoptr (GArray) calls = g_array_copy (self->calls);
  g_autofree HvEdge *edges = g_new0 (HvEdge, calls->len + 1);

  g_array_sort (calls, compare_weights);
  for (guint32 i = 0; i < calls->len; i++)
    edges[i] =
        (HvEdge){g_array_index (calls, HvGraphCall, i).caller, g_array_index (calls, HvGraphCall, i).callee};
  return hv_order_vertices (edges, calls->len, self->nodes->len);
}

static void
set_order (HvGraph *self)
{
  g_free (self->order);
  self->order = order_nodes (self);
  for (guint32 i = 0; i < self->nodes->len; i++)
    self->place[self->order[i]] = i;
}

/* What the root does not reach comes before it in the order. Returns whether there was any. */
static gboolean
call_unreached (HvGraph *self)
{
  g_autofree guint8 *called = g_new0 (guint8, self->nodes->len);

  for (guint32 call = 0; call < self->n_given_calls; call++)
    called[hv_graph_get_call (self, call)->callee] |= !hv_graph_closes_cycle (self, call);
  for (guint32 i = 0; i < self->place[HV_GRAPH_ROOT]; i++)
    if (!called[self->order[i]])
      hv_graph_add_call (self, &(HvGraphCall){.caller = HV_GRAPH_ROOT, .callee = self->order[i]});
  return self->place[HV_GRAPH_ROOT] > 0;
}

static guint32 *
find_cycles_of_functions (const HvGraph *self)
{
  g_autofree HvEdge *edges = g_new0 (HvEdge, self->calls->len + 1);

  for (guint32 i = 0; i < self->calls->len; i++)
    edges[i] = (HvEdge){hv_graph_get_function (self, hv_graph_get_call (self, i)->caller),
                        hv_graph_get_function (self, hv_graph_get_call (self, i)->callee)};
  return hv_find_cycles (edges, self->calls->len, self->n_functions);
}

void
hv_graph_arrange (HvGraph *self)
{
  guint32 n = self->nodes->len;

  self->n_given_calls = self->calls->len;
  self->place = g_new (guint32, n);
  set_order (self);
  if (call_unreached (self))
    set_order (self);
  self->calls_by_caller =
      hv_buckets_make (&hv_graph_get_call (self, 0)->caller, sizeof (HvGraphCall), self->calls->len, n);
  self->lines_by_node = hv_buckets_make (&g_array_index (self->lines, HvGraphLine, 0).node,
                                         sizeof (HvGraphLine), self->lines->len, n);
  self->cycle = find_cycles_of_functions (self);
}

guint32
hv_graph_find_weightiest (const HvGraph *self, const guint32 *frames, guint32 n)
{
  guint32 best = 0;

  for (guint32 i = 1; i < n; i++)
    if (hv_graph_get_frame (self, frames[i])->weight > hv_graph_get_frame (self, frames[best])->weight)
      best = i;
  return best;
}

HvContextId
hv_graph_get_context (const HvGraph *self, guint32 call)
{
  const guint32 *frames = hv_buckets_get (&self->frames_by_call, call);
  guint32 best = hv_graph_find_weightiest (self, frames, hv_buckets_count (&self->frames_by_call, call));

  return hv_graph_get_frame (self, frames[best])->context;
}
