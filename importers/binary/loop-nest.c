#include "importers/binary/loop-nest.h"

#define NONE G_MAXUINT32
/* An edge is looked at again for each loop that it enters from the side. */
#define STEPS_PER_EDGE 64

typedef struct {
  guint32 next_out; /* the edge to follow next */
  guint32 first_in; /* a list of edges, linked by Finder.next_in */
  guint32 number;   /* in preorder, from 1 */
  guint32 last;     /* the highest number below it */
  guint32 leader;   /* towards the header of the outermost loop found around it so far */
} Node;

typedef struct {
  const HvBlockEdge *edges;
  guint32 n_edges;
  Node *nodes;
  guint32 *next_in;
  GArray *preorder; /* blocks */
  GArray *stack;    /* blocks */
  guint64 steps;
  HvLoopNest *nest;
} Finder;

static guint32
pop (GArray *stack)
{
  guint32 top = g_array_index (stack, guint32, stack->len - 1);

  g_array_set_size (stack, stack->len - 1);
  return top;
}

static void
link_edge (Finder *self, guint32 edge, guint32 block)
{
  self->next_in[edge] = self->nodes[block].first_in;
  self->nodes[block].first_in = edge;
}

static void
enter (Finder *self, guint32 block)
{
  g_array_append_val (self->preorder, block);
  g_array_append_val (self->stack, block);
  self->nodes[block].number = self->preorder->len;
}

static void
search_from (Finder *self, guint32 root)
{
  if (self->nodes[root].number != 0)
    return;
  enter (self, root);
  while (self->stack->len > 0) {
    guint32 block = g_array_index (self->stack, guint32, self->stack->len - 1);
    guint32 edge = self->nodes[block].next_out++;

    if (edge >= self->n_edges || self->edges[edge].from != block) {
      self->nodes[pop (self->stack)].last = self->preorder->len;
      continue;
    }

    guint32 to = self->edges[edge].to;

    if (self->nodes[to].number == 0)
      enter (self, to);
    /* Padding and exception handlers, which the entry does not reach, are no way into its loops. */
    if (self->nodes[to].number >= self->nodes[root].number)
      link_edge (self, edge, to);
  }
}

static gboolean
is_below (const Finder *self, guint32 block, guint32 ancestor)
{
  return self->nodes[block].number >= self->nodes[ancestor].number &&
         self->nodes[block].number <= self->nodes[ancestor].last;
}

static guint32
find_leader (Node *nodes, guint32 block)
{
  while (nodes[block].leader != block) {
    nodes[block].leader = nodes[nodes[block].leader].leader;
    block = nodes[block].leader;
  }
  return block;
}

/* Puts `block`, or the outermost loop around it, into the loop of `header`. */
static void
absorb (Finder *self, guint32 block, guint32 header)
{
  HvLoopNest *nest = self->nest;

  if (nest->loop_of[header] == 0) {
    nest->loop_of[header] = ++nest->n_loops;
    nest->header_of[nest->n_loops] = header;
  }
  block = find_leader (self->nodes, block);
  if (block == header)
    return;
  if (nest->loop_of[block] != 0)
    nest->parent_of[nest->loop_of[block]] = nest->n_loops;
  else
    nest->loop_of[block] = nest->n_loops;
  self->nodes[block].leader = header;
  g_array_append_val (self->stack, block);
}

/* Walks backwards from the back edges to `header`, if it has any. */
static void
collect_loop (Finder *self, guint32 header)
{
  for (guint32 edge = self->nodes[header].first_in; edge != NONE; edge = self->next_in[edge])
    if (is_below (self, self->edges[edge].from, header))
      absorb (self, self->edges[edge].from, header);
  while (self->stack->len > 0) {
    guint32 next = self->nodes[pop (self->stack)].first_in;

    for (guint32 edge = next; edge != NONE; edge = next, self->steps++) {
      next = self->next_in[edge];
      if (is_below (self, self->edges[edge].from, header))
        absorb (self, self->edges[edge].from, header);
      else
        link_edge (self, edge, header); /* a second entry, whose source may be in a loop further out */
    }
  }
}

HvLoopNest *
hv_loop_nest_new (const HvControlFlow *flow)
{
  guint32 n = flow->n_blocks;
  g_autoptr (HvLoopNest) nest = g_new0 (HvLoopNest, 1);
  g_autofree Node *nodes = g_new0 (Node, n);
  g_autofree guint32 *next_in = g_new (guint32, flow->edges->len);
  g_autoptr (GArray) preorder = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (guint32));
  Finder finder = {
      (HvBlockEdge *) flow->edges->data, flow->edges->len, nodes, next_in, preorder, stack, 0, nest};

  nest->loop_of = g_new0 (guint32, n);
  nest->parent_of = g_new0 (guint32, n + 1);
  nest->header_of = g_new0 (guint32, n + 1);
  for (guint32 block = 0; block < n; block++)
    nodes[block] = (Node){.next_out = finder.n_edges, .first_in = NONE, .leader = block};
  for (guint32 edge = finder.n_edges; edge-- > 0;)
    nodes[finder.edges[edge].from].next_out = edge;
  search_from (&finder, flow->entry);
  for (guint32 block = 0; block < n; block++)
    search_from (&finder, block);
  for (guint32 i = n; i-- > 0;) {
    collect_loop (&finder, g_array_index (preorder, guint32, i));
    if (finder.steps > (guint64) finder.n_edges * STEPS_PER_EDGE)
      return NULL;
  }
  return g_steal_pointer (&nest);
}

void
hv_loop_nest_free (HvLoopNest *self)
{
  g_free (self->loop_of);
  g_free (self->parent_of);
  g_free (self->header_of);
  g_free (self);
}
