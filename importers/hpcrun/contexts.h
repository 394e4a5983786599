/* The writer's contexts for the steps of the call paths. They are made when a value or a sample needs them,
 * since hpcrun also writes paths that have neither. Any thread may ask. */
#pragma once

#include "importers/hpcrun/points.h"

#include <stdatomic.h>

/* HV_ROOT stands for not made yet. */
typedef struct {
  _Atomic HvContextId cost;
  _Atomic HvContextId holder; /* the innermost frame or loop; set after the two below */
  HvContextId function;
  HvContextId frame; /* the innermost, which may be inlined */
} HvStepContexts;

typedef struct {
  HvWriter *writer;
  const HvHpcrunPaths *paths;
  const HvPoints *points;
  HvStepContexts *steps;
  GMutex lock;
  GArray *pending;
} HvContexts;

void hv_contexts_init (HvContexts *self, const HvHpcrunPaths *paths, const HvPoints *points,
                       HvWriter *writer);
void hv_contexts_clear (HvContexts *self);

HvContextId hv_contexts_make_cost (HvContexts *self, guint32 step);
/* The function that the step is in, whatever is inlined there. */
HvContextId hv_contexts_get_function (HvContexts *self, guint32 step);
/* The frame that a sample names, or HV_ROOT when it means idle. */
HvContextId hv_contexts_get_sampled (HvContexts *self, guint32 step, gboolean whole_function);

/* Where the step's own cost goes. */
static inline HvContextId
hv_contexts_get_cost (HvContexts *self, guint32 step)
{
  HvContextId context = atomic_load_explicit (&self->steps[step].cost, memory_order_acquire);

  return context != HV_ROOT ? context : hv_contexts_make_cost (self, step);
}
