/* The loops of a control flow graph and their nesting, by Havlak's method ("Nesting of reducible and
 * irreducible loops", 1997). Where a header dominates its cycles, its loop is the natural loop of all back
 * edges to it. A cycle with several entries is a loop too, headed by the entry that a depth-first search
 * meets first. */
#pragma once

#include "importers/binary/control-flow.h"

/* Loops are numbered from 1, each before the one around it; 0 is no loop. */
typedef struct {
  guint32 n_loops;
  guint32 *loop_of;   /* each block: the innermost */
  guint32 *parent_of; /* each loop */
  guint32 *header_of; /* each loop: a block */
} HvLoopNest;

/* NULL if the graph is so tangled that the work would not be linear in its size. */
HvLoopNest *hv_loop_nest_new (const HvControlFlow *flow);
void hv_loop_nest_free (HvLoopNest *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvLoopNest, hv_loop_nest_free)
