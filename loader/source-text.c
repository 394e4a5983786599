#include "loader/source-text.h"

#include "base/error.h"
#include "base/file.h"
#include "base/names.h"
#include "db/comparison/comparison.h"
#include "db/path-property.h"
#include "loader/sources.h"

#include <string.h>

/* A text view slows down on more. */
#define MAX_TEXT_SIZE (8 << 20)
/* So that picking a home folder or `/` ends soon. */
#define MAX_SEARCHED_ENTRIES 100000

/* Of the files of that name below `top`, the one whose path ends most like the recorded one. */
static char *
search_below (const char *top, const char *recorded, GCancellable *cancellable)
{
  g_autofree char *wanted = g_path_get_basename (recorded);
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  guint n_entries = 0;
  char *best = NULL;

  g_ptr_array_add (folders, g_strdup (top));
  for (guint i = 0; i < folders->len && !g_cancellable_is_cancelled (cancellable); i++) {
    g_autoptr (GDir) folder = g_dir_open (folders->pdata[i], 0, NULL);
    const char *name;

    while (folder != NULL && n_entries++ < MAX_SEARCHED_ENTRIES &&
           (name = g_dir_read_name (folder)) != NULL) {
      g_autofree char *path = g_build_filename (folders->pdata[i], name, NULL);
      g_autofree char *mended = hv_name_mend (name);

      if (g_str_equal (mended, wanted) && g_file_test (path, G_FILE_TEST_IS_REGULAR) &&
          (best == NULL ||
           hv_measure_common_tail (path, recorded) > hv_measure_common_tail (best, recorded))) {
        g_free (best);
        best = g_steal_pointer (&path);
      } else if (name[0] != '.' && g_file_test (path, G_FILE_TEST_IS_DIR) &&
                 !g_file_test (path, G_FILE_TEST_IS_SYMLINK)) {
        g_ptr_array_add (folders, g_steal_pointer (&path));
      }
    }
  }
  return best;
}

/* A tool's output folder usually lies in the folder that the program was built or run in. */
static char *
find_beside (const char *main_file, const char *recorded)
{
  g_autofree char *absolute = g_canonicalize_filename (main_file, NULL);
  g_autofree char *folder = g_path_get_dirname (absolute);
  g_autofree char *parent = g_path_get_dirname (folder);
  g_autofree char *sources = g_build_filename (parent, "src", NULL);
  g_autofree char *relative = g_build_filename (parent, recorded, NULL);
  const char *const folders[] = {folder, parent, sources, NULL};
  char *path = g_path_is_absolute (recorded) ? NULL : hv_locate_source (relative);

  return path != NULL ? path : hv_find_source (recorded, &(HvLoadOptions){.include_dirs = folders});
}

static char *
find_file (HvDb *db, const char *recorded, const HvLoadOptions *options, const char *const *folders,
           GCancellable *cancellable)
{
  g_autofree char *input = hv_db_dup_path_property (db, "input");
  char *path = options != NULL ? hv_find_source (recorded, options) : NULL;

  if (path == NULL && g_path_is_absolute (recorded))
    path = hv_locate_source (recorded);
  for (; path == NULL && folders != NULL && *folders != NULL; folders++)
    path = search_below (*folders, recorded, cancellable);
  if (path == NULL && input != NULL)
    path = find_beside (input, recorded);
  for (guint run = hv_db_count_compared_runs (db); path == NULL && run-- > 0;) {
    g_autofree char *compared = hv_db_dup_compared_input (db, run);

    if (compared != NULL)
      path = find_beside (compared, recorded);
  }
  return path != NULL ? path : find_beside (hv_db_get_path (db), recorded);
}

static gboolean
check_size (const char *path, guint64 size, GError **error)
{
  return size <= MAX_TEXT_SIZE ||
         hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: larger than %d MB, which is too large to show", path,
                  MAX_TEXT_SIZE >> 20);
}

static GBytes *
read_file (const char *path, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);

  if (file == NULL || !check_size (path, hv_file_get_size (file), error))
    return NULL;
  return hv_file_read_bytes (file, 0, hv_file_get_size (file), error);
}

static const char *
guess_encoding (const char *data, gsize size)
{
  if (size >= 2 && (memcmp (data, "\xff\xfe", 2) == 0 || memcmp (data, "\xfe\xff", 2) == 0))
    return "UTF-16";
  return g_utf8_validate_len (data, size, NULL) ? "UTF-8" : "ISO-8859-1";
}

/* Lines must be numbered as the compiler did: a text view would also break them at U+2029. */
static char *
make_text (GBytes *bytes, const char *path, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  gsize length = 0;
  g_autofree char *raw =
      size > 0 ? g_convert (data, (gssize) size, "UTF-8", guess_encoding (data, size), NULL, &length, NULL)
               : g_strdup ("");

  if (raw == NULL || strlen (raw) != length) {
    hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: not a text file", path);
    return NULL;
  }

  GString *text = g_string_sized_new (length);
  for (const char *at = raw + (g_str_has_prefix (raw, "\xef\xbb\xbf") ? 3 : 0); *at != '\0'; at++) {
    if (strncmp (at, "\xe2\x80\xa9", 3) == 0) {
      g_string_append_c (text, ' ');
      at += 2;
    } else if (*at != '\r' || at[1] != '\n') {
      g_string_append_c (text, *at == '\r' ? '\n' : *at);
    }
  }
  return g_string_free (text, FALSE);
}

char *
hv_read_source_text (HvDb *db, HvStringId file, const HvLoadOptions *options, const char *const *folders,
                     char **origin, GCancellable *cancellable, GError **error)
{
  const char *recorded = hv_db_get_string (db, file);
  GError *fault = NULL;
  g_autoptr (GBytes) bytes = hv_db_read_source (db, file, &fault);

  *origin = NULL;
  if (fault != NULL) {
    g_propagate_error (error, fault);
    return NULL;
  }
  if (bytes != NULL)
    return check_size (recorded, g_bytes_get_size (bytes), error) ? make_text (bytes, recorded, error) : NULL;

  *origin = find_file (db, recorded, options, folders, cancellable);
  if (*origin == NULL) {
    if (!g_cancellable_set_error_if_cancelled (cancellable, error))
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s: not found", recorded);
    return NULL;
  }
  bytes = read_file (*origin, error);
  return bytes != NULL ? make_text (bytes, *origin, error) : NULL;
}
