/* What the reader of a tree must be told of its call paths. */
#pragma once

#include "db/given.h"
#include "db/outline/outline.h"

/* A sentence or two, or NULL. */
static inline const char *
hv_outline_get_caveat (HvDb *db, HvTreeView view)
{
  const HvPathCaveat *caveat = hv_db_get_path_caveat (db);

  if (caveat == NULL || view == HV_VIEW_FLAT)
    return NULL;
  return view == HV_VIEW_TOP_DOWN ? caveat->top_down : caveat->bottom_up;
}
