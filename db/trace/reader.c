#include "db/trace/reader-private.h"

#include "db/trace/clock-private.h"
#include "db/trace/digest-private.h"
#include "db/trace/offsets-private.h"

#define SMALL_CHUNK_BYTES 4096
#define CHANGE_BYTES (sizeof (gint64) + sizeof (HvPath) + 1)
#define INFO_STRIDE (sizeof (HvChunkInfo) / sizeof (gint64))

/* What each column must be: T a time within the chunk's, P a path, C a context, S a string, L a location or
 * HV_NONE, + from 0 to HV_MAX_TIME, - anything. */
static const char *const meanings[HV_N_TRACK_KINDS] = {
    [HV_TRACK_PATHS] = "C",          [HV_TRACK_MESSAGES] = "TTTTL",     [HV_TRACK_RECEIVES] = "TTL",
    [HV_TRACK_COUNTER] = "T",        [HV_TRACK_COLLECTIVES] = "TTPS-+", [HV_TRACK_IO] = "TTPSS",
    [HV_TRACK_TRANSFERS] = "TTPSSL", [HV_TRACK_MARKERS] = "TPSS",       [HV_TRACK_ATTRIBUTES] = "TTP+S",
    [HV_TRACK_TOTALS] = "P++",       [HV_TRACK_SKETCH] = "--P",         [HV_TRACK_TRAFFIC] = "L",
    [HV_TRACK_EXTREMES] = "TT+",     [HV_TRACK_CLASSES] = "+",          [HV_TRACK_COSTS] = "TP",
    [HV_TRACK_COST_SUMS] = "P",      [HV_TRACK_BURSTS] = "TT+",
};

/* The top bit keeps these apart from heap offsets, which others use. Item 0 is the directory. The track is
 * also stirred into the lower half, which is all that g_int64_hash() looks at before GLib 2.76. */
static guint64
get_cache_key (const HvTrace *self, const HvTrack *track, guint32 item)
{
  guint32 index = (guint32) (track - &g_array_index (self->tracks, HvTrack, 0));

  return G_GUINT64_CONSTANT (1) << 63 | (guint64) index << 32 | (item ^ index * 0x9e3779b1U);
}

static HvDecoder *
take_decoder (HvTrace *self)
{
  HvDecoder *decoder = g_async_queue_try_pop (self->decoders);

  if (decoder == NULL) {
    decoder = g_new (HvDecoder, 1);
    *decoder = (HvDecoder){hv_unpacker_new (), hv_noise_new ()};
  }
  return decoder;
}

static gboolean
read_rows (HvTrace *self, HvBlob blob, const char *layout, gsize n, HvRows *rows, GError **error)
{
  HvDecoder *decoder = take_decoder (self);
  gboolean ok = hv_unpacker_load (decoder->unpacker, self->store, blob, error);

  *rows = hv_rows_for_layout (layout);
  if (ok)
    hv_rows_unpack (rows, layout, n, decoder);
  ok = ok && hv_unpacker_check (decoder->unpacker, error);
  g_async_queue_push (self->decoders, decoder);
  return ok;
}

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
  g_free (self->latest_so_far);
  g_free (self->earliest_to_come);
  g_free (self->lower_before);
  g_free (self->lower_after);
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

  self->lower_before = g_new (guint32, self->n);
  self->lower_after = g_new (guint32, self->n);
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

  self->latest_so_far = g_new (gint64, self->n);
  self->earliest_to_come = g_new (gint64, self->n);
  for (guint32 i = 0; i < self->n; i++) {
    guint32 mirror = self->n - 1 - i;

    self->latest_so_far[i] = latest = MAX (latest, self->chunks[i].latest);
    self->earliest_to_come[mirror] = earliest = MIN (earliest, self->chunks[mirror].earliest);
  }
}

static HvDirectory *
read_directory (HvTrace *self, const HvTrack *track, guint32 n_paths, GError **error)
{
  g_autoptr (HvDirectory) directory = g_atomic_rc_box_new0 (HvDirectory);
  g_auto (HvRows) rows = {0};

  if (!read_rows (self, track->directory, HV_DIRECTORY_LAYOUT, (gsize) track->n_chunks, &rows, error))
    return NULL;
  directory->track = track;
  directory->n_paths = n_paths;
  directory->n = (guint32) rows.n;
  directory->chunks = directory->stored = (HvChunkInfo *) g_steal_pointer (&rows.values);
  if (!is_valid_directory (self, directory)) {
    hv_store_fail_damaged (self->store, "the directory of a track is wrong", error);
    return NULL;
  }
  if (self->offsets != NULL)
    hv_directory_shift (directory, self);
  index_times (directory);
  if (track->kind == HV_TRACK_CHANGES)
    link_chunks (directory);

  hv_cache_insert (self->cache, get_cache_key (self, track, 0), directory,
                   sizeof *directory + directory->n * (sizeof (HvChunkInfo) + 24), release_directory);
  return g_steal_pointer (&directory);
}

