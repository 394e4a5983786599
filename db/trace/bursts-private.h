/* The summary of a track of events: how many there are when. Its rows are HvBurst. */
#pragma once

#include "db/trace/events.h"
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

static inline HvBurst
hv_burst_of_row (HvTrackKind kind, const gint64 *row)
{
  return (HvBurst){row[0], row[0], 1, hv_row_get_bytes (kind, row)};
}

/* These two return the grain; see HvChunkInfo. The first adds rows to `digest`; the second makes a digest of
 * a node. */
gint64 hv_digest_events (HvRows *digest, HvTrackKind kind, const HvRows *events);
gint64 hv_coarsen_bursts (HvRows *rows);
