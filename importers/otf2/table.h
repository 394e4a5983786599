/* The definitions of one kind, by id. Ids are keys, not indices: some writers count from 0, others spread
 * them over 64 bits. Every item is a struct that begins with its guint64 id. */
#pragma once

#include "db/model.h"

typedef struct {
  GArray *items;
  gsize item_size;
  guint32 *direct; /* by id: the index or HV_NONE. Only where the ids are dense */
  guint64 n_direct;
} HvOtf2Table;

/* `clear_item` may be NULL. */
void hv_otf2_table_init (HvOtf2Table *self, gsize item_size, GDestroyNotify clear_item);
void hv_otf2_table_clear (HvOtf2Table *self);
/* Ends the adding: sorts by id and keeps the first item of each id. */
void hv_otf2_table_seal (HvOtf2Table *self);
guint32 hv_otf2_table_search (const HvOtf2Table *self, guint64 id);

/* For items that name a parent by the guint32 id at `parent_offset`: all indices, each after its parent's.
 * NULL when the parents run in a circle. */
GArray *hv_otf2_table_order_by_descent (const HvOtf2Table *self, gsize parent_offset);

static inline void *
hv_otf2_table_at (const HvOtf2Table *self, guint32 index)
{
  return self->items->data + index * self->item_size;
}

/* HV_NONE when there is no such item. */
static inline guint32
hv_otf2_table_index (const HvOtf2Table *self, guint64 id)
{
  return G_LIKELY (id < self->n_direct) ? self->direct[id] : hv_otf2_table_search (self, id);
}

/* NULL when there is no such item. */
static inline void *
hv_otf2_table_find (const HvOtf2Table *self, guint64 id)
{
  guint32 index = hv_otf2_table_index (self, id);

  return index == HV_NONE ? NULL : hv_otf2_table_at (self, index);
}

#define HV_OTF2_FOR_EACH(Type, item, table)                                                                  \
  for (Type *item = (Type *) (table)->items->data, *item##_end = item + (table)->items->len;                 \
       item < item##_end; item++)
