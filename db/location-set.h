/* A choice of locations: a plain value that never changes. Where a function takes one, NULL means all. */
#pragma once

#include "db/db.h"

typedef struct {
  guint32 n;
  HvLocationId ids[]; /* ascending */
} HvLocationSet;

/* `ids` may be in any order and repeat. */
HvLocationSet *hv_location_set_new (const HvLocationId *ids, guint32 n);
/* All locations with data. */
HvLocationSet *hv_location_set_new_all (HvDb *db);
/* Those with data whose rank and thread are in lists like "0-3,8"; either may be NULL. An error when a list
 * is malformed or nothing matches. */
HvLocationSet *hv_location_set_parse (HvDb *db, const char *ranks, const char *threads, GError **error);
HvLocationSet *hv_location_set_ref (HvLocationSet *self);
void hv_location_set_unref (HvLocationSet *self);

gboolean hv_location_set_contains (const HvLocationSet *self, HvLocationId id);
gboolean hv_location_set_equal (const HvLocationSet *a, const HvLocationSet *b);
/* "ranks 0-3,8", "rank 2, threads 0-1", or "5 locations" when no such lists say it. */
char *hv_location_set_describe (const HvLocationSet *self, HvDb *db);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvLocationSet, hv_location_set_unref)
