#include "db/statistics/stacks.h"

#include "db/statistics/parties.h"
#include "db/trace/map.h"
#include "db/trace/parallel.h"
#include "db/trace/ranges.h"

#define MAX_LABEL_LENGTH 120

/* A branch, before they are in order. Parents come before their children. */
typedef struct {
  HvContextId context;
  guint32 parent;
  guint32 n_here, n_locations;
  guint32 size;                      /* in branches, with those below it */
  guint32 place, next_place;         /* among the branches: its own, and its next child's */
  guint32 next_here, next_for_child; /* among the locations */
} Node;

typedef struct {
  const HvTree *tree;
  GArray *nodes;
  HvMap by_context;
  GArray *missing;
} Builder;

static Node *
get_node (const Builder *self, guint32 index)
{
  return &g_array_index (self->nodes, Node, index);
}

static guint32
add_stack (Builder *self, HvContextId context)
{
  guint32 node;

  g_array_set_size (self->missing, 0);
  for (; (node = hv_map_lookup (&self->by_context, context)) == HV_NONE;
       context = self->tree->parent[context])
    if (hv_context_kind_is_frame (self->tree->kind[context]))
      g_array_append_val (self->missing, context);
  for (guint i = self->missing->len; i-- > 0;) {
    Node child = {g_array_index (self->missing, HvContextId, i), node};

    node = self->nodes->len;
    hv_map_insert (&self->by_context, child.context, node);
    g_array_append_val (self->nodes, child);
  }
  get_node (self, node)->n_here++;
  return node;
}

/* No node has more locations than its parent, so parents stay before their children. */
static gint
compare_nodes (gconstpointer first, gconstpointer second, gpointer builder)
{
  const Node *a = get_node (builder, *(const guint32 *) first),
             *b = get_node (builder, *(const guint32 *) second);

  if (a->n_locations != b->n_locations)
    return a->n_locations > b->n_locations ? -1 : 1;
  return (a->context > b->context) - (a->context < b->context);
}

static void
lay_out (Builder *self, HvStacks *stacks)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 i = self->nodes->len; i-- > 0;) {
    Node *node = get_node (self, i);

    node->n_locations += node->n_here;
    node->size++;
    if (i > 0) {
      get_node (self, node->parent)->n_locations += node->n_locations;
      get_node (self, node->parent)->size += node->size;
    }
    g_array_append_val (order, i);
  }
  g_array_sort_with_data (order, compare_nodes, self);

  stacks->n_branches = self->nodes->len;
  stacks->branches = g_new0 (HvStackBranch, stacks->n_branches);
  for (guint32 i = 0; i < order->len; i++) {
    Node *node = get_node (self, g_array_index (order, guint32, i));
    Node *parent = i > 0 ? get_node (self, node->parent) : NULL;

    if (parent != NULL) {
      node->place = parent->next_place;
      node->next_here = parent->next_for_child;
      parent->next_place += node->size;
      parent->next_for_child += node->n_locations;
    }
    node->next_place = node->place + 1;
    node->next_for_child = node->next_here + node->n_here;
    stacks->branches[node->place] =
        (HvStackBranch){node->context,
                        parent != NULL ? parent->place : HV_NONE,
                        node->place + node->size,
                        parent != NULL ? stacks->branches[parent->place].depth + 1 : 0,
                        stacks->locations + node->next_here,
                        node->n_locations,
                        node->n_here};
  }
}

HvStacks *
hv_stacks_merge (HvDb *db, gint64 time, const HvLocationId *locations, const HvContextId *contexts, guint32 n)
{
  HvStacks *stacks = g_memdup2 (&(HvStacks){time}, sizeof (HvStacks));
  g_autoptr (GArray) nodes = g_array_new (FALSE, FALSE, sizeof (Node));
  g_autoptr (GArray) missing = g_array_new (FALSE, FALSE, sizeof (HvContextId));
  g_autofree guint32 *tips = g_new (guint32, n);
  Builder self = {hv_db_get_tree (db), nodes, .missing = missing};

  hv_map_init (&self.by_context);
  hv_map_insert (&self.by_context, HV_ROOT, 0);
  g_array_append_vals (nodes, &(Node){HV_ROOT, HV_NONE}, 1);
  for (guint32 i = 0; i < n; i++)
    tips[i] = add_stack (&self, contexts[i]);
  hv_map_clear (&self.by_context);

  stacks->locations = g_new (HvLocationId, (gsize) n + 1);
  lay_out (&self, stacks);
  for (guint32 i = 0; i < n; i++)
    stacks->locations[get_node (&self, tips[i])->next_here++] = locations[i];
  return stacks;
}

static gboolean
keep_context (G_GNUC_UNUSED gint64 time, HvContextId now, gpointer context, G_GNUC_UNUSED GError **error)
{
  *(HvContextId *) context = now;
  return TRUE;
}

typedef struct {
  HvDb *db;
  const HvLocationId *locations;
  HvTimeRange instant;
  HvContextId *contexts;
} Reading;

static gboolean
read_context (gsize index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  const Reading *self = data;

  return hv_trace_walk_changes (self->db, self->locations[index], self->instant, keep_context,
                                &self->contexts[index], error);
}

HvStacks *
hv_stacks_new (HvDb *db, const HvLocationSet *locations, gint64 time, GCancellable *cancellable,
               GError **error)
{
  g_autoptr (HvLocationSet) all = locations == NULL ? hv_location_set_new_all (db) : NULL;
  g_autoptr (HvParties) threads = hv_parties_new (db, locations != NULL ? locations : all, HV_BY_THREAD);
  guint32 n;
  const HvLocationId *ids = hv_parties_get_members (threads, 0, HV_NONE, &n);
  g_autofree HvContextId *contexts = g_new0 (HvContextId, n);
  HvTimeRange instant = {CLAMP (time, 0, G_MAXINT64 - 1), CLAMP (time, 0, G_MAXINT64 - 1) + 1};

  if (!hv_trace_parallel (n, read_context, &(Reading){db, ids, instant, contexts}, cancellable, error))
    return NULL;
  return hv_stacks_merge (db, time, ids, contexts, n);
}

void
hv_stacks_free (HvStacks *self)
{
  g_free (self->branches);
  g_free (self->locations);
  g_free (self);
}

char *
hv_stack_branch_dup_label (const HvStackBranch *self, HvDb *db)
{
  g_autofree char *ranks = hv_dup_rank_list (db, self->locations, self->n_locations, MAX_LABEL_LENGTH);

  return g_strdup_printf ("%u: [%s]", self->n_locations, ranks);
}
