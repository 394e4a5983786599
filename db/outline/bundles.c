/* A frame counts for an interval of values of n. The bundles are the nodes of a segment tree over those
 * values: node k has the children 2k and 2k + 1, and the leaves come last. A frame is in the fewest nodes
 * that make up its interval, so those that count for one n are in its leaf and the nodes above it, each once.
 */
#include "db/outline/bundles.h"

/* Fewer frames are summed about as fast as their sums are looked up. */
#define MIN_KEPT 16
#define CACHE_ENTRY_SIZE 128

typedef struct {
  gsize *starts; /* of each node's frames, and their end */
  HvContextId *frames;
  guint32 first_number;
} Nodes;

struct _HvBundles {
  guint32 n_leaves;
  Nodes by_flavour[2];
  HvCache *cache;
};

/* Without `frames` it only counts. Nodes fill from their ends. */
static void
put_in_node (Nodes *nodes, gsize node, HvContextId frame)
{
  if (nodes->frames == NULL)
    nodes->starts[node]++;
  else
    nodes->frames[--nodes->starts[node]] = frame;
}

static void
put_all (Nodes *nodes, const HvListed *list, gsize n, HvFlavour flavour)
{
  for (gsize i = n; i-- > 0;) {
    gsize low = n + i, high = n + (flavour == HV_INCLUSIVE ? list[i].covered_at : n);

    for (; low < high; low /= 2, high /= 2) {
      if (low % 2 == 1)
        put_in_node (nodes, low++, list[i].frame);
      if (high % 2 == 1)
        put_in_node (nodes, --high, list[i].frame);
    }
  }
}

HvBundles *
hv_bundles_new (const HvListed *list, guint32 n, HvCache *cache, guint32 *next_number)
{
  HvBundles *self = g_new (HvBundles, 1);
  gsize n_nodes = 2 * (gsize) n;

  *self = (HvBundles){.n_leaves = n, .cache = cache};
  for (HvFlavour flavour = HV_INCLUSIVE; flavour <= HV_EXCLUSIVE; flavour++) {
    Nodes *nodes = &self->by_flavour[flavour];

    nodes->starts = g_new0 (gsize, n_nodes + 1);
    put_all (nodes, list, n, flavour);
    for (gsize node = 0; node < n_nodes; node++)
      nodes->starts[node + 1] += nodes->starts[node];
    nodes->frames = g_new (HvContextId, nodes->starts[n_nodes] + 1);
    put_all (nodes, list, n, flavour);
    nodes->first_number = *next_number;
    *next_number += n_nodes;
  }
  return self;
}

void
hv_bundles_free (HvBundles *self)
{
  for (HvFlavour flavour = HV_INCLUSIVE; flavour <= HV_EXCLUSIVE; flavour++) {
    g_free (self->by_flavour[flavour].starts);
    g_free (self->by_flavour[flavour].frames);
  }
  g_free (self);
}

static gboolean
join_node (const HvBundles *self, gsize node, const HvBundleCosts *costs, double *sums, GError **error)
{
  const Nodes *nodes = &self->by_flavour[costs->flavour];
  const HvContextId *frames = nodes->frames + nodes->starts[node];
  guint32 n = nodes->starts[node + 1] - nodes->starts[node];

  if (n < MIN_KEPT)
    return n == 0 || costs->func (frames, n, sums, costs->data, error);

  guint64 kind = (guint64) costs->metric * 4 + !!costs->of_calls * 2 + !!costs->by_location;
  guint64 key = kind << 32 | (nodes->first_number + node);
  double *kept = hv_cache_lookup (self->cache, key);
  gboolean done = TRUE;

  if (kept == NULL) {
    gsize size = ((gsize) costs->n_sums + 1) * sizeof *kept;

    kept = g_atomic_rc_box_alloc0 (size);
    done = costs->func (frames, n, kept, costs->data, error);
    if (done)
      hv_cache_insert (self->cache, key, kept, size + CACHE_ENTRY_SIZE, g_atomic_rc_box_release);
  }
  for (guint32 i = 0; done && i < costs->n_sums; i++)
    sums[i] = hv_aggregate (costs->aggregation, sums[i], kept[i]);
  g_atomic_rc_box_release (kept);
  return done;
}

gboolean
hv_bundles_join (const HvBundles *self, guint32 n, const HvBundleCosts *costs, double *sums, GError **error)
{
  for (gsize node = (gsize) self->n_leaves + n - 1; node > 0; node /= 2)
    if (!join_node (self, node, costs, sums, error))
      return FALSE;
  return TRUE;
}
