/* Loads and checks chunks. */
#include "db/trace/clock-private.h"
#include "db/trace/decoding-private.h"
#include "db/trace/digest-private.h"
#include "db/trace/offsets-private.h"

#define SMALL_CHUNK_BYTES 4096
#define SKIMMED_MESSAGES "tOoQkpkpppp"
#define CHANGE_BYTES (sizeof (gint64) + sizeof (HvPath) + 1)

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

static void
chunk_clear (gpointer data)
{
  HvChunk *self = data;

  hv_rows_clear (&self->rows);
  g_free (self->changes.time);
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

/* In one block, which `time` owns. */
static HvChanges
allocate_changes (gsize n)
{
  gint64 *time = g_malloc ((n + 1) * CHANGE_BYTES);
  HvPath *path = (HvPath *) (time + n + 1);

  return (HvChanges){(guint) n, time, path, (guint8 *) (path + n + 1)};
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
  HvDecoder *decoder = hv_trace_take_decoder (self);
  gboolean ok = hv_unpacker_load (decoder->unpacker, self->store, get_blob (info), error);

  *changes = allocate_changes ((gsize) info->count);
  if (ok)
    hv_changes_unpack (changes, info, directory->n_paths, until, decoder);
  ok = ok && hv_unpacker_check (decoder->unpacker, error);
  hv_trace_return_decoder (self, decoder);
  return ok;
}

static gboolean
read_all_changes (HvTrace *self, const HvDirectory *directory, guint32 index, HvChanges *changes,
                  GError **error)
{
  return read_changes (self, directory, index, G_MAXINT64, changes, error) &&
         (hv_changes_have_depths (changes, hv_directory_get_start_depth (directory, index),
                                  &directory->chunks[index]) ||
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
read_records (HvTrace *self, const HvDirectory *directory, guint32 index, const char *layout, gint64 first,
              gint64 last, HvChunk *chunk, GError **error)
{
  const HvChunkInfo *info = &directory->stored[index];
  HvTrackKind kind = directory->track->kind;

  if (!hv_trace_read_rows (self, get_blob (info), layout, (gsize) info->count, first, last, &chunk->rows,
                           error))
    return FALSE;

  gboolean ok = !hv_track_kind_is_parted (kind) || find_parts (chunk);
  for (guint c = 0; ok && meanings[kind][c] != '\0'; c++)
    ok = g_ascii_isupper (layout[c]) || is_valid_column (self, directory, info, &chunk->rows, c);
  for (gsize i = 0; ok && kind == HV_TRACK_ATTRIBUTES && i < chunk->rows.n; i++)
    ok = is_valid_attribute (self, (const HvAttributeRow *) hv_rows_get (&chunk->rows, i));
  if (ok && kind == HV_TRACK_SKETCH) {
    chunk->changes = allocate_changes (chunk->rows.n);
    chunk->changes.kind = NULL;
    ok = hv_sketch_expand (&chunk->rows, info, chunk->changes.time, chunk->changes.path);
    hv_rows_clear (&chunk->rows);
  }
  return ok || hv_store_fail_damaged (self->store, "a record of the trace is wrong", error);
}

static HvChunk *
get_chunk (HvTrace *self, const HvDirectory *directory, guint32 index, gsize max_cached, GError **error)
{
  guint64 key = hv_trace_get_cache_key (self, directory->track, index + 1);
  g_autoptr (HvChunk) chunk = hv_cache_lookup (self->cache, key);

  if (chunk != NULL)
    return g_steal_pointer (&chunk);

  chunk = g_atomic_rc_box_new0 (HvChunk);
  if (directory->track->kind == HV_TRACK_CHANGES
          ? !read_all_changes (self, directory, index, &chunk->changes, error)
          : !read_records (self, directory, index, hv_track_kind_get_layout (directory->track->kind),
                           G_MININT64, G_MAXINT64, chunk, error))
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
hv_trace_skim_chunk (HvTrace *self, const HvDirectory *directory, guint32 index, gint64 from, gint64 until,
                     GError **error)
{
  HvTrackKind kind = directory->track->kind;
  gsize record_size = kind == HV_TRACK_CHANGES    ? CHANGE_BYTES
                      : kind == HV_TRACK_MESSAGES ? sizeof (HvMessageRow)
                                                  : 0;

  if (self->offsets != NULL || directory->chunks[index].count * record_size <= SMALL_CHUNK_BYTES)
    return hv_trace_read_chunk (self, directory, index, error);

  g_autoptr (HvChunk) chunk = g_atomic_rc_box_new0 (HvChunk);
  gboolean ok = kind == HV_TRACK_CHANGES
                    ? read_changes (self, directory, index, until, &chunk->changes, error)
                    : read_records (self, directory, index, SKIMMED_MESSAGES, from, until, chunk, error);
  return ok ? g_steal_pointer (&chunk) : NULL;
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
  directory = hv_trace_load_directory (self, track, error);
  return directory != NULL ? hv_trace_load_chunk (self, directory, 0, error) : NULL;
}
