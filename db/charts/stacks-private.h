/* The costs of an inverted flame graph on their way up the stack.
 *
 * In a deep recursion a box has thousands of them and loses few at each level, so moving each by one frame
 * for each level would cost the square of the depth. Such a box therefore starts a convoy: the stacks that go
 * the way of one of them, the guide, are put first, those that go the farthest before the others. Each is
 * moved at once to where it leaves the convoy, and is not looked at until then. */
#pragma once

#include "db/outline/chains.h"

typedef struct {
  HvContextId origin; /* where the first of it was spent */
  HvContextId frame;  /* how far it has come; HV_ROOT when there is no further caller */
  double cost;
  double size;
  double baseline;
  guint32 last_level; /* that it has, or had, in a convoy */
} HvStack;

/* Whether the `n` stacks of a box of that level, which has no convoy, should start one. */
gboolean hv_convoy_would_pay (guint32 n, guint32 level);
/* Sorts and moves the stacks, and gives `sums` the sum of each and those before it. Returns the frame that
 * the guide had. */
HvContextId hv_convoy_start (const HvTree *tree, const HvChains *chains, HvStack *stacks, guint32 n,
                             guint32 level, HvStack *sums);
/* How many of the stacks are still in a convoy below that level. It takes a time in proportion to the others.
 */
guint32 hv_convoy_count (const HvStack *stacks, guint32 n, guint32 level);

static inline void
hv_stack_add (HvStack *self, const HvStack *other)
{
  self->origin = MIN (self->origin, other->origin);
  self->cost += other->cost;
  self->size += other->size;
  self->baseline += other->baseline;
}
