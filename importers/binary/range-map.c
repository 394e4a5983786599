#include "importers/binary/range-map.h"

#include "base/order.h"

typedef struct {
  guint64 low;
  guint64 high;
  guint32 value;
  guint32 order;
} Entry;

struct _HvRangeMap {
  GArray *entries; /* once sealed, ascending and disjoint */
  gboolean sealed;
};

guint
hv_address_count_up_to (GArray *sorted, guint64 address)
{
  gsize stride = g_array_get_element_size (sorted);
  guint low = 0;
  guint high = sorted->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (*(const guint64 *) (sorted->data + middle * stride) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

HvRangeMap *
hv_range_map_new (void)
{
  HvRangeMap *self = g_new0 (HvRangeMap, 1);

  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  return self;
}

void
hv_range_map_free (HvRangeMap *self)
{
  if (self == NULL)
    return;
  g_array_unref (self->entries);
  g_free (self);
}

void
hv_range_map_add (HvRangeMap *self, guint64 low, guint64 high, guint32 value)
{
  Entry entry = {low, high, value, self->entries->len};

  g_assert (!self->sealed);
  if (low < high)
    g_array_append_val (self->entries, entry);
}

/* Ends the open entries that end by `limit`, and gives the addresses up to there to the latest of them. */
static void
advance (GTree *open, guint64 *position, guint64 limit, GArray *flat)
{
  GTreeNode *latest;

  while (*position < limit && (latest = g_tree_node_last (open)) != NULL) {
    const Entry *entry = g_tree_node_key (latest);

    if (entry->high > *position) {
      Entry piece = {*position, MIN (entry->high, limit), entry->value};

      g_array_append_val (flat, piece);
      *position = piece.high;
    }
    if (entry->high <= *position)
      g_tree_remove (open, entry);
  }
  *position = limit;
}

static int
compare_order (const void *a, const void *b)
{
  guint32 left = ((const Entry *) a)->order;
  guint32 right = ((const Entry *) b)->order;

  return (left > right) - (left < right);
}

static GArray *
flatten (GArray *sorted)
{
  GArray *flat = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_autoptr (GTree) open = g_tree_new (compare_order);
  guint64 position = 0;

  for (guint i = 0; i < sorted->len; i++) {
    Entry *entry = &g_array_index (sorted, Entry, i);

    advance (open, &position, entry->low, flat);
    g_tree_insert (open, entry, NULL);
  }
  advance (open, &position, G_MAXUINT64, flat);
  return flat;
}

static gboolean
is_flat (GArray *entries)
{
  for (guint i = 1; i < entries->len; i++)
    if (g_array_index (entries, Entry, i).low < g_array_index (entries, Entry, i - 1).high)
      return FALSE;
  return TRUE;
}

static void
seal (HvRangeMap *self)
{
  self->sealed = TRUE;
  if (!is_flat (self->entries))
    g_array_sort (self->entries, hv_compare_u64);
  if (!is_flat (self->entries)) {
    g_autoptr (GArray) sorted = self->entries;

    self->entries = flatten (sorted);
  }
}

gboolean
hv_range_map_find (HvRangeMap *self, guint64 address, guint32 *value)
{
  if (!self->sealed)
    seal (self);

  guint n = hv_address_count_up_to (self->entries, address);

  if (n == 0 || address >= g_array_index (self->entries, Entry, n - 1).high)
    return FALSE;
  if (value != NULL)
    *value = g_array_index (self->entries, Entry, n - 1).value;
  return TRUE;
}
