#include "loader/cache.h"

#include "analysis/passes.h"
#include "base/error.h"
#include "base/file.h"
#include "loader/revision.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_MEGABYTES 8000
/* No import runs this long without writing, so an older file that is no entry was left by one that died. */
#define LITTER_SECONDS (24 * 3600)

#define DATABASE_SUFFIX ".hpcdb"
#define STAMP_SUFFIX ".stamp"
#define KEY_LENGTH 32

static void
add_text (GChecksum *key, const char *text)
{
  g_checksum_update (key, (const guchar *) text, (gssize) strlen (text) + 1);
}

static void
add_texts (GChecksum *key, const char *title, const char *const *texts)
{
  add_text (key, title);
  for (; texts != NULL && *texts != NULL; texts++)
    add_text (key, *texts);
}

static char *
dup_file_state (const struct stat *status)
{
  return g_strdup_printf ("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT ".%09ld\n", (gint64) status->st_size,
                          (gint64) status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

static void
add_file (const char *path, const struct stat *status, gpointer key)
{
  g_autofree char *state = dup_file_state (status);

  add_text (key, path);
  add_text (key, state);
}

static char *
dup_path_state (const char *path)
{
  struct stat status;

  return stat (path, &status) == 0 ? dup_file_state (&status) : g_strdup ("none");
}

static void
add_files (GChecksum *key, const char *title, const char *const *paths)
{
  add_texts (key, title, paths);
  for (; paths != NULL && *paths != NULL; paths++) {
    g_autofree char *state = dup_path_state (*paths);

    add_text (key, state);
  }
}

static char *
dup_entry (GChecksum *key)
{
  return g_strdup_printf ("%s/hpcview/%.*s" DATABASE_SUFFIX, g_get_user_cache_dir (), KEY_LENGTH,
                          g_checksum_get_string (key));
}

char *
hv_cache_dup_entry (const HvFoundRun *run, const HvLoadOptions *options, GCancellable *cancellable,
                    GError **error)
{
  g_autoptr (GChecksum) key = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *versions =
      g_strdup_printf ("%s %u %d %s %u", HV_VERSION " " HV_REVISION, hv_db_format_version (),
                       HV_ANALYSIS_VERSION, run->importer->name, run->importer->version);

  add_text (key, versions);
  if (options != NULL &&
      (options->include_dirs != NULL || options->replacements != NULL || options->structure_files != NULL)) {
    g_autofree char *base_of_relative_paths = g_get_current_dir ();

    add_text (key, base_of_relative_paths);
    add_texts (key, "-I", options->include_dirs);
    add_texts (key, "-R", options->replacements);
    add_files (key, "-S", options->structure_files);
  }
  if (!hv_found_run_for_each_file (run, add_file, key, cancellable, error))
    return NULL;
  return dup_entry (key);
}

char *
hv_cache_dup_comparison_entry (const char *const *paths, const char *const *databases)
{
  g_autoptr (GChecksum) key = g_checksum_new (G_CHECKSUM_SHA256);

  add_texts (key, HV_VERSION " " HV_REVISION, paths);
  add_files (key, "compared", databases);
  return dup_entry (key);
}

char *
hv_cache_dup_analysis_entry (const char *database)
{
  g_autoptr (GChecksum) key = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *absolute = g_canonicalize_filename (database, NULL);

  add_text (key, HV_VERSION " " HV_REVISION " " G_STRINGIFY (HV_ANALYSIS_VERSION));
  add_files (key, "analysed", (const char *const[]){absolute, NULL});
  return dup_entry (key);
}

static char *
dup_with_suffix (const char *path, const char *suffix)
{
  return g_strdup_printf ("%.*s%s", (int) (strrchr (path, '.') - path), path, suffix);
}

/* After the entry's own state come pairs of a path and its state, each text after a NUL. */
static gboolean
is_current (const char *entry, const char *stamped, gsize size)
{
  const char *path = entry;

  for (const char *at = stamped, *end = stamped + size; at <= end;) {
    g_autofree char *state = dup_path_state (path);

    if (!g_str_equal (state, at))
      return FALSE;
    path = at + strlen (at) + 1;
    if (path > end)
      return TRUE;
    at = path + strlen (path) + 1;
  }
  return FALSE;
}

HvDb *
hv_cache_open (const char *entry)
{
  g_autofree char *stamp = dup_with_suffix (entry, STAMP_SUFFIX);
  g_autofree char *stamped = NULL;
  gsize size = 0;

  if (!g_file_get_contents (stamp, &stamped, &size, NULL) || !is_current (entry, stamped, size))
    return NULL;
  utimensat (AT_FDCWD, stamp, NULL, 0);
  return hv_db_open (entry, NULL);
}

void
hv_cache_prepare (const char *entry)
{
  g_autofree char *folder = g_path_get_dirname (entry);

  g_mkdir_with_parents (folder, 0700);
}

typedef struct {
  char *path;
  double size;
  double used;
} Entry;

static void
entry_clear (gpointer entry)
{
  g_free (((Entry *) entry)->path);
}

static int
compare_newest_first (gconstpointer a, gconstpointer b)
{
  double first = ((const Entry *) a)->used;
  double second = ((const Entry *) b)->used;

  return (first < second) - (first > second);
}

static gboolean
is_named (const char *name, const char *suffix)
{
  return strspn (name, "0123456789abcdef") == KEY_LENGTH && g_str_equal (name + KEY_LENGTH, suffix);
}

static void
survey_file (GArray *entries, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  struct stat status;

  if (lstat (path, &status) != 0)
    return;
  if (is_named (name, DATABASE_SUFFIX)) {
    g_autofree char *stamp = dup_with_suffix (path, STAMP_SUFFIX);
    Entry entry = {.size = (double) status.st_size};
    struct stat stamp_status;
    struct timespec used = stat (stamp, &stamp_status) == 0 ? stamp_status.st_mtim : status.st_mtim;

    entry.used = (double) used.tv_sec + (double) used.tv_nsec * 1e-9;
    entry.path = g_steal_pointer (&path);
    g_array_append_val (entries, entry);
  } else if (is_named (name, STAMP_SUFFIX)) {
    g_autofree char *database = dup_with_suffix (path, DATABASE_SUFFIX);

    if (access (database, F_OK) != 0)
      unlink (path);
  } else if (name[0] == '.' && time (NULL) - status.st_mtime > LITTER_SECONDS) {
    unlink (path);
  }
}

static double
get_capacity (void)
{
  const char *text = g_getenv ("HPCVIEW_CACHE_MB");
  char *end = NULL;
  double megabytes = text != NULL ? g_ascii_strtod (text, &end) : 0;

  return 1e6 * (end != text && *end == '\0' && megabytes >= 0 ? megabytes : DEFAULT_MEGABYTES);
}

static void
evict (const char *kept)
{
  g_autofree char *folder = g_path_get_dirname (kept);
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  double room = get_capacity ();

  g_array_set_clear_func (entries, entry_clear);
  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    survey_file (entries, folder, name);
  g_array_sort (entries, compare_newest_first);

  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);

    room -= entry->size;
    if (room < 0 && !g_str_equal (strrchr (entry->path, '/'), strrchr (kept, '/'))) {
      g_autofree char *stamp = dup_with_suffix (entry->path, STAMP_SUFFIX);

      unlink (entry->path);
      unlink (stamp);
    }
  }
}

