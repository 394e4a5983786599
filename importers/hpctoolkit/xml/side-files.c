#include "importers/hpctoolkit/xml/side-files.h"

#include "base/error.h"
#include "base/path.h"
#include "importers/folder.h"
#include "importers/hpctoolkit/records.h"

#include <fnmatch.h>

#define MERGED_HEADER_SIZE 8
#define MERGED_ENTRY_SIZE 16
#define END_MARK_SIZE 8
#define END_MARK 0xdeadf00d
#define SIDE_HEADER_SIZE 24

gboolean
hv_side_files_is_name (const char *name)
{
  return g_str_has_suffix (name, ".metric-db") || g_str_has_suffix (name, ".hpctrace") ||
         g_str_equal (name, HV_MERGED_TRACE) || fnmatch ("experiment-*.mdb", name, 0) == 0;
}

void
hv_side_files_list (const char *folder, GPtrArray *paths)
{
  g_autoptr (GPtrArray) entries = hv_folder_list (folder, NULL);

  for (guint i = 0; entries != NULL && i < entries->len; i++)
    if (hv_side_files_is_name (hv_path_skip_folders (entries->pdata[i])))
      g_ptr_array_add (paths, g_strdup (entries->pdata[i]));
}

static void
clear_side_file (gpointer data)
{
  g_free (((HvSideFile *) data)->path);
}

static GArray *
new_list (void)
{
  GArray *files = g_array_new (FALSE, FALSE, sizeof (HvSideFile));

  g_array_set_clear_func (files, clear_side_file);
  return files;
}

static gboolean
parse_fields (char *const *fields, HvSideFile *file)
{
  guint64 rank, thread, host;

  if (!g_ascii_string_to_unsigned (fields[0], 10, 0, G_MAXINT32, &rank, NULL) ||
      !g_ascii_string_to_unsigned (fields[1], 10, 0, G_MAXINT32, &thread, NULL) ||
      !g_ascii_string_to_unsigned (fields[2], 16, 0, G_MAXUINT64, &host, NULL))
    return FALSE;
  file->rank = (gint32) rank;
  file->thread = (gint32) thread;
  file->host = (gint64) (host & G_MAXUINT32);
  return TRUE;
}

/* PROGRAM-RANK-THREAD-HOST-PID-GENERATION.EXT, where PROGRAM may hold dashes and the oldest have no
 * generation. A rank has at least six digits and a thread three, which tells the two forms apart. */
static gboolean
parse_name (const char *name, HvSideFile *file)
{
  g_autofree char *stem = g_strndup (name, (gsize) (strrchr (name, '.') - name));
  g_auto (GStrv) fields = g_strsplit (stem, "-", -1);
  guint n = g_strv_length (fields);

  if (n >= 5 && strlen (fields[n - 4]) >= 6 && strlen (fields[n - 3]) == 3 &&
      parse_fields (fields + n - 4, file))
    return TRUE;
  return n >= 6 && parse_fields (fields + n - 5, file);
}

static GArray *
find_single_files (const GPtrArray *paths, const char *glob, GError **error)
{
  g_autoptr (GArray) files = new_list ();

  for (guint i = 0; i < paths->len; i++) {
    const char *name = hv_path_skip_folders (paths->pdata[i]);
    HvSideFile file = {.size = G_MAXUINT64};

    if (fnmatch (glob, name, 0) != 0)
      continue;

    gboolean named_well = parse_name (name, &file);
    file.path = g_strdup (paths->pdata[i]);
    g_array_append_val (files, file);
    if (!named_well) {
      hv_fail_corrupt (error, file.path, "the name does not give a rank and a thread");
      return NULL;
    }
  }
  return g_steal_pointer (&files);
}

static gboolean
read_number (const HvFile *file, guint64 offset, guint32 *number, GError **error)
{
  if (!hv_file_read (file, offset, number, sizeof *number, error))
    return FALSE;
  *number = GUINT32_FROM_BE (*number);
  return TRUE;
}

static gboolean
read_merged_index (const HvFile *file, GArray *files, GError **error)
{
  const char *path = hv_file_get_path (file);
  guint64 end = hv_file_get_size (file) - END_MARK_SIZE;
  g_auto (HvRecordReader) records = {0};
  guint32 n, mark;

  if (!read_number (file, MERGED_HEADER_SIZE - sizeof n, &n, error) ||
      !read_number (file, end + sizeof mark, &mark, error))
    return FALSE;
  if (mark != END_MARK)
    return hv_fail_corrupt (error, path, "truncated: the end mark is missing");
  if (!hv_record_reader_init (&records, file, MERGED_HEADER_SIZE, n, MERGED_ENTRY_SIZE, TRUE, error))
    return FALSE;

  for (guint32 i = 0; i < n; i++) {
    if (!hv_record_reader_fill (&records, error))
      return FALSE;

    HvSideFile part = {.host = -1};
    HvSideFile *previous = i > 0 ? &g_array_index (files, HvSideFile, i - 1) : NULL;

    part.rank = (gint32) hv_cursor_read_u32 (&records.block);
    part.thread = (gint32) hv_cursor_read_u32 (&records.block);
    part.offset = hv_cursor_read_u64 (&records.block);
    if (part.rank < 0 || part.thread < 0 || part.offset > end ||
        (previous != NULL && part.offset < previous->offset))
      return hv_fail_corrupt (error, path, "damaged: entry %u of the index is wrong", i);
    if (previous != NULL)
      previous->size = part.offset - previous->offset;
    part.size = end - part.offset;
    part.path = g_strdup (path);
    g_array_append_val (files, part);
  }
  return TRUE;
}

static GArray *
find_merged_files (const char *path, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  g_autoptr (GArray) files = new_list ();

  return file != NULL && read_merged_index (file, files, error) ? g_steal_pointer (&files) : NULL;
}

GArray *
hv_side_files_find (const char *folder, const GPtrArray *paths, const char *glob, const char *merged_name,
                    GError **error)
{
  g_autofree char *merged_path = g_build_filename (folder, merged_name, NULL);
  g_autoptr (GArray) singles = find_single_files (paths, glob, error);

  if (singles == NULL || !g_file_test (merged_path, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&singles);

  /* Both are there when hpcviewer was stopped while it merged, or while it deleted the originals. */
  g_autoptr (GArray) merged = find_merged_files (merged_path, singles->len == 0 ? error : NULL);
  if (singles->len > 0 && (merged == NULL || merged->len <= singles->len))
    return g_steal_pointer (&singles);
  return g_steal_pointer (&merged);
}

HvFile *
hv_side_file_open (const HvSideFile *self, const char *magic, guint64 *size, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (self->path, error);
  char header[SIDE_HEADER_SIZE];

  if (file == NULL || !hv_file_read (file, self->offset, header, sizeof header, error))
    return NULL;
  if (memcmp (header, magic, strlen (magic)) != 0 || header[sizeof header - 1] != 'b') {
    hv_fail_corrupt (error, self->path, "damaged: there is no %s header at offset %" G_GUINT64_FORMAT, magic,
                     self->offset);
    return NULL;
  }
  *size = MIN (self->size, hv_file_get_size (file));
  return g_steal_pointer (&file);
}
