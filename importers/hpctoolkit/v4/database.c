#include "importers/hpctoolkit/v4/database.h"

#include "base/error.h"
#include "importers/hpctoolkit/records.h"
#include "importers/hpctoolkit/samples.h"
#include "importers/hpctoolkit/threads.h"
#include "importers/hpctoolkit/v4/file.h"
#include "importers/hpctoolkit/v4/values.h"

#define PROFILE_SIZE 40 /* the flags, which follow, are missing in the oldest files */
#define IS_SUMMARY 1
#define TUPLE_HEADER_SIZE 8
#define ID_SIZE 16
#define MAX_IDS 256
#define IS_PHYSICAL 1
#define TRACE_LINE_SIZE 24
#define NANOSECONDS 1000000000

static const HvV4Kind profile_kind = {"profile.db", "prof", "_prof.db"};
static const HvV4Kind trace_kind = {"trace.db", "trce", "trace.db"};

static void
read_id (const HvV4Meta *meta, HvCursor *cursor, HvThread *thread)
{
  guint kind_index = hv_cursor_read_u16 (cursor) & 0xff;
  guint flags = hv_cursor_read_u16 (cursor);
  gint32 number = (gint32) (hv_cursor_read_u32 (cursor) & G_MAXINT32);
  gint64 physical = (gint64) (hv_cursor_read_u64 (cursor) & G_MAXUINT32);
  const char *kind = kind_index < meta->id_kinds->len ? meta->id_kinds->pdata[kind_index] : "";

  thread->gpu |= g_str_has_prefix (kind, "GPU");
  if (g_str_equal (kind, "NODE"))
    thread->host = flags & IS_PHYSICAL ? physical : number;
  else if (g_str_equal (kind, "RANK"))
    thread->rank = number;
  else if (g_str_equal (kind, "THREAD"))
    thread->thread = number;
  else if (g_str_equal (kind, "GPUDEVICE"))
    thread->device = number;
  else if (g_str_equal (kind, "GPUCONTEXT"))
    thread->gpu_context = number;
  else if (g_str_equal (kind, "GPUSTREAM"))
    thread->stream = number;
}

static gboolean
read_tuple (const HvV4Meta *meta, const HvFile *file, guint64 offset, HvThread *thread, GError **error)
{
  guint8 bytes[MAX_IDS * ID_SIZE] = {0};
  HvCursor cursor = hv_cursor_le (bytes, sizeof bytes);

  if (!hv_file_read (file, offset, bytes, TUPLE_HEADER_SIZE, error))
    return FALSE;

  gsize n = hv_cursor_read_u16 (&cursor);
  if (offset == 0 || n > MAX_IDS)
    return hv_fail_corrupt (error, hv_file_get_path (file), "damaged: a profile does not say whose it is");
  if (!hv_file_read (file, offset + TUPLE_HEADER_SIZE, bytes, n * ID_SIZE, error))
    return FALSE;
  hv_cursor_seek (&cursor, 0);
  for (gsize i = 0; i < n; i++)
    read_id (meta, &cursor, thread);
  if (!thread->gpu)
    thread->thread = MAX (thread->thread, 0);
  return TRUE;
}

/* Leaves in each profile's `location` its index in `threads`. */
static gboolean
read_profiles (const HvV4Meta *meta, const HvFile *file, GArray *profiles, GArray *threads, GError **error)
{
  g_auto (HvRecordReader) records = {0};
  HvV4Array array;

  if (!hv_v4_read_main_array (file, PROFILE_SIZE, &array, error) ||
      !hv_record_reader_init (&records, file, array.offset, array.n, array.stride, FALSE, error))
    return FALSE;
  for (guint32 i = 0; i < array.n; i++) {
    if (!hv_record_reader_fill (&records, error))
      return FALSE;

    HvCursor cursor = hv_cursor_le (hv_cursor_take (&records.block, array.stride), array.stride);
    HvV4Profile profile = {.location = HV_NONE};
    HvThread thread = HV_THREAD_INIT;

    profile.n_values = hv_cursor_read_u64 (&cursor);
    profile.values = hv_cursor_read_u64 (&cursor);
    profile.n_contexts = (guint32) hv_cursor_read_u64 (&cursor);
    profile.index = hv_cursor_read_u64 (&cursor);
    guint64 tuple = hv_cursor_read_u64 (&cursor);

    if (i > 0 && !(hv_cursor_read_u32 (&cursor) & IS_SUMMARY)) {
      if (!read_tuple (meta, file, tuple, &thread, error))
        return FALSE;
      profile.location = threads->len;
      g_array_append_val (threads, thread);
    }
    g_array_append_val (profiles, profile);
  }
  return TRUE;
}

