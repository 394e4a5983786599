#include "importers/binary/step-set.h"

#include <string.h>

#define FIRST_BITS 10

static void
resize (HvStepSet *self, guint bits)
{
  gsize n_slots = (gsize) 1 << bits;

  self->bits = bits;
  self->steps = g_renew (HvStep, self->steps, n_slots / 2);
  g_free (self->slots);
  self->slots = memset (g_new (guint32, n_slots), 0xff, n_slots * sizeof *self->slots);
  for (guint32 i = 0; i < self->n; i++)
    *hv_step_set_find (self, self->steps[i]) = i;
}

void
hv_step_set_init (HvStepSet *self)
{
  *self = (HvStepSet){0};
  resize (self, FIRST_BITS);
}

void
hv_step_set_clear (HvStepSet *self)
{
  g_clear_pointer (&self->steps, g_free);
  g_clear_pointer (&self->slots, g_free);
}

guint32
hv_step_set_add (HvStepSet *self, HvStep step)
{
  if (self->n == (gsize) 1 << (self->bits - 1))
    resize (self, self->bits + 1);

  guint32 *slot = hv_step_set_find (self, step);
  if (*slot == HV_NONE) {
    self->steps[self->n] = step;
    *slot = self->n++;
  }
  return *slot;
}
