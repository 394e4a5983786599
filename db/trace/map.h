/* A hash table from 64-bit keys to 32-bit values. It is looked up once or more for each event of a trace,
 * where GHashTable's calls through pointers would cost more than all the other work. */
#pragma once

#include "db/model.h"

typedef struct {
  guint64 key;
  guint32 value; /* HV_NONE in a free slot */
} HvMapSlot;

typedef struct {
  HvMapSlot *slots;
  gsize mask;
  gsize n;
  guint shift;
} HvMap;

void hv_map_init (HvMap *self);
void hv_map_clear (HvMap *self);
/* The key must be new. */
void hv_map_insert (HvMap *self, guint64 key, guint32 value);
/* Removes the key and returns its value, or HV_NONE. */
guint32 hv_map_take (HvMap *self, guint64 key);

static inline gsize
hv_map_get_home (const HvMap *self, guint64 key)
{
  return (key * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)) >> self->shift;
}

/* The key's slot, or the free one that it would get. */
static inline HvMapSlot *
hv_map_find (const HvMap *self, guint64 key)
{
  gsize i = hv_map_get_home (self, key);

  while (self->slots[i].key != key && self->slots[i].value != HV_NONE)
    i = (i + 1) & self->mask;
  return &self->slots[i];
}

static inline guint32
hv_map_lookup (const HvMap *self, guint64 key)
{
  return hv_map_find (self, key)->value;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvMap, hv_map_clear)