void
hv_cache_admit (const char *entry, const GPtrArray *consulted)
{
  g_autofree char *stamp = dup_with_suffix (entry, STAMP_SUFFIX);
  g_autofree char *own_state = dup_path_state (entry);
  g_autoptr (GString) text = g_string_new (own_state);

  for (guint i = 0; i < consulted->len; i++) {
    g_autofree char *path = g_canonicalize_filename (consulted->pdata[i], NULL);
    g_autofree char *state = dup_path_state (path);

    g_string_append (g_string_append_c (text, '\0'), path);
    g_string_append (g_string_append_c (text, '\0'), state);
  }
  /* Without its stamp the entry is only imported again. */
  g_file_set_contents_full (stamp, text->str, (gssize) text->len, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
  evict (entry);
}

static char *temporary_folder;

static void
remove_temporary_folder (void)
{
  g_autoptr (GDir) listing = g_dir_open (temporary_folder, 0, NULL);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;) {
    g_autofree char *path = g_build_filename (temporary_folder, name, NULL);

    unlink (path);
  }
  rmdir (temporary_folder);
}

char *
hv_cache_dup_temporary (GError **error)
{
  static GMutex mutex;
  static guint n_given;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  if (temporary_folder == NULL) {
    temporary_folder = g_dir_make_tmp ("hpcview-XXXXXX", NULL);
    if (temporary_folder == NULL) {
      hv_fail (error, HV_ERROR_IO, "cannot write to the cache in %s, nor to %s", g_get_user_cache_dir (),
               g_get_tmp_dir ());
      return NULL;
    }
    atexit (remove_temporary_folder);
  }
  return g_strdup_printf ("%s/%u" DATABASE_SUFFIX, temporary_folder, n_given++);
}
