/* What the lists and summaries of messages share. */
#pragma once

#include "db/statistics/messages.h"
#include "db/trace/cover-private.h"

/* NULL has everyone, even the receivers that the trace does not have. */
static inline gboolean
hv_is_among (const HvLocationSet *locations, gint64 location)
{
  return locations == NULL || hv_location_set_contains (locations, (HvLocationId) location);
}

static inline gboolean
hv_cover_messages (HvCover *cover, HvDb *db, HvLocationId sender, HvTrackKind summary, HvTimeRange range,
                   GError **error)
{
  range = hv_time_range_spell_out (range);
  return hv_cover_start (cover, db, &(HvTrack){sender, HV_TRACK_MESSAGES}, summary, range.from, range.to,
                         error);
}
