/* A heap that a team writes. Each rank appends to its own store, in a range of offsets that no other uses.
 * The lead then takes the rows as they are, so all blobs keep their offsets. Private to db/. */
#pragma once

#include "base/team.h"
#include "db/store/store.h"

/* Moves on to the rank's range. What it has appended so far will be left behind. Not on the lead. */
void hv_store_begin_part (HvStore *self, const HvTeam *team);
gboolean hv_store_gather_parts (HvStore *self, HvTeam *team, HvJob *job, GError **error);
