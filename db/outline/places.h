/* Numbers the distinct loops and lines of the flat view without making their rows, which takes several times
 * as long. Private to db/outline/. */
#pragma once

#include "db/model.h"

typedef struct _HvPlaces HvPlaces;

/* Numbers start at `first`, which is above 0. */
HvPlaces *hv_places_new (guint32 first);
void hv_places_free (HvPlaces *self);

/* The number of a loop or line inside whatever has the number `owner`. */
guint32 hv_places_intern (HvPlaces *self, const HvTree *tree, HvContextId context, guint32 owner,
                          gboolean *is_new);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvPlaces, hv_places_free)
