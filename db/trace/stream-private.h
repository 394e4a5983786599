/* A stream's insides: stream.c keeps its timeline, stream-records.c and stream-messages.c the rest. */
#pragma once

#include "db/trace/paths-private.h"
#include "db/trace/raster-private.h"
#include "db/trace/track-writer-private.h"

typedef struct {
  guint64 start; /* ticks */
  HvPath path;
} HvEnteredCall;

typedef struct {
  guint64 ticks, visits; /* of the whole stream */
  gint64 chunk_time;     /* of the chunk being stored */
  guint32 chunk_visits;
  gboolean in_chunk;
} HvPathCost;

typedef struct _HvPost HvPost;

struct _HvStream {
  /* The chunk being filled, as in HvChanges; times are still ticks. */
  guint n, chunk_size;
  guint64 *ticks;
  HvPath *path;
  HvPath *subject;
  guint8 *kind;

  HvEnteredCall *calls;
  gsize depth, max_depth;
  gsize lowest; /* depth in this chunk */
  HvPaths paths;

  HvBench *bench;
  HvLocationId location;
  HvClock clock;
  guint64 last_ticks; /* of the chunks stored so far */
  guint64 latest;     /* the ticks of any record beside the timeline */

  /* The changes up to `counted`, of which `n_ties` lie at `tie_time`. */
  guint counted;
  gint64 tie_time;
  guint n_ties;

  GArray *costs;      /* HvPathCost */
  GPtrArray *metrics; /* by metric: a GArray of each path's cost, or NULL */
  HvShares shares;
  HvDirectoryWriter directory;
  HvPyramid *totals, *sketch;

  HvTrackWriter *tracks[HV_N_TRACK_KINDS];
  GPtrArray *booked;   /* an HvTrackWriter or NULL for each metric */
  GPtrArray *counters; /* by counter: an HvTrackWriter, or NULL */
  HvPost *post;
};

/* The time of a record beside the timeline. It is held back from falling, since tracks must be in order. */
static inline gint64
hv_stream_stamp (HvStream *self, guint64 ticks)
{
  self->latest = MAX (self->latest, ticks);
  return hv_clock_to_ns (&self->clock, self->latest);
}

/* See HV_MAX_TIE. */
guint hv_stream_count_ties (HvStream *self, gint64 time);

/* The same for the time of the last hv_stream_stamp(), which mostly comes well after the last change. */
static inline guint
hv_stream_count_latest_ties (HvStream *self, gint64 time)
{
  if (self->n == self->counted && self->tie_time == time)
    return self->n_ties;
  if (self->n > self->counted &&
      self->latest - MIN (self->ticks[self->n], self->latest) < self->clock.ticks_per_ns)
    return hv_stream_count_ties (self, time);
  self->counted = self->n;
  self->tie_time = time;
  return self->n_ties = 0;
}

void hv_stream_finish_records (HvStream *self);
void hv_stream_free_records (HvStream *self);
/* Returns the last location of any process that it sent to, or 0. */
HvLocationId hv_post_finish (HvPost *self);
void hv_post_free (HvPost *self);
