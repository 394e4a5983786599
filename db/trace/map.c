#include "db/trace/map.h"

#include <string.h>

static void
allocate (HvMap *self, guint bits)
{
  gsize size = (gsize) 1 << bits;

  self->slots = g_new (HvMapSlot, size);
  memset (self->slots, 0xff, size * sizeof (HvMapSlot));
  self->mask = size - 1;
  self->shift = 64 - bits;
}

void
hv_map_init (HvMap *self)
{
  self->n = 0;
  allocate (self, 3);
}

void
hv_map_clear (HvMap *self)
{
  g_clear_pointer (&self->slots, g_free);
}

static void
grow (HvMap *self)
{
  g_autofree HvMapSlot *old = self->slots;
  gsize n_old = self->mask + 1;

  allocate (self, 64 - self->shift + 1);
  for (gsize i = 0; i < n_old; i++)
    if (old[i].value != HV_NONE)
      *hv_map_find (self, old[i].key) = old[i];
}

void
hv_map_insert (HvMap *self, guint64 key, guint32 value)
{
  /* A collision costs a mispredicted branch, so small tables are kept very sparse. */
  gsize slots_per_key = self->n < 1024 ? 4 : 2;

  if (++self->n * slots_per_key > self->mask + 1)
    grow (self);
  *hv_map_find (self, key) = (HvMapSlot){key, value};
}

guint32
hv_map_take (HvMap *self, guint64 key)
{
  gsize hole = (gsize) (hv_map_find (self, key) - self->slots);
  guint32 value = self->slots[hole].value;

  if (value == HV_NONE)
    return HV_NONE;

  /* Keys that were pushed past this slot move back, so that no search stops short of them. */
  for (gsize i = (hole + 1) & self->mask; self->slots[i].value != HV_NONE; i = (i + 1) & self->mask) {
    gsize home = hv_map_get_home (self, self->slots[i].key);

    if (((i - home) & self->mask) >= ((i - hole) & self->mask)) {
      self->slots[hole] = self->slots[i];
      hole = i;
    }
  }
  self->slots[hole].value = HV_NONE;
  self->n--;
  return value;
}