static HvDirectory *
load_path_directory (HvTrace *self, const HvTrack *track, GError **error)
{
  HvDirectory *directory = hv_cache_lookup (self->cache, get_cache_key (self, track, 0));

  return directory != NULL ? directory : read_directory (self, track, 0, error);
}

HvDirectory *
hv_trace_load_directory (HvTrace *self, const HvTrack *track, GError **error)
{
  HvDirectory *directory = hv_cache_lookup (self->cache, get_cache_key (self, track, 0));
  g_autoptr (HvDirectory) paths = NULL;
  const HvTrack *path_track;

  if (directory != NULL)
    return directory;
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

static void
chunk_clear (gpointer data)
{
  HvChunk *self = data;

  hv_rows_clear (&self->rows);
  g_free (self->changes.time);
  g_free (self->changes.path);
  g_free (self->changes.kind);
}

void
hv_chunk_unref (HvChunk *self)
{
  g_atomic_rc_box_release_full (self, chunk_clear);
}

static void
release_chunk (gpointer self)
{
  hv_chunk_unref (self);
}

static gboolean
has_depths (const HvChanges *changes, gint64 depth, const HvChunkInfo *info)
{
  gint64 lowest = depth;

  for (guint i = 1; i <= changes->n; i++) {
    depth += (changes->kind[i] == HV_CHANGE_ENTER) - (changes->kind[i] == HV_CHANGE_LEAVE);
    lowest = MIN (lowest, depth);
  }
  return depth == info->depth && lowest == info->lowest;
}

static HvBlob
get_blob (const HvChunkInfo *info)
{
  return (HvBlob){(guint64) info->offset, (guint64) info->size};
}

static gboolean
read_changes (HvTrace *self, const HvDirectory *directory, guint32 index, gint64 until, HvChanges *changes,
              GError **error)
{
  const HvChunkInfo *info = &directory->stored[index];
  HvDecoder *decoder = take_decoder (self);
  gboolean ok = hv_unpacker_load (decoder->unpacker, self->store, get_blob (info), error);

  changes->time = g_new (gint64, info->count + 1);
  changes->path = g_new (HvPath, info->count + 1);
  changes->kind = g_new (guint8, info->count + 1);
  if (ok)
    hv_changes_unpack (changes, info, directory->n_paths, until, decoder);
  ok = ok && hv_unpacker_check (decoder->unpacker, error);
  g_async_queue_push (self->decoders, decoder);
  return ok;
}

static gboolean
read_all_changes (HvTrace *self, const HvDirectory *directory, guint32 index, HvChanges *changes,
                  GError **error)
{
  return read_changes (self, directory, index, G_MAXINT64, changes, error) &&
         (has_depths (changes, hv_directory_get_start_depth (directory, index), &directory->chunks[index]) ||
          hv_store_fail_damaged (self->store, "the depths of calls are wrong", error));
}

static gboolean
is_valid_column (const HvTrace *self, const HvDirectory *directory, const HvChunkInfo *info,
                 const HvRows *rows, guint c)
{
  char meaning = meanings[directory->track->kind][c];
  gint64 min = meaning == 'T' ? info->earliest : 0;
  gint64 end = meaning == 'T'   ? info->latest + 1
               : meaning == 'P' ? directory->n_paths
               : meaning == 'C' ? self->n_contexts
               : meaning == 'S' ? self->n_strings
               : meaning == 'L' ? self->n_locations
                                : HV_MAX_TIME;
  const gint64 *column = rows->values + c;
  gboolean ascends = meaning == 'T' && c == 0;

  for (gsize i = 0, size = meaning != '-' ? rows->n * rows->width : 0; i < size; i += rows->width) {
    if ((guint64) column[i] - (guint64) min >= (guint64) (end - min) &&
        !(meaning == 'L' && column[i] == HV_NONE))
      return FALSE;
    if (ascends)
      min = column[i];
  }
  return TRUE;
}

static gboolean
is_valid_attribute (const HvTrace *self, const HvAttributeRow *row)
{
  return row->type >= 0 && row->type <= HV_ATTRIBUTE_STRING &&
         (row->type != HV_ATTRIBUTE_STRING || (guint64) row->value < self->n_strings);
}

static gboolean
find_parts (HvChunk *chunk)
{
  guint child = 0;

  for (guint32 i = 0; i < chunk->rows.n; i++) {
    gint64 *key = hv_rows_get (&chunk->rows, i);

    if ((*key & (HV_FAN_OUT - 1)) < child)
      return FALSE;
    while (child < (*key & (HV_FAN_OUT - 1)))
      chunk->parts[++child] = i;
    *key >>= HV_FAN_OUT_BITS;
  }
  while (child < HV_FAN_OUT)
    chunk->parts[++child] = (guint32) chunk->rows.n;
  return TRUE;
}

static gboolean
read_records (HvTrace *self, const HvDirectory *directory, guint32 index, HvChunk *chunk, GError **error)
{
  const HvChunkInfo *info = &directory->stored[index];
  HvTrackKind kind = directory->track->kind;

  if (!read_rows (self, get_blob (info), hv_track_kind_get_layout (kind), (gsize) info->count, &chunk->rows,
                  error))
    return FALSE;

  gboolean ok = !hv_track_kind_is_parted (kind) || find_parts (chunk);
  for (guint c = 0; ok && meanings[kind][c] != '\0'; c++)
    ok = is_valid_column (self, directory, info, &chunk->rows, c);
  for (gsize i = 0; ok && kind == HV_TRACK_ATTRIBUTES && i < chunk->rows.n; i++)
    ok = is_valid_attribute (self, (const HvAttributeRow *) hv_rows_get (&chunk->rows, i));
  if (ok && kind == HV_TRACK_SKETCH) {
    chunk->changes =
        (HvChanges){(guint) chunk->rows.n, g_new (gint64, chunk->rows.n + 1), g_new (HvPath, chunk->rows.n)};
    ok = hv_sketch_expand (&chunk->rows, info, chunk->changes.time, chunk->changes.path);
    hv_rows_clear (&chunk->rows);
  }
  return ok || hv_store_fail_damaged (self->store, "a record of the trace is wrong", error);
}

static HvChunk *
get_chunk (HvTrace *self, const HvDirectory *directory, guint32 index, gsize max_cached, GError **error)
{
  guint64 key = get_cache_key (self, directory->track, index + 1);
  g_autoptr (HvChunk) chunk = hv_cache_lookup (self->cache, key);

  if (chunk != NULL)
    return g_steal_pointer (&chunk);

  chunk = g_atomic_rc_box_new0 (HvChunk);
  if (directory->track->kind == HV_TRACK_CHANGES
          ? !read_all_changes (self, directory, index, &chunk->changes, error)
          : !read_records (self, directory, index, chunk, error))
    return NULL;
  if (self->offsets != NULL)
    hv_chunk_shift (chunk, self, directory->track, meanings[directory->track->kind]);

  gsize size =
      sizeof *chunk + chunk->rows.n * chunk->rows.width * sizeof (gint64) + chunk->changes.n * CHANGE_BYTES;
  if (size <= max_cached)
    hv_cache_insert (self->cache, key, chunk, size, release_chunk);
  return g_steal_pointer (&chunk);
}

HvChunk *
hv_trace_load_chunk (HvTrace *self, const HvDirectory *directory, guint32 index, GError **error)
{
  return get_chunk (self, directory, index, G_MAXSIZE, error);
}

HvChunk *
hv_trace_read_chunk (HvTrace *self, const HvDirectory *directory, guint32 index, GError **error)
{
  return get_chunk (self, directory, index, SMALL_CHUNK_BYTES, error);
}

HvChunk *
hv_trace_skim_chunk (HvTrace *self, const HvDirectory *directory, guint32 index, gint64 until, GError **error)
{
  if (directory->track->kind != HV_TRACK_CHANGES || self->offsets != NULL ||
      directory->chunks[index].count * CHANGE_BYTES <= SMALL_CHUNK_BYTES)
    return hv_trace_read_chunk (self, directory, index, error);

  g_autoptr (HvChunk) chunk = g_atomic_rc_box_new0 (HvChunk);
  return read_changes (self, directory, index, until, &chunk->changes, error) ? g_steal_pointer (&chunk)
                                                                              : NULL;
}

HvChunk *
hv_trace_load_paths (HvTrace *self, HvLocationId location, GError **error)
{
  const HvTrack *track = hv_trace_find_track (self, location, HV_TRACK_PATHS, 0, 0);
  g_autoptr (HvDirectory) directory = NULL;

  if (track == NULL) {
    HvChunk *only_idle = g_atomic_rc_box_new0 (HvChunk);

    only_idle->rows.width = 1;
    *hv_rows_add (&only_idle->rows) = HV_ROOT;
    return only_idle;
  }
  directory = load_path_directory (self, track, error);
  return directory != NULL ? hv_trace_load_chunk (self, directory, 0, error) : NULL;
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
