/* The call stacks of many locations at one moment, merged into a tree, so that the odd one stands out. */
#pragma once

#include "db/location-set.h"

typedef struct {
  HvContextId context; /* a frame of the database's tree */
  guint32 parent;      /* a branch; HV_NONE for the root */
  guint32 end;         /* the first branch after those below this one */
  guint32 depth;
  /* The locations whose stacks pass through it. The first `n_here` go no further; at the root, they are idle.
   */
  const HvLocationId *locations;
  guint32 n_locations, n_here;
} HvStackBranch;

typedef struct {
  gint64 time;
  guint32 n_branches;
  HvStackBranch *branches; /* in preorder from the root; of siblings, the one with most locations is first */
  HvLocationId *locations; /* what the branches point into */
} HvStacks;

/* After all that happened in the nanosecond `time`. Sensors are left out. */
HvStacks *hv_stacks_new (HvDb *db, const HvLocationSet *locations, gint64 time, GCancellable *cancellable,
                         GError **error);
/* Of `n` locations, each in its context of the database's tree. */
HvStacks *hv_stacks_merge (HvDb *db, gint64 time, const HvLocationId *locations, const HvContextId *contexts,
                           guint32 n);
void hv_stacks_free (HvStacks *self);

/* The number of its locations and their ranks: "128: [0-63,128-191]". A long list ends with "…". */
char *hv_stack_branch_dup_label (const HvStackBranch *self, HvDb *db);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvStacks, hv_stacks_free)
