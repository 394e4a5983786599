#include "importers/hpctoolkit/id-map.h"

#include "base/order.h"

#include <stdlib.h>
#include <string.h>

/* A damaged id must not decide how much is allocated. */
#define TABLE_SLOTS_PER_ID 8
#define SMALL_TABLE 65536

void
hv_id_map_init (HvIdMap *self)
{
  *self = (HvIdMap){.pairs = g_array_new (FALSE, FALSE, sizeof (HvIdPair))};
}

void
hv_id_map_clear (HvIdMap *self)
{
  g_clear_pointer (&self->pairs, g_array_unref);
  g_clear_pointer (&self->table, g_free);
}

void
hv_id_map_add (HvIdMap *self, guint32 id, guint32 value)
{
  HvIdPair pair = {id, value};

  g_array_append_val (self->pairs, pair);
}

gboolean
hv_id_map_seal (HvIdMap *self, guint32 *repeated)
{
  const HvIdPair *pairs = (const HvIdPair *) self->pairs->data;
  guint n = self->pairs->len;
  gboolean unique = TRUE;

  if (n == 0)
    return TRUE;
  g_array_sort (self->pairs, hv_compare_u32);

  guint64 limit = MIN ((guint64) n * TABLE_SLOTS_PER_ID + SMALL_TABLE, G_MAXUINT32);
  self->n_table = (guint32) MIN ((guint64) pairs[n - 1].id + 1, limit);
  self->table = g_new (guint32, self->n_table);
  memset (self->table, 0xff, self->n_table * sizeof *self->table);
  for (guint i = 0; i < n; i++) {
    if (pairs[i].id < self->n_table)
      self->table[pairs[i].id] = pairs[i].value;
    if (i > 0 && pairs[i].id == pairs[i - 1].id) {
      unique = FALSE;
      *repeated = pairs[i].id;
    }
  }
  return unique;
}

guint32
hv_id_map_search (const HvIdMap *self, guint32 id)
{
  const GArray *pairs = self->pairs;
  HvIdPair key = {.id = id};

  if (pairs->len == 0 || id > g_array_index (pairs, HvIdPair, pairs->len - 1).id)
    return HV_NONE;

  const HvIdPair *found = bsearch (&key, pairs->data, pairs->len, sizeof key, hv_compare_u32);
  return found != NULL ? found->value : HV_NONE;
}
