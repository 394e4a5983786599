#include "db/trace/track-writer-private.h"

#include "db/trace/bursts-private.h"
#include "db/trace/digest-private.h"

#define MANY_LOCATIONS 256
#define STAGGERED_CHUNKS 8

HvDirectoryWriter
hv_directory_writer (HvBench *bench, HvLocationId location, HvTrackKind kind, guint32 key, guint level)
{
  return (HvDirectoryWriter){bench, {location, kind, key, level}, hv_rows_for_layout (HV_DIRECTORY_LAYOUT)};
}

void
hv_directory_writer_clear (HvDirectoryWriter *self)
{
  hv_rows_clear (&self->chunks);
}

/* A question decodes part of a chunk on each location at each end of its range. So with many locations, the
 * timeline's chunks are shorter. And as the ranks of a program keep step, they would all have far to go at
 * the same moments, were their chunks not staggered. A short track is always one chunk. */
guint
hv_directory_writer_plan_chunk (const HvDirectoryWriter *self)
{
  guint length = hv_track_kind_has_events (self->track.kind) ? HV_EVENT_CHUNK_SIZE : HV_CHUNK_SIZE;
  guint32 n_locations = self->bench->trace->processes.n_locations;

  if (self->chunks.n == 0 || n_locations < MANY_LOCATIONS)
    return length;
  if (self->track.kind == HV_TRACK_CHANGES)
    length /= 2;
  if (self->chunks.n <= STAGGERED_CHUNKS)
    length -= self->track.location % 16 * (2 * length / STAGGERED_CHUNKS) / 16;
  return length;
}

void
hv_directory_writer_add (HvDirectoryWriter *self, HvBlob blob, HvChunkInfo info)
{
  HvCensus *tally = &self->bench->tally;

  info.offset = (gint64) blob.offset;
  info.size = (gint64) blob.size;
  *(HvChunkInfo *) hv_rows_add (&self->chunks) = info;

  tally->n_records[self->track.kind] += info.count;
  if (self->track.kind != HV_TRACK_PATHS) {
    tally->first = MIN (tally->first, info.earliest);
    tally->last = MAX (tally->last, info.latest);
  }
}

void
hv_directory_writer_add_rows (HvDirectoryWriter *self, const HvRows *rows, HvChunkInfo info)
{
  const char *layout = hv_track_kind_get_layout (self->track.kind);

  info.count = (gint64) rows->n;
  hv_directory_writer_add (self, hv_rows_store (rows, layout, &self->bench->encoder), info);
}

void
hv_directory_writer_finish (HvDirectoryWriter *self)
{
  if (self->chunks.n == 0)
    return;
  self->track.n_chunks = (gint64) self->chunks.n;
  self->track.directory = hv_rows_store (&self->chunks, HV_DIRECTORY_LAYOUT, &self->bench->encoder);
  g_array_append_val (self->bench->tracks, self->track);
}

HvTrackWriter *
hv_track_writer_new (HvBench *bench, HvLocationId location, HvTrackKind kind, guint32 key)
{
  HvTrackWriter *self = g_new0 (HvTrackWriter, 1);

  self->rows = hv_rows_for_layout (hv_track_kind_get_layout (kind));
  self->directory = hv_directory_writer (bench, location, kind, key, 0);
  self->chunk_size = hv_directory_writer_plan_chunk (&self->directory);
  return self;
}

void
hv_track_writer_free (HvTrackWriter *self)
{
  if (self == NULL)
    return;
  hv_rows_clear (&self->rows);
  hv_directory_writer_clear (&self->directory);
  g_clear_pointer (&self->pyramid, hv_pyramid_free);
  g_clear_pointer (&self->classes, hv_pyramid_free);
  g_clear_pointer (&self->bursts, hv_pyramid_free);
  g_free (self);
}

