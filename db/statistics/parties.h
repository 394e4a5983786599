/* Locations taken together as threads, ranks or nodes, and numbered from 0: the rows of a process summary,
 * and the axes of a communication matrix. It never changes, and any thread may use it. */
#pragma once

#include "db/location-set.h"

typedef enum {
  HV_BY_THREAD,
  HV_BY_RANK,
  HV_BY_NODE,
} HvPartyLevel;

typedef struct _HvParties HvParties;

/* Threads and ranks are in the order of their numbers, nodes in that of their lowest rank. With `locations`
 * NULL, those without data are in too, since messages may be sent to them. Sensors never are. */
HvParties *hv_parties_new (HvDb *db, const HvLocationSet *locations, HvPartyLevel level);
HvParties *hv_parties_ref (HvParties *self);
void hv_parties_unref (HvParties *self);

HvPartyLevel hv_parties_get_level (HvParties *self);
guint32 hv_parties_get_n (HvParties *self);
/* HV_NONE for a location that is in none, and for HV_NONE. */
guint32 hv_parties_find (HvParties *self, HvLocationId location);
/* The locations of parties `first` to `end` - 1, party after party. */
const HvLocationId *hv_parties_get_members (HvParties *self, guint32 first, guint32 end, guint32 *n);
HvLocationSet *hv_parties_dup_locations (HvParties *self, guint32 first, guint32 end);
/* "3" for a rank, "3.1" for its thread, "3.NAME" for a location with no number, or a node's name. */
char *hv_parties_dup_name (HvParties *self, guint32 party);
/* Of ascending parties, with runs shortened: "0-3,8" or "0.0–3.1,8.0". See below for `max_length`. */
char *hv_parties_dup_list (HvParties *self, const guint32 *parties, guint32 n, gsize max_length);

/* The ranks of some locations, in any order, as "0-63,128-191". After about `max_length` bytes it ends with
 * "…"; 0 is no limit. */
char *hv_dup_rank_list (HvDb *db, const HvLocationId *locations, guint32 n, gsize max_length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvParties, hv_parties_unref)
