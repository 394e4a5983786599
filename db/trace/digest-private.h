/* Boils chunks down to the rows of summaries, and summaries down to coarser ones. */
#pragma once

#include "db/trace/changes-private.h"
#include "db/trace/raster-private.h"
#include "db/trace/rows-private.h"

/* These add rows to their digests. `classes` may be NULL. */
void hv_digest_messages (HvRows *traffic, HvRows *classes, const HvMessageRow *messages, gsize n);
void hv_digest_costs (HvRows *digest, const HvCostRow *costs, gsize n);
/* These two return the grain; see HvChunkInfo. */
gint64 hv_digest_readings (HvRows *digest, const HvCounterRow *readings, gsize n);
/* `shares` has room for all paths. */
gint64 hv_digest_changes (HvRows *digest, const HvChanges *changes, HvShares *shares);

/* Makes a node of the digests that were laid end to end in `rows`. */
void hv_digest_join (HvTrackKind kind, HvRows *rows);
/* Makes a digest of a node. A sketch needs `groups`, which has those of its paths. */
void hv_digest_coarsen (HvTrackKind kind, HvRows *rows, HvChunkInfo *span, const HvShares *groups);

/* The stretches of a sketch: `time` gets one more than there are rows. FALSE when they do not fill `span`. */
gboolean hv_sketch_expand (const HvRows *rows, const HvChunkInfo *span, gint64 *time, HvPath *path);

gint64 hv_message_get_class (const HvMessageRow *message, HvClassKind kind);
HvTraffic hv_traffic_of_message (const HvMessageRow *message);
/* With a count of 0 when the reading is not finite. */
HvExtremesRow hv_extremes_of_reading (const HvCounterRow *reading);
