/* The chain of callers of each frame, followed and compared in logarithmic time. A step leads from a frame to
 * the frame that calls it. Private to db/. */
#pragma once

#include "db/model.h"

typedef struct _HvChains HvChains;

/* `hosts` is what hv_tree_dup_hosts() gives. Without `by_call_site`, all call sites count as the same. */
HvChains *hv_chains_new (const HvTree *tree, const HvContextId *hosts, gboolean by_call_site);
void hv_chains_free (HvChains *self);

/* How many steps there are up to a child of the root. */
guint32 hv_chains_get_length (const HvChains *self, HvContextId frame);
HvContextId hv_chains_follow (const HvChains *self, HvContextId frame, guint32 steps);
/* For how many steps both have the same callers and call sites. */
guint32 hv_chains_count_shared (const HvChains *self, HvContextId a, HvContextId b);
/* Whether the same ones of their first `steps` callers are of the kind HV_CONTEXT_FUNCTION. */
gboolean hv_chains_match_kinds (const HvChains *self, HvContextId a, HvContextId b, guint32 steps);
