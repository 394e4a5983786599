/* Searches of any directed graph. */
#include "db/graph/graph-private.h"

static guint32
get_key (const void *keys, gsize stride, guint32 item)
{
  return *(const guint32 *) (gconstpointer) ((const char *) keys + item * stride);
}

HvBuckets
hv_buckets_make (const void *keys, gsize stride, guint32 n_items, guint32 n_keys)
{
  HvBuckets self = {g_new0 (guint32, (gsize) n_keys + 2), g_new0 (guint32, (gsize) n_items + 1)};

  for (guint32 i = 0; i < n_items; i++)
    if (get_key (keys, stride, i) != HV_NONE)
      self.first[get_key (keys, stride, i) + 2]++;
  for (guint32 key = 0; key < n_keys; key++)
    self.first[key + 2] += self.first[key + 1];
  for (guint32 i = 0; i < n_items; i++)
    if (get_key (keys, stride, i) != HV_NONE)
      self.items[self.first[get_key (keys, stride, i) + 1]++] = i;
  return self;
}

void
hv_buckets_clear (HvBuckets *self)
{
  g_free (self->first);
  g_free (self->items);
}

guint32 *
hv_order_vertices (const HvEdge *edges, guint32 n_edges, guint32 n)
{
  g_auto (HvBuckets) leaving = hv_buckets_make (&edges->from, sizeof *edges, n_edges, n);
  g_autofree guint32 *n_followed = g_new0 (guint32, n);
  g_autofree guint8 *reached = g_new0 (guint8, n);
  g_autofree guint32 *path = g_new (guint32, n);
  guint32 *order = g_new0 (guint32, n);
  guint32 n_left = n;

  for (guint32 start = 0; start < n; start++) {
    guint32 length = !reached[start];

    path[0] = start;
    reached[start] = TRUE;
    while (length > 0) {
      guint32 vertex = path[length - 1];

      if (n_followed[vertex] == hv_buckets_count (&leaving, vertex)) {
        order[--n_left] = path[--length];
        continue;
      }

      guint32 next = edges[hv_buckets_get (&leaving, vertex)[n_followed[vertex]++]].to;
      if (!reached[next])
        path[length++] = next;
      reached[next] = TRUE;
    }
  }
  return order;
}

/* Kosaraju's way: in that order, a vertex is on a cycle with all that reach it and are not yet taken. */
guint32 *
hv_find_cycles (const HvEdge *edges, guint32 n_edges, guint32 n)
{
  g_autofree guint32 *order = hv_order_vertices (edges, n_edges, n);
  g_auto (HvBuckets) entering = hv_buckets_make (&edges->to, sizeof *edges, n_edges, n);
  g_autofree guint32 *waiting = g_new (guint32, n);
  guint32 *cycle = g_new (guint32, n);

  for (guint32 vertex = 0; vertex < n; vertex++)
    cycle[vertex] = HV_NONE;
  for (guint32 i = 0; i < n; i++) {
    if (cycle[order[i]] != HV_NONE)
      continue;
    waiting[0] = cycle[order[i]] = order[i];
    for (guint32 n_waiting = 1; n_waiting > 0;) {
      guint32 vertex = waiting[--n_waiting];

      for (guint32 k = 0; k < hv_buckets_count (&entering, vertex); k++) {
        guint32 from = edges[hv_buckets_get (&entering, vertex)[k]].from;

        if (cycle[from] == HV_NONE) {
          cycle[from] = order[i];
          waiting[n_waiting++] = from;
        }
      }
    }
  }
  return cycle;
}
