/* Finds and loads a trace's tracks. All that is loaded has been checked, never changes, and is shared by all
 * threads through the database's cache. */
#pragma once

#include "db/store/cache.h"
#include "db/trace/changes-private.h"
#include "db/trace/rows-private.h"

#define HV_IDLE_DECODERS 16

typedef struct _HvTrace HvTrace;

struct _HvTrace {
  HvStore *store;
  HvCache *cache;
  guint32 n_locations, n_contexts, n_strings;
  GArray *tracks;      /* HvTrack, sorted */
  guint *first_tracks; /* of each location, and their end */
  GPtrArray *counter_names;
  _Atomic (HvDecoder *) decoders[HV_IDLE_DECODERS];
  gint64 *offsets; /* of offsets.h, or NULL */
  gint64 largest_offset;
  HvTrace *recorded; /* the same without offsets, which may be itself */
};

/* Borrowed. In a database with no trace, it has no tracks. */
HvTrace *hv_trace_get (HvDb *db, GError **error);

/* The index of the first track that is not below `key`, or the number of tracks. */
guint hv_trace_seek_track (const HvTrace *self, const HvTrack *key);
/* Or NULL. */
const HvTrack *hv_trace_find_track (const HvTrace *self, HvLocationId location, HvTrackKind kind, guint32 key,
                                    guint level);

typedef struct {
  const HvTrack *track;
  guint32 n_paths; /* of its location, where the records name any */
  guint32 n;
  HvChunkInfo *chunks;
  HvChunkInfo *stored;   /* the same, or with an offset what they were before it */
  gint64 *latest_so_far; /* NULL in a summary, like the next */
  gint64 *earliest_to_come;
  /* Of changes: the nearest chunks whose `lowest` is less than this one's, or HV_NONE. Following them finds
   * where the calls that cross a chunk begin and end. */
  guint32 *lower_before, *lower_after;
} HvDirectory;

HvDirectory *hv_trace_load_directory (HvTrace *self, const HvTrack *track, GError **error);
void hv_directory_unref (HvDirectory *self);

/* No chunk outside `first` to `end` - 1 has both a time at or after `from` and one at or before `to`. */
void hv_directory_find (const HvDirectory *self, gint64 from, gint64 to, guint32 *first, guint32 *end);

/* The first chunk whose last time is at or after `time`, and the first whose first is; or `n`. */
guint32 hv_directory_seek_last (const HvDirectory *self, gint64 time);
guint32 hv_directory_seek_first (const HvDirectory *self, gint64 time);

/* The calls that are open when a chunk of changes starts. */
static inline gint64
hv_directory_get_start_depth (const HvDirectory *self, guint32 chunk)
{
  return chunk > 0 ? self->chunks[chunk - 1].depth : 0;
}

typedef struct {
  HvRows rows;
  /* Instead of rows, in a chunk of changes and, with no kinds, in a sketch. */
  HvChanges changes;
  guint32 parts[HV_FAN_OUT + 1]; /* parted: where each child's rows start */
} HvChunk;

HvChunk *hv_trace_load_chunk (HvTrace *self, const HvDirectory *directory, guint32 index, GError **error);
/* The same for those who pass through many locations, and will not be back. Only small chunks are cached,
 * since fresh memory for a large one costs as much as decoding it. */
HvChunk *hv_trace_read_chunk (HvTrace *self, const HvDirectory *directory, guint32 index, GError **error);
/* The same, but a chunk of changes may end with the first at or after `until`, and its depths are not
 * checked. One of messages may lack those sent before `from` or after `until`, and the times `completed` and
 * `posted`. */
HvChunk *hv_trace_skim_chunk (HvTrace *self, const HvDirectory *directory, guint32 index, gint64 from,
                              gint64 until, GError **error);
/* One row for each of the location's paths: its context. */
HvChunk *hv_trace_load_paths (HvTrace *self, HvLocationId location, GError **error);
void hv_chunk_unref (HvChunk *self);

static inline HvContextId
hv_chunk_get_context (const HvChunk *paths, gint64 path)
{
  return (HvContextId) paths->rows.values[path];
}

/* A track, as level 0, and the summaries of one kind above it. Starts as zeros. */
typedef struct {
  guint n_levels; /* 0 when there is no such track */
  HvDirectory *levels[HV_MAX_LEVELS + 1];
} HvLevels;

gboolean hv_trace_load_levels (HvTrace *self, const HvTrack *track, HvTrackKind summary, HvLevels *levels,
                               GError **error);
void hv_levels_clear (HvLevels *self);

/* The first of `n` ascending times, each `stride` numbers after the one before, that is at or after `time`.
 */
gsize hv_times_seek (const gint64 *times, gsize n, gsize stride, gint64 time);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvDirectory, hv_directory_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvChunk, hv_chunk_unref)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvLevels, hv_levels_clear)
