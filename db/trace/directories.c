/* Loads, checks and searches the directories of tracks. */
#include "db/trace/clock-private.h"
#include "db/trace/decoding-private.h"
#include "db/trace/offsets-private.h"

#define INFO_STRIDE (sizeof (HvChunkInfo) / sizeof (gint64))

gsize
hv_times_seek (const gint64 *times, gsize n, gsize stride, gint64 time)
{
  gsize low = 0, high = n;

  while (low < high) {
    gsize middle = low + (high - low) / 2;

    if (times[middle * stride] < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void
directory_clear (gpointer data)
{
  HvDirectory *self = data;

  if (self->stored != self->chunks)
    g_free (self->stored);
  g_free (self->chunks);
}

void
hv_directory_unref (HvDirectory *self)
{
  g_atomic_rc_box_release_full (self, directory_clear);
}

static void
release_directory (gpointer self)
{
  hv_directory_unref (self);
}

static gint64
get_max_count (const HvTrace *self, const HvDirectory *directory)
{
  switch (directory->track->kind) {
  case HV_TRACK_PATHS: /* A context that is both adopted and called has several paths. */
    return MIN ((gint64) self->n_contexts * 16 + 65536, HV_NONE);
  case HV_TRACK_TOTALS:
    return directory->n_paths;
  case HV_TRACK_COST_SUMS:
    return (gint64) HV_FAN_OUT * directory->n_paths;
  case HV_TRACK_TRAFFIC:
    return HV_FAN_OUT * ((gint64) self->n_locations + 1);
  case HV_TRACK_CLASSES:
    return (gint64) HV_FAN_OUT * HV_MAX_MESSAGE_CLASSES;
  default:
    return HV_CHUNK_SIZE;
  }
}

static gboolean
is_valid_directory (const HvTrace *trace, const HvDirectory *self)
{
  gboolean changes = self->track->kind == HV_TRACK_CHANGES;
  gint64 max_count = get_max_count (trace, self);

  for (guint32 i = 0; i < self->n; i++) {
    const HvChunkInfo *chunk = &self->chunks[i];
    gint64 start_depth = hv_directory_get_start_depth (self, i);

    if (chunk->earliest < 0 || chunk->earliest > chunk->first || chunk->first > chunk->last ||
        chunk->last > chunk->latest || chunk->latest >= HV_MAX_TIME || chunk->count <= 0 ||
        chunk->count > max_count || (i > 0 && chunk->first < chunk[-1].last))
      return FALSE;
    if (changes && (chunk->lowest < 0 || chunk->lowest > MIN (start_depth, chunk->depth) ||
                    chunk->depth > start_depth + HV_CHUNK_SIZE || (i > 0 && chunk->first != chunk[-1].last)))
      return FALSE;
  }
  return !changes || self->chunks[self->n - 1].depth == 0;
}

static void
link_chunks (HvDirectory *self)
{
  const HvChunkInfo *chunks = self->chunks;

  self->lower_before = (guint32 *) (self->earliest_to_come + self->n);
  self->lower_after = self->lower_before + self->n;
  for (guint32 i = 0; i < self->n; i++) {
    guint32 k = i - 1;

    while (k != HV_NONE && chunks[k].lowest >= chunks[i].lowest)
      k = self->lower_before[k];
    self->lower_before[i] = k;
  }
  for (guint32 i = self->n; i-- > 0;) {
    guint32 k = i + 1 < self->n ? i + 1 : HV_NONE;

    while (k != HV_NONE && chunks[k].lowest >= chunks[i].lowest)
      k = self->lower_after[k];
    self->lower_after[i] = k;
  }
}

static void
index_times (HvDirectory *self)
{
  gint64 latest = 0, earliest = G_MAXINT64;

  self->latest_so_far = (gint64 *) (self + 1);
  self->earliest_to_come = self->latest_so_far + self->n;
  for (guint32 i = 0; i < self->n; i++) {
    guint32 mirror = self->n - 1 - i;

    self->latest_so_far[i] = latest = MAX (latest, self->chunks[i].latest);
    self->earliest_to_come[mirror] = earliest = MIN (earliest, self->chunks[mirror].earliest);
  }
}

static HvDirectory *
read_directory (HvTrace *self, const HvTrack *track, guint32 n_paths, GError **error)
{
  g_auto (HvRows) rows = {0};

  if (!hv_trace_read_rows (self, track->directory, HV_DIRECTORY_LAYOUT, (gsize) track->n_chunks, G_MININT64,
                           G_MAXINT64, &rows, error))
    return NULL;

  /* The arrays that are derived from the chunks follow it. */
  gsize size =
      sizeof (HvDirectory) +
      rows.n * (hv_track_kind_is_summary (track->kind)
                    ? 0
                    : 2 * sizeof (gint64) + (track->kind == HV_TRACK_CHANGES ? 2 * sizeof (guint32) : 0));
  g_autoptr (HvDirectory) directory = g_atomic_rc_box_alloc (size);

  *directory = (HvDirectory){track, n_paths, (guint32) rows.n};
  directory->chunks = directory->stored = (HvChunkInfo *) g_steal_pointer (&rows.values);
  if (!is_valid_directory (self, directory)) {
    hv_store_fail_damaged (self->store, "the directory of a track is wrong", error);
    return NULL;
  }
  if (self->offsets != NULL)
    hv_directory_shift (directory, self);
  if (!hv_track_kind_is_summary (track->kind))
    index_times (directory);
  if (track->kind == HV_TRACK_CHANGES)
    link_chunks (directory);

  hv_cache_insert (self->cache, hv_trace_get_cache_key (self, track, 0), directory,
                   size + directory->n * sizeof (HvChunkInfo), release_directory);
  return g_steal_pointer (&directory);
}

static gboolean
has_paths (HvTrackKind kind)
{
  return kind != HV_TRACK_PATHS && kind != HV_TRACK_MESSAGES && kind != HV_TRACK_TRAFFIC &&
         kind != HV_TRACK_CLASSES;
}

static HvDirectory *
load_path_directory (HvTrace *self, const HvTrack *track, GError **error)
{
  HvDirectory *directory = hv_cache_lookup (self->cache, hv_trace_get_cache_key (self, track, 0));

  return directory != NULL ? directory : read_directory (self, track, 0, error);
}

HvDirectory *
hv_trace_load_directory (HvTrace *self, const HvTrack *track, GError **error)
{
  HvDirectory *directory = hv_cache_lookup (self->cache, hv_trace_get_cache_key (self, track, 0));
  g_autoptr (HvDirectory) paths = NULL;
  const HvTrack *path_track;

  if (directory != NULL)
    return directory;
  if (!has_paths (track->kind))
    return read_directory (self, track, 0, error);
  path_track = hv_trace_find_track (self, track->location, HV_TRACK_PATHS, 0, 0);
  if (path_track != NULL && (paths = load_path_directory (self, path_track, error)) == NULL)
    return NULL;
  return read_directory (self, track, paths != NULL ? (guint32) paths->chunks[0].count : 1, error);
}

void
hv_directory_find (const HvDirectory *self, gint64 from, gint64 to, guint32 *first, guint32 *end)
{
  *first = (guint32) hv_times_seek (self->latest_so_far, self->n, 1, from);
  *end = (guint32) hv_times_seek (self->earliest_to_come, self->n, 1, MIN (to, HV_MAX_TIME) + 1);
}

guint32
hv_directory_seek_last (const HvDirectory *self, gint64 time)
{
  return (guint32) hv_times_seek (&self->chunks->last, self->n, INFO_STRIDE, time);
}

guint32
hv_directory_seek_first (const HvDirectory *self, gint64 time)
{
  return (guint32) hv_times_seek (&self->chunks->first, self->n, INFO_STRIDE, time);
}

gboolean
hv_trace_load_levels (HvTrace *self, const HvTrack *track, HvTrackKind summary, HvLevels *levels,
                      GError **error)
{
  hv_levels_clear (levels);
  while (track != NULL && levels->n_levels <= HV_MAX_LEVELS) {
    guint level = levels->n_levels;

    if (level > 0 && track->n_chunks != (levels->levels[level - 1]->n - 1) / HV_FAN_OUT + 1)
      return hv_store_fail_damaged (self->store, "a summary does not fit its track", error);
    levels->levels[level] = hv_trace_load_directory (self, track, error);
    if (levels->levels[level] == NULL)
      return FALSE;
    levels->n_levels++;
    track = hv_trace_find_track (self, track->location, summary,
                                 summary == HV_TRACK_BURSTS ? levels->levels[0]->track->kind : track->key,
                                 level + 1);
  }
  return TRUE;
}

void
hv_levels_clear (HvLevels *self)
{
  while (self->n_levels > 0)
    hv_directory_unref (self->levels[--self->n_levels]);
}
