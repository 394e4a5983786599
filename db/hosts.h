/* How the frames of a tree stand to each other, and to the loops and lines in them. Private to db/. */
#pragma once

#include "db/model.h"

/* For each context, the nearest frame above it; the root for the root. */
static inline HvContextId *
hv_tree_dup_hosts (const HvTree *tree)
{
  HvContextId *hosts = g_new (HvContextId, tree->n);

  hosts[HV_ROOT] = HV_ROOT;
  for (HvContextId c = 1; c < tree->n; c++) {
    HvContextId parent = tree->parent[c];

    hosts[c] = hv_context_kind_is_frame (tree->kind[parent]) ? parent : hosts[parent];
  }
  return hosts;
}

/* Whether the own cost of `context` is part of the exclusive cost of `owner`, given that its parent's is. */
static inline gboolean
hv_tree_adds_to_exclusive (const HvTree *tree, HvContextId owner, HvContextId context)
{
  if (hv_context_kind_is_frame (tree->kind[owner]))
    return !hv_context_kind_is_frame (tree->kind[context]);
  return tree->kind[owner] == HV_CONTEXT_LOOP && tree->kind[context] == HV_CONTEXT_LINE &&
         tree->parent[context] == owner;
}
