/* Nanoseconds by context, which remembers the contexts that it has, so that listing and emptying it cost no
 * more than filling it. */
#pragma once

#include "db/model.h"

typedef struct {
  gint64 *values; /* by context */
  guint8 *listed;
  HvContextId *contexts; /* in the order of their first adding */
  guint32 n;
} HvTally;

static inline HvTally
hv_tally_for_contexts (guint32 n)
{
  return (HvTally){g_new0 (gint64, n), g_new0 (guint8, n), g_new (HvContextId, (gsize) n + 1)};
}

static inline void
hv_tally_clear (HvTally *self)
{
  g_free (self->values);
  g_free (self->listed);
  g_free (self->contexts);
}

static inline void
hv_tally_add (HvTally *self, HvContextId context, gint64 value)
{
  self->values[context] += value;
  self->contexts[self->n] = context;
  self->n += !self->listed[context];
  self->listed[context] = 1;
}

static inline void
hv_tally_reset (HvTally *self)
{
  for (guint32 i = 0; i < self->n; i++) {
    self->values[self->contexts[i]] = 0;
    self->listed[self->contexts[i]] = 0;
  }
  self->n = 0;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvTally, hv_tally_clear)
