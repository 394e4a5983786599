/* Writes tracks: their chunks, their directories and the summaries above them. */
#pragma once

#include "db/trace/raster-private.h"
#include "db/trace/rows-private.h"
#include "db/trace/writer-private.h"

/* Lists the chunks of one track. */
typedef struct {
  HvBench *bench;
  HvTrack track;
  HvRows chunks;
} HvDirectoryWriter;

HvDirectoryWriter hv_directory_writer (HvBench *bench, HvLocationId location, HvTrackKind kind, guint32 key,
                                       guint level);
void hv_directory_writer_clear (HvDirectoryWriter *self);
/* How many records the next chunk is to have. */
guint hv_directory_writer_plan_chunk (const HvDirectoryWriter *self);
/* `info` needs no blob. */
void hv_directory_writer_add (HvDirectoryWriter *self, HvBlob blob, HvChunkInfo info);
/* Stores the rows as a chunk; `info` needs no count either. */
void hv_directory_writer_add_rows (HvDirectoryWriter *self, const HvRows *rows, HvChunkInfo info);
/* A track with no chunk leaves nothing. */
void hv_directory_writer_finish (HvDirectoryWriter *self);

/* The summaries of one kind above one track. Each chunk of the track is boiled down to a digest; HV_FAN_OUT
 * digests make a node, which is stored and boiled down in its turn. */
typedef struct _HvPyramid HvPyramid;

HvPyramid *hv_pyramid_new (HvBench *bench, HvLocationId location, HvTrackKind kind, guint32 key);
/* `shares` has the groups of the paths, for as long as the pyramid lives. */
HvPyramid *hv_pyramid_new_sketch (HvBench *bench, HvLocationId location, const HvShares *shares);
void hv_pyramid_free (HvPyramid *self);
/* `chunk` gives the times, and for a sketch the grain. */
void hv_pyramid_add (HvPyramid *self, const HvRows *digest, const HvChunkInfo *chunk);
void hv_pyramid_finish (HvPyramid *self);

/* Collects the records of one track, which come in the order of their first column. */
typedef struct {
  HvRows rows;
  HvDirectoryWriter directory;
  gsize chunk_size;
  HvPyramid *pyramid; /* or NULL */
  HvPyramid *classes; /* of messages, or NULL */
  HvPyramid *bursts;  /* or NULL */
} HvTrackWriter;

HvTrackWriter *hv_track_writer_new (HvBench *bench, HvLocationId location, HvTrackKind kind, guint32 key);
void hv_track_writer_free (HvTrackWriter *self);
void hv_track_writer_flush (HvTrackWriter *self);
void hv_track_writer_finish (HvTrackWriter *self);

/* A row of the track's kind, to be filled. */
static inline gpointer
hv_track_writer_add (HvTrackWriter *self)
{
  if (G_UNLIKELY (self->rows.n == self->chunk_size))
    hv_track_writer_flush (self);
  return hv_rows_add (&self->rows);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvDirectoryWriter, hv_directory_writer_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvTrackWriter, hv_track_writer_free)
