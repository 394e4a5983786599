/* What the files of db/graph/ share. */
#pragma once

#include "db/graph/graph.h"

/* Items by a key: those of key k are items[first[k]] to items[first[k + 1] - 1], ascending. */
typedef struct {
  guint32 *first;
  guint32 *items;
} HvBuckets;

/* Item i has the key at `keys` + i * `stride` bytes; HV_NONE leaves it out. */
HvBuckets hv_buckets_make (const void *keys, gsize stride, guint32 n_items, guint32 n_keys);
void hv_buckets_clear (HvBuckets *self);

static inline guint32
hv_buckets_count (const HvBuckets *self, guint32 key)
{
  return self->first[key + 1] - self->first[key];
}

static inline const guint32 *
hv_buckets_get (const HvBuckets *self, guint32 key)
{
  return self->items + self->first[key];
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvBuckets, hv_buckets_clear)

/* The ends of a graph's edges. */
typedef struct {
  guint32 from;
  guint32 to;
} HvEdge;

/* The `n` vertices in reverse postorder of a search that starts at 0, then at each one not yet reached, and
 * follows earlier edges first. Only an edge that closes a cycle leads to an earlier vertex. */
guint32 *hv_order_vertices (const HvEdge *edges, guint32 n_edges, guint32 n);
/* For each vertex, a vertex that stands for all those on a cycle with it. */
guint32 *hv_find_cycles (const HvEdge *edges, guint32 n_edges, guint32 n);

typedef struct {
  HvFunctionId function;
  gboolean nested;
} HvGraphNode;

/* How sure it is that a frame is no recursive call, surest first. */
typedef enum {
  HV_ENTRY_FROM_OUTSIDE, /* the caller is on no cycle with it */
  HV_ENTRY_FIRST_ON_PATH,
  HV_ENTRY_AGAIN_ON_PATH,
  HV_ENTRY_RECURSIVE,
} HvEntryKind;

/* A frame of the tree: one of the places where a call was unfolded. */
typedef struct {
  guint32 parent;
  guint32 call;
  guint32 next;        /* of the same node, or HV_NONE */
  guint32 first_child; /* one for each call that its node makes; HV_NONE when it was not unfolded */
  guint32 first_line;  /* in `line_contexts` */
  HvContextId context;
  HvEntryKind entry;
  double weight;
} HvGraphFrame;

struct _HvGraph {
  GArray *nodes;         /* HvGraphNode */
  GArray *calls;         /* HvGraphCall */
  GArray *lines;         /* HvGraphLine */
  guint32 n_given_calls; /* the others lead from the root to what no call reaches */
  guint32 n_functions;

  /* Made by unfolding: */
  HvBuckets calls_by_caller;
  HvBuckets lines_by_node;
  guint32 *order; /* of nodes, callers first */
  guint32 *place; /* of each node in `order` */
  guint32 *cycle; /* by function, as from hv_find_cycles() */
  GArray *frames; /* HvGraphFrame, parents first; 0 is the root */
  GArray *line_contexts;
  HvBuckets open_by_node; /* unfolded frames */
  HvBuckets frames_by_call;
  HvBuckets frames_by_function;
  guint32 *home; /* by node: its weightiest frame, which is always unfolded */
};

static inline const HvGraphCall *
hv_graph_get_call (const HvGraph *self, guint32 call)
{
  return &g_array_index (self->calls, HvGraphCall, call);
}

static inline HvGraphFrame *
hv_graph_get_frame (const HvGraph *self, guint32 frame)
{
  return &g_array_index (self->frames, HvGraphFrame, frame);
}

static inline HvFunctionId
hv_graph_get_function (const HvGraph *self, guint32 node)
{
  return g_array_index (self->nodes, HvGraphNode, node).function;
}

/* Such a call gets frames, but nothing is unfolded below them. */
static inline gboolean
hv_graph_closes_cycle (const HvGraph *self, guint32 call)
{
  return self->place[hv_graph_get_call (self, call)->callee] <=
         self->place[hv_graph_get_call (self, call)->caller];
}

/* Which of `n` frames, one or more, is the weightiest. */
guint32 hv_graph_find_weightiest (const HvGraph *self, const guint32 *frames, guint32 n);

/* Fills in `calls_by_caller`, `lines_by_node`, `order`, `place` and `cycle`. */
void hv_graph_arrange (HvGraph *self);