static gboolean
import_profiles (HvWriter *writer, const HvV4Meta *meta, const char *path, GArray *profiles, GError **error)
{
  g_autoptr (HvFile) file = hv_v4_open (path, &profile_kind, NULL, error);
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (HvThread));

  if (file == NULL || !read_profiles (meta, file, profiles, threads, error))
    return FALSE;
  hv_hpctoolkit_add_threads (writer, threads);
  for (guint i = 0; i < profiles->len; i++) {
    HvV4Profile *profile = &g_array_index (profiles, HvV4Profile, i);

    if (profile->location != HV_NONE)
      profile->location = g_array_index (threads, HvThread, profile->location).location;
  }
  return hv_v4_add_values (writer, meta, file, profiles, error);
}

static gboolean
read_trace_lines (const HvFile *file, const GArray *profiles, GArray *lines, GError **error)
{
  const char *path = hv_file_get_path (file);
  g_autofree gboolean *traced = g_new0 (gboolean, profiles->len);
  g_auto (HvRecordReader) records = {0};
  HvV4Array array;

  if (!hv_v4_read_main_array (file, TRACE_LINE_SIZE, &array, error) ||
      !hv_record_reader_init (&records, file, array.offset, array.n, array.stride, FALSE, error))
    return FALSE;
  for (guint32 i = 0; i < array.n; i++) {
    if (!hv_record_reader_fill (&records, error))
      return FALSE;

    HvCursor cursor = hv_cursor_le (hv_cursor_take (&records.block, array.stride), array.stride);
    guint32 profile = (guint32) hv_cursor_read_u64 (&cursor);
    guint64 start = hv_cursor_read_u64 (&cursor);
    guint64 end = hv_cursor_read_u64 (&cursor);
    HvSampleLine line = {path, start, (end - start) / HV_SAMPLE_SIZE, HV_SAMPLE_SIZE, HV_NONE, 1};

    if (start == end)
      continue;
    if (start > end || end > hv_file_get_size (file) || (end - start) % HV_SAMPLE_SIZE != 0)
      return hv_fail_corrupt (error, path, "damaged: trace line %u has a wrong start or end", i);
    if (profile < profiles->len && !traced[profile])
      line.location = g_array_index (profiles, HvV4Profile, profile).location;
    if (line.location == HV_NONE)
      return hv_fail_corrupt (error, path, "damaged: trace line %u has no thread of its own in profile.db",
                              i);
    traced[profile] = TRUE;
    g_array_append_val (lines, line);
  }
  return TRUE;
}

static gboolean
import_trace (HvWriter *writer, const HvV4Meta *meta, const char *path, const GArray *profiles,
              GError **error)
{
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;

  g_autoptr (HvFile) file = hv_v4_open (path, &trace_kind, NULL, error);
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (HvSampleLine));
  const GArray *contexts = meta->context_ids.pairs;
  HvIdMap ids;
  guint32 repeated;

  if (file == NULL || !read_trace_lines (file, profiles, lines, error))
    return FALSE;
  hv_id_map_init (&ids);
  for (guint i = 0; i < contexts->len; i++) {
    HvIdPair pair = g_array_index (contexts, HvIdPair, i);

    hv_id_map_add (&ids, pair.id, g_array_index (meta->contexts, HvV4Context, pair.value).scope);
  }
  hv_id_map_seal (&ids, &repeated);

  gboolean ok =
      hv_hpctoolkit_add_samples (writer,
                                 &(HvSamples){lines, FALSE, NANOSECONDS, hv_sample_scopes_find_frame,
                                              &(HvSampleScopes){&ids, meta->scopes}},
                                 error);
  hv_id_map_clear (&ids);
  return ok;
}

gboolean
hv_v4_import (const char *meta_path, HvWriter *writer, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (meta_path);
  g_autofree char *profile_path = g_build_filename (folder, profile_kind.name, NULL);
  g_autofree char *trace_path = g_build_filename (folder, trace_kind.name, NULL);
  g_autoptr (GArray) profiles = g_array_new (FALSE, FALSE, sizeof (HvV4Profile));
  g_auto (HvV4Meta) meta = {0};

  hv_job_begin (hv_writer_get_job (writer), "Reading definitions", 0);
  return hv_v4_meta_read (&meta, meta_path, writer, error) &&
         import_profiles (writer, &meta, profile_path, profiles, error) &&
         import_trace (writer, &meta, trace_path, profiles, error);
}
