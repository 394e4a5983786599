#include "db/outline/places.h"

#define FIRST_BITS 6

typedef struct {
  guint32 owner;
  HvStringId file;
  guint32 line;
  guint32 is_loop : 1;
  guint32 number : 31; /* 0 in a free slot */
} Place;

struct _HvPlaces {
  Place *slots; /* an open hash table, at most half full */
  guint bits;
  guint32 first;
  guint32 n;
};

HvPlaces *
hv_places_new (guint32 first)
{
  HvPlaces *self = g_new (HvPlaces, 1);

  *self = (HvPlaces){g_new0 (Place, 1 << FIRST_BITS), FIRST_BITS, first, 0};
  return self;
}

void
hv_places_free (HvPlaces *self)
{
  g_free (self->slots);
  g_free (self);
}

static inline Place *
find_slot (const HvPlaces *self, const Place *place)
{
  guint64 mixed =
      ((guint64) place->owner << 32 | place->line) + place->file * G_GUINT64_CONSTANT (0x2b5ad4ceda1);
  gsize mask = ((gsize) 1 << self->bits) - 1;

  for (gsize i = mixed * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> (64 - self->bits);; i = (i + 1) & mask) {
    Place *slot = &self->slots[i];

    if (slot->number == 0 || (slot->owner == place->owner && slot->line == place->line &&
                              slot->file == place->file && slot->is_loop == place->is_loop))
      return slot;
  }
}

static void
grow (HvPlaces *self)
{
  g_autofree Place *old = self->slots;
  gsize n_old = (gsize) 1 << self->bits++;

  self->slots = g_new0 (Place, 2 * n_old);
  for (gsize i = 0; i < n_old; i++)
    if (old[i].number != 0)
      *find_slot (self, &old[i]) = old[i];
}

guint32
hv_places_intern (HvPlaces *self, const HvTree *tree, HvContextId context, guint32 owner, gboolean *is_new)
{
  Place place = {owner, tree->file[context], tree->line[context], tree->kind[context] == HV_CONTEXT_LOOP,
                 self->first + self->n};
  Place *slot = find_slot (self, &place);

  *is_new = slot->number == 0;
  if (!*is_new)
    return slot->number;
  *slot = place;
  if (++self->n > (gsize) 1 << (self->bits - 1))
    grow (self);
  return place.number;
}
