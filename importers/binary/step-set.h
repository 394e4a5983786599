/* Distinct steps, numbered in the order of their arrival. */
#pragma once

#include "db/model.h"

/* An instruction under a chain of callers. Step 0 is the root, and a parent comes before its children. */
typedef struct {
  guint64 address;
  guint32 parent;
  guint32 module;
} HvStep;

typedef struct {
  HvStep *steps;
  guint32 n;
  guint32 *slots; /* open addressing; HV_NONE is free */
  guint bits;
} HvStepSet;

void hv_step_set_init (HvStepSet *self);
void hv_step_set_clear (HvStepSet *self);
/* Its number, which is a new one if it was not there. */
guint32 hv_step_set_add (HvStepSet *self, HvStep step);

static inline gboolean
hv_step_equal (HvStep a, HvStep b)
{
  return a.address == b.address && a.parent == b.parent && a.module == b.module;
}

/* The slot with the step's number, or with HV_NONE. */
static inline guint32 *
hv_step_set_find (const HvStepSet *self, HvStep step)
{
  const guint64 odd = G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  guint64 hash = ((guint64) step.module << 32 | step.parent) * odd;
  gsize at = (hash ^ hash >> 32 ^ step.address) * odd >> (64 - self->bits);

  while (self->slots[at] != HV_NONE && !hv_step_equal (self->steps[self->slots[at]], step))
    at = (at + 1) & (((gsize) 1 << self->bits) - 1);
  return &self->slots[at];
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvStepSet, hv_step_set_clear)