static HvChunkInfo
find_span (const HvRows *rows, const char *layout)
{
  HvChunkInfo span = {
      .count = (gint64) rows->n, .first = *hv_rows_get (rows, 0), .last = *hv_rows_get (rows, rows->n - 1)};
  gsize n_times = strspn (layout, "toq");

  span.earliest = span.first;
  span.latest = span.last;
  for (gsize c = 1; c < n_times; c++)
#pragma GCC unroll 4
    for (gsize i = 0; i < rows->n; i++) {
      span.earliest = MIN (span.earliest, hv_rows_get (rows, i)[c]);
      span.latest = MAX (span.latest, hv_rows_get (rows, i)[c]);
    }
  return span;
}

static HvPyramid *
get_pyramid (HvTrackWriter *self, HvPyramid **pyramid, HvTrackKind kind)
{
  const HvTrack *track = &self->directory.track;

  if (*pyramid == NULL)
    *pyramid = hv_pyramid_new (self->directory.bench, track->location, kind,
                               kind == HV_TRACK_BURSTS ? track->kind : track->key);
  return *pyramid;
}

static void
summarise_messages (HvTrackWriter *self, const HvChunkInfo *span)
{
  g_auto (HvRows) traffic = hv_rows_for_layout (hv_track_kind_get_layout (HV_TRACK_TRAFFIC));
  g_auto (HvRows) classes = hv_rows_for_layout (hv_track_kind_get_layout (HV_TRACK_CLASSES));

  hv_digest_messages (&traffic, &classes, (const HvMessageRow *) self->rows.values, self->rows.n);
  hv_pyramid_add (get_pyramid (self, &self->pyramid, HV_TRACK_TRAFFIC), &traffic, span);
  hv_pyramid_add (get_pyramid (self, &self->classes, HV_TRACK_CLASSES), &classes, span);
}

static void
summarise (HvTrackWriter *self, HvPyramid **pyramid, HvTrackKind kind, HvChunkInfo span)
{
  g_auto (HvRows) digest = hv_rows_for_layout (hv_track_kind_get_layout (kind));
  gconstpointer rows = self->rows.values;

  if (kind == HV_TRACK_BURSTS)
    span.grain = hv_digest_events (&digest, self->directory.track.kind, &self->rows);
  else if (kind == HV_TRACK_COST_SUMS)
    hv_digest_costs (&digest, rows, self->rows.n);
  else
    span.grain = hv_digest_readings (&digest, rows, self->rows.n);
  hv_pyramid_add (get_pyramid (self, pyramid, kind), &digest, &span);
}

static void
store_chunk (HvTrackWriter *self, gboolean alone)
{
  HvTrackKind kind = self->directory.track.kind;
  HvChunkInfo span = find_span (&self->rows, hv_track_kind_get_layout (kind));

  hv_directory_writer_add_rows (&self->directory, &self->rows, span);
  if (!alone && hv_track_kind_has_events (kind))
    summarise (self, &self->bursts, HV_TRACK_BURSTS, span);
  if (!alone && kind == HV_TRACK_MESSAGES)
    summarise_messages (self, &span);
  else if (!alone && (kind == HV_TRACK_COUNTER || kind == HV_TRACK_COSTS))
    summarise (self, &self->pyramid, kind == HV_TRACK_COSTS ? HV_TRACK_COST_SUMS : HV_TRACK_EXTREMES, span);
  self->rows.n = 0;
  self->chunk_size = hv_directory_writer_plan_chunk (&self->directory);
}

void
hv_track_writer_flush (HvTrackWriter *self)
{
  store_chunk (self, FALSE);
}

void
hv_track_writer_finish (HvTrackWriter *self)
{
  if (self->rows.n > 0)
    store_chunk (self, self->directory.chunks.n == 0);
  hv_directory_writer_finish (&self->directory);
  if (self->pyramid != NULL)
    hv_pyramid_finish (self->pyramid);
  if (self->classes != NULL)
    hv_pyramid_finish (self->classes);
  if (self->bursts != NULL)
    hv_pyramid_finish (self->bursts);
}
