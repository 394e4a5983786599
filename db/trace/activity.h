/* How a location divides its time among a few kinds of work, pixel by pixel. Any thread may ask. */
#pragma once

#include "db/trace/trace.h"

typedef struct {
  HvPixels pixels;      /* none narrower than a nanosecond */
  const guint32 *kinds; /* for each context, a number below `n_kinds` */
  guint32 n_kinds;
  guint32 exact_chunks;  /* a location with no more chunks than this in the range is read change by change */
  double *time;          /* nanoseconds: `n_kinds` for each pixel */
  guint32 max_stretches; /* of one with more; at least 1 */
  gboolean is_estimated; /* some location was read so */
} HvActivity;

/* Adds the location's time, from its first change to its last.
 *
 * A crowded row is read as stretches of several chunks. The time of each kind in each of those is
 * exact. Within a stretch it goes first to the pixels that the kind dominates, and what is left is spread
 * evenly, so a kind that dominates nowhere is not lost. */
gboolean hv_activity_add_location (HvActivity *self, HvDb *db, HvLocationId location, GError **error);
