#include "importers/otf2/table.h"

#include "base/order.h"

#include <string.h>

void
hv_otf2_table_init (HvOtf2Table *self, gsize item_size, GDestroyNotify clear_item)
{
  *self = (HvOtf2Table){.items = g_array_sized_new (FALSE, FALSE, item_size, 1), .item_size = item_size};
  g_array_set_clear_func (self->items, clear_item);
}

void
hv_otf2_table_clear (HvOtf2Table *self)
{
  g_clear_pointer (&self->items, g_array_unref);
  g_clear_pointer (&self->direct, g_free);
}

static guint64
id_at (const HvOtf2Table *self, guint32 index)
{
  return *(const guint64 *) hv_otf2_table_at (self, index);
}

/* Repeats are swapped to the end, where the array's own clear function frees them. */
static void
drop_repeats (HvOtf2Table *self)
{
  g_autofree void *spare = g_malloc (self->item_size);
  guint32 kept = 0;

  for (guint32 i = 0; i < self->items->len; i++) {
    if (kept > 0 && id_at (self, i) == id_at (self, kept - 1))
      continue;
    if (i != kept) {
      memcpy (spare, hv_otf2_table_at (self, kept), self->item_size);
      memcpy (hv_otf2_table_at (self, kept), hv_otf2_table_at (self, i), self->item_size);
      memcpy (hv_otf2_table_at (self, i), spare, self->item_size);
    }
    kept++;
  }
  g_array_set_size (self->items, kept);
}

void
hv_otf2_table_seal (HvOtf2Table *self)
{
  g_array_sort (self->items, hv_compare_u64);
  drop_repeats (self);

  guint32 n = self->items->len;
  if (n == 0 || id_at (self, n - 1) > (guint64) n * 8 + 65536)
    return;

  self->n_direct = id_at (self, n - 1) + 1;
  self->direct = g_new (guint32, self->n_direct);
  memset (self->direct, 0xff, self->n_direct * sizeof (guint32));
  for (guint32 i = 0; i < n; i++)
    self->direct[id_at (self, i)] = i;
}

guint32
hv_otf2_table_search (const HvOtf2Table *self, guint64 id)
{
  const char *item = bsearch (&id, self->items->data, self->items->len, self->item_size, hv_compare_u64);

  return item == NULL ? HV_NONE : (guint32) ((gsize) (item - self->items->data) / self->item_size);
}

static guint32
find_parent (const HvOtf2Table *self, guint32 index, gsize parent_offset)
{
  guint32 parent = G_STRUCT_MEMBER (guint32, hv_otf2_table_at (self, index), parent_offset);

  return parent == G_MAXUINT32 ? HV_NONE : hv_otf2_table_index (self, parent);
}

GArray *
hv_otf2_table_order_by_descent (const HvOtf2Table *self, gsize parent_offset)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint32 *reached_from = g_new0 (guint32, self->items->len + 1); /* an index + 1 */

  for (guint32 start = 0; start < self->items->len; start++) {
    guint32 index = start;

    for (; index != HV_NONE && reached_from[index] == 0; index = find_parent (self, index, parent_offset)) {
      reached_from[index] = start + 1;
      g_array_append_val (chain, index);
    }
    if (index != HV_NONE && reached_from[index] == start + 1)
      return NULL;
    for (guint i = chain->len; i > 0; i--)
      g_array_append_vals (order, &g_array_index (chain, guint32, i - 1), 1);
    g_array_set_size (chain, 0);
  }
  return g_steal_pointer (&order);
}
