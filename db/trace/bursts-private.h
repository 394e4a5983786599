/* The summary of a track of events: how many there are when. */
#pragma once

#include "db/trace/layout-private.h"
#include "db/trace/rows-private.h"

/* Of a row of a track of events. */
static inline gint64
hv_row_get_bytes (HvTrackKind kind, const gint64 *row)
{
  const HvCollectiveRow *collective = (const HvCollectiveRow *) row;

  switch (kind) {
  case HV_TRACK_MESSAGES:
    return ((const HvMessageRow *) row)->bytes;
  case HV_TRACK_COLLECTIVES:
    return (gint64) ((guint64) collective->bytes_sent + (guint64) collective->bytes_received);
  case HV_TRACK_IO:
    return ((const HvIoRow *) row)->bytes;
  case HV_TRACK_TRANSFERS:
    return ((const HvTransferRow *) row)->bytes;
  default:
    return 0;
  }
}
