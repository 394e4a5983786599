#include "db/trace/track-writer-private.h"

#include "db/trace/bursts-private.h"
#include "db/trace/digest-private.h"

/* Each message may have a tag of its own. */
#define MAX_CLASSES 1024
/* A chunk's digest is kept when it has at most one row for this many records. */
#define MIN_DIGEST_GAIN 8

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

void
hv_directory_writer_add (HvDirectoryWriter *self, HvBlob blob, HvChunkInfo info)
{
  HvTally *tally = &self->bench->tally;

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

/* The node that is being filled at one level. */
typedef struct {
  HvRows rows;
  HvChunkInfo span;
  guint n_children;
  HvDirectoryWriter directory;
} Level;

struct _HvPyramid {
  HvTrackKind kind;
  const HvShares *shares;
  HvDirectoryWriter digests;
  Level levels[HV_MAX_LEVELS]; /* from level 1 */
};

HvPyramid *
hv_pyramid_new (HvBench *bench, HvLocationId location, HvTrackKind kind, guint32 key)
{
  HvPyramid *self = g_new (HvPyramid, 1);

  self->kind = kind;
  self->shares = NULL;
  self->digests = hv_directory_writer (bench, location, kind, key, 0);
  for (guint i = 0; i < HV_MAX_LEVELS; i++)
    self->levels[i] = (Level){.rows = hv_rows_for_layout (hv_track_kind_get_layout (kind)),
                              .directory = hv_directory_writer (bench, location, kind, key, i + 1)};
  return self;
}

HvPyramid *
hv_pyramid_new_sketch (HvBench *bench, HvLocationId location, const HvShares *shares)
{
  HvPyramid *self = hv_pyramid_new (bench, location, HV_TRACK_SKETCH, 0);

  self->shares = shares;
  return self;
}

void
hv_pyramid_free (HvPyramid *self)
{
  hv_directory_writer_clear (&self->digests);
  for (guint i = 0; i < HV_MAX_LEVELS; i++) {
    hv_rows_clear (&self->levels[i].rows);
    hv_directory_writer_clear (&self->levels[i].directory);
  }
  g_free (self);
}

static void
add_child (Level *level, const HvRows *digest, const HvChunkInfo *child)
{
  HvChunkInfo *span = &level->span;

  if (level->n_children++ == 0)
    *span = (HvChunkInfo){.first = child->first, .earliest = child->earliest};
  span->last = child->last;
  span->earliest = MIN (span->earliest, child->earliest);
  span->latest = MAX (span->latest, child->latest);
  if (span->grain != HV_GRAIN_NOT_KEPT)
    span->grain = child->grain != HV_GRAIN_NOT_KEPT ? MAX (span->grain, child->grain) : HV_GRAIN_NOT_KEPT;
  hv_rows_append (&level->rows, digest);
}

static void
close_node (HvPyramid *self, guint i)
{
  Level *level = &self->levels[i];

  hv_digest_join (self->kind, &level->rows);
  if (self->kind == HV_TRACK_CLASSES && level->rows.n > MAX_CLASSES)
    level->span.grain = HV_GRAIN_NOT_KEPT;
  if (level->span.grain == HV_GRAIN_NOT_KEPT)
    level->rows.n = 1;
  hv_directory_writer_add_rows (&level->directory, &level->rows, level->span);
  if (i + 1 < HV_MAX_LEVELS) {
    hv_digest_coarsen (self->kind, &level->rows, &level->span, self->shares);
    add_child (level + 1, &level->rows, &level->span);
  }
  level->rows.n = 0;
  level->n_children = 0;
}

static void
store_digest (HvPyramid *self, const HvRows *digest, const HvChunkInfo *chunk)
{
  HvChunkInfo span = {chunk->first, chunk->last, chunk->earliest, chunk->latest};
  HvRows rows = *digest;

  if (rows.n * MIN_DIGEST_GAIN > (gsize) chunk->count) {
    span.grain = HV_GRAIN_NOT_KEPT;
    rows.n = 1;
  }
  hv_directory_writer_add_rows (&self->digests, &rows, span);
}

void
hv_pyramid_add (HvPyramid *self, const HvRows *digest, const HvChunkInfo *chunk)
{
  if (hv_track_kind_has_digests (self->kind))
    store_digest (self, digest, chunk);
  add_child (&self->levels[0], digest, chunk);
  for (guint i = 0; i < HV_MAX_LEVELS && self->levels[i].n_children == HV_FAN_OUT; i++)
    close_node (self, i);
}

void
hv_pyramid_finish (HvPyramid *self)
{
  hv_directory_writer_finish (&self->digests);
  for (guint i = 0; i < HV_MAX_LEVELS; i++) {
    Level *level = &self->levels[i];

    /* The level below is a single node: the top. */
    if (level->directory.chunks.n == 0 && level->n_children <= 1)
      return;
    if (level->n_children > 0)
      close_node (self, i);
    hv_directory_writer_finish (&level->directory);
  }
}

HvTrackWriter *
hv_track_writer_new (HvBench *bench, HvLocationId location, HvTrackKind kind, guint32 key)
{
  HvTrackWriter *self = g_new0 (HvTrackWriter, 1);

  self->rows = hv_rows_for_layout (hv_track_kind_get_layout (kind));
  self->directory = hv_directory_writer (bench, location, kind, key, 0);
  self->chunk_size = hv_track_kind_has_events (kind) ? HV_EVENT_CHUNK_SIZE : HV_CHUNK_SIZE;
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
  for (gsize i = 0; i < rows->n; i++) {
    const gint64 *row = hv_rows_get (rows, i);

    for (gsize c = 1; c < n_times; c++) {
      span.earliest = MIN (span.earliest, row[c]);
      span.latest = MAX (span.latest, row[c]);
    }
  }
  return span;
}

static void
summarise (HvTrackWriter *self, HvPyramid **pyramid, HvTrackKind kind, HvChunkInfo span)
{
  const HvTrack *track = &self->directory.track;
  g_auto (HvRows) digest = hv_rows_for_layout (hv_track_kind_get_layout (kind));
  gconstpointer rows = self->rows.values;

  if (*pyramid == NULL)
    *pyramid = hv_pyramid_new (self->directory.bench, track->location, kind,
                               kind == HV_TRACK_BURSTS ? track->kind : track->key);
  if (kind == HV_TRACK_BURSTS)
    span.grain = hv_digest_events (&digest, track->kind, &self->rows);
  else if (kind == HV_TRACK_TRAFFIC)
    hv_digest_messages (&digest, rows, self->rows.n);
  else if (kind == HV_TRACK_CLASSES)
    hv_digest_classes (&digest, rows, self->rows.n);
  else if (kind == HV_TRACK_COST_SUMS)
    hv_digest_costs (&digest, rows, self->rows.n);
  else
    span.grain = hv_digest_readings (&digest, rows, self->rows.n);
  hv_pyramid_add (*pyramid, &digest, &span);
}

static void
store_chunk (HvTrackWriter *self, gboolean alone)
{
  HvTrackKind kind = self->directory.track.kind;
  HvChunkInfo span = find_span (&self->rows, hv_track_kind_get_layout (kind));

  hv_directory_writer_add_rows (&self->directory, &self->rows, span);
  if (!alone && hv_track_kind_has_events (kind))
    summarise (self, &self->bursts, HV_TRACK_BURSTS, span);
  if (!alone && kind == HV_TRACK_MESSAGES) {
    summarise (self, &self->pyramid, HV_TRACK_TRAFFIC, span);
    summarise (self, &self->classes, HV_TRACK_CLASSES, span);
  } else if (!alone && (kind == HV_TRACK_COUNTER || kind == HV_TRACK_COSTS)) {
    summarise (self, &self->pyramid, kind == HV_TRACK_COSTS ? HV_TRACK_COST_SUMS : HV_TRACK_EXTREMES, span);
  }
  self->rows.n = 0;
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
