/* Keeps the bottom-up view of a deep recursion from being quadratic. There a row has many members and loses
 * few to its siblings, so going through them all at each level would cost the square of the depth.
 *
 * A trunk is the line of rows below such a row that one of its members, the guide, is in. The members are
 * sorted once by how far they go with the guide, the farthest first. Each row of the trunk then has a
 * beginning of that list, and only the members that leave are looked at. As with the pivot of a quicksort, a
 * member is expected to be on a logarithmic number of trunks. Private to db/outline/. */
#pragma once

#include "db/outline/branches.h"

typedef struct _HvTrunks HvTrunks;

/* `tree` must outlive it. */
HvTrunks *hv_trunks_new (const HvTree *tree, const HvContextId *hosts);
void hv_trunks_free (HvTrunks *self);

/* Whether a row that is on no trunk should start one. */
gboolean hv_trunks_would_pay (HvRowSpan span);
/* Sorts the row's members, moves each on to the last level that it has on the trunk, and returns the trunk's
 * number. Those that leave together still ascend. */
guint32 hv_trunks_start (HvTrunks *self, HvRowSpan span, HvMember *members);

/* The row's child on the trunk, but for its parent; `first` gets its first context. Its span is empty where
 * the trunk ends. */
HvBranch hv_trunks_make_child (const HvTrunks *self, HvRowSpan span, HvContextId *first);
const HvBundles *hv_trunks_get_bundles (const HvTrunks *self, guint32 trunk);
