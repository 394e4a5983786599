/* Reads perf.data through perf. */
#include "base/cursor.h"
#include "base/error.h"
#include "base/file.h"
#include "importers/perf/profile.h"
#include "importers/perf/tool.h"

#define HEADER_SIZE 56
#define PIPE_HEADER_SIZE 16
#define DATA_SECTION_AT 40

/* perf maps the file, and is killed where it ends too soon. What was written to a pipe states no size. */
static gboolean
check_length (const char *path, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  guint8 header[HEADER_SIZE];

  if (file == NULL || !hv_file_read (file, 0, header, sizeof header, error))
    return FALSE;

  HvCursor cursor =
      header[0] == 'P' ? hv_cursor_le (header, sizeof header) : hv_cursor_be (header, sizeof header);
  hv_cursor_read_u64 (&cursor);
  if (hv_cursor_read_u64 (&cursor) == PIPE_HEADER_SIZE)
    return TRUE;
  hv_cursor_seek (&cursor, DATA_SECTION_AT);

  guint64 offset = hv_cursor_read_u64 (&cursor);
  guint64 size = hv_cursor_read_u64 (&cursor);
  return (offset <= hv_file_get_size (file) && size <= hv_file_get_size (file) - offset) ||
         hv_fail_corrupt (error, path, "truncated: it ends before its samples do");
}

static gboolean
take_script (HvText *text, gpointer profile, GError **error)
{
  return hv_perf_profile_read_script (profile, text, error);
}

/* perf refuses a field that the samples lack, before it prints any. */
static gboolean
read_samples (HvPerfProfile *self, const char *path, const char *absolute, GError **error)
{
  static const char *const fields[] = {HV_PERF_FIELDS, "comm,pid,tid,period,event,ip,sym,symoff,dso",
                                       "comm,pid,tid,time,event,ip,sym,symoff,dso"};

  for (gsize i = 0;; i++) {
    g_autoptr (GError) fault = NULL;
    g_autoptr (HvPerfCall) call =
        hv_perf_call_start_script (absolute, fields[i], path, hv_writer_get_job (self->writer), &fault);

    if (call != NULL && hv_perf_call_read (call, take_script, self, &fault))
      return TRUE;
    if (i + 1 == G_N_ELEMENTS (fields) || strstr (fault->message, "attribute set") == NULL) {
      g_propagate_error (error, g_steal_pointer (&fault));
      return FALSE;
    }
  }
}

static gboolean
take_build_ids (HvText *text, gpointer profile, GError **error)
{
  for (const char *line; (line = hv_text_next (text)) != NULL;)
    hv_perf_profile_add_build_id (profile, line);
  return hv_text_finish (text, error);
}

/* "perf record --threads" writes a folder: "data" has the header, and "data.0" and so on, which have none,
 * the samples. */
void
hv_perf_list_sample_files (const char *path, GPtrArray *paths)
{
  g_autofree char *name = g_path_get_basename (path);

  for (guint i = 0; g_str_equal (name, "data"); i++) {
    g_autofree char *part = g_strdup_printf ("%s.%u", path, i);
    char magic[sizeof "PERFILE2"] = "";

    hv_file_peek (part, magic, sizeof magic - 1);
    if (!g_file_test (part, G_FILE_TEST_IS_REGULAR) || g_str_equal (magic, "PERFILE2"))
      break;
    g_ptr_array_add (paths, g_steal_pointer (&part));
  }
}

static char *
dup_perf_input (const char *path)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);

  hv_perf_list_sample_files (path, parts);
  return parts->len > 0 ? g_path_get_dirname (absolute) : g_steal_pointer (&absolute);
}

gboolean
hv_perf_profile_read_data (HvPerfProfile *self, const char *path, GError **error)
{
  HvJob *job = hv_writer_get_job (self->writer);
  g_autofree char *absolute = dup_perf_input (path);

  if (!hv_perf_check_installed (error)) {
    g_prefix_error (error, "%s: this needs perf, or to be made text by 'perf script' elsewhere; ", path);
    return FALSE;
  }
  self->has_link_names = TRUE;
  hv_perf_profile_begin_input (self);
  hv_job_begin (job, "Unwinding stacks", 0);
  if (!check_length (path, error) || !read_samples (self, path, absolute, error))
    return FALSE;
  /* Without them, binaries are checked by their symbols. */
  hv_perf_read ((const char *const[]){"buildid-list", "--force", "-i", absolute, NULL}, path, take_build_ids,
                self, job, NULL);
  return TRUE;
}
