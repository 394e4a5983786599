#include "loader/cache.h"

#include "analysis/passes.h"
#include "base/error.h"
#include "base/litter.h"
#include "base/replacement.h"
#include "base/scratch.h"
#include "db/upkeep.h"
#include "loader/cache-folder.h"
#include "loader/revision.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An entry up to this size is checked whole whenever it is opened, which takes a few milliseconds. */
#define MAX_CHECKED_SIZE (8 << 20)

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
  return hv_cache_dup_path (g_checksum_get_string (key));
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
dup_entry_state (const char *entry)
{
  struct stat status;

  if (stat (entry, &status) != 0)
    return g_strdup ("none");

  g_autofree char *state = dup_file_state (&status);
  return g_strdup_printf ("%s%08x\n", state, hv_db_checksum (entry, status.st_size <= MAX_CHECKED_SIZE));
}

/* After the entry's own state come pairs of a path and its state, each text after a NUL. */
static gboolean
is_current (const char *entry, const char *stamped, gsize size)
{
  const char *path = entry;

  for (const char *at = stamped, *end = stamped + size; at <= end;) {
    g_autofree char *state = at == stamped ? dup_entry_state (entry) : dup_path_state (path);

    if (!g_str_equal (state, at))
      return FALSE;
    path = at + strlen (at) + 1;
    if (path > end)
      return TRUE;
    at = path + strlen (path) + 1;
  }
  return FALSE;
}

static const char *
discard (const char *entry)
{
  hv_cache_discard (entry);
  return "this is only the cache, which is rebuilt when the run is next opened";
}

static HvDb *
open_entry (const char *entry)
{
  g_autofree char *stamp = hv_cache_dup_stamp_path (entry);
  g_autofree char *stamped = NULL;
  gsize size = 0;

  hv_cache_tidy ();
  if (hv_cache_is_discarded (entry) || !g_file_get_contents (stamp, &stamped, &size, NULL) ||
      !is_current (entry, stamped, size))
    return NULL;
  utimensat (AT_FDCWD, stamp, NULL, 0);

  HvDb *db = hv_db_open (entry, NULL);
  if (db != NULL)
    hv_db_set_damage_func (db, discard);
  return db;
}

static gboolean
can_create (const char *entry)
{
  g_autofree char *folder = g_path_get_dirname (entry);

  g_mkdir_with_parents (folder, 0700);

  g_autoptr (HvReplacement) trial = hv_replacement_new (entry, NULL);
  return trial != NULL;
}

/* Stamps a new entry, and removes the least recently used others while the cache is over its size. */
static void
admit (const char *entry, const GPtrArray *consulted)
{
  g_autofree char *stamp = hv_cache_dup_stamp_path (entry);
  g_autofree char *own_state = dup_entry_state (entry);
  g_autoptr (GString) text = g_string_new (own_state);

  for (guint i = 0; i < consulted->len; i++) {
    g_autofree char *path = g_canonicalize_filename (consulted->pdata[i], NULL);
    g_autofree char *state = dup_path_state (path);

    g_string_append (g_string_append_c (text, '\0'), path);
    g_string_append (g_string_append_c (text, '\0'), state);
  }

  /* Without its stamp the entry is only imported again. */
  g_autoptr (HvReplacement) file = hv_replacement_new (stamp, NULL);
  if (file != NULL && hv_write_all (hv_replacement_get_fd (file), text->str, text->len))
    hv_replacement_commit (file, NULL);
  hv_cache_forget_discarding (entry);
  hv_cache_trim (entry);
}

static HvScratch *temporary_folder;

static void
remove_temporary_folder (void)
{
  hv_litter_remove (hv_scratch_get_path (temporary_folder));
}

/* A new path in a folder that goes when the program ends. */
static char *
dup_temporary (GError **error)
{
  static GMutex mutex;
  static guint n_given;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  if (temporary_folder == NULL) {
    temporary_folder = hv_scratch_new (g_get_tmp_dir (), NULL);
    if (temporary_folder == NULL) {
      hv_fail (error, HV_ERROR_IO, "cannot write to the cache in %s, nor to %s", g_get_user_cache_dir (),
               g_get_tmp_dir ());
      return NULL;
    }
    atexit (remove_temporary_folder);
  }
  return g_strdup_printf ("%s/%u.hpcdb", hv_scratch_get_path (temporary_folder), n_given++);
}

HvDb *
hv_cache_load (const char *entry, HvCacheFill fill, gpointer data, HvJob *job, GError **error)
{
  HvDb *db = open_entry (entry);
  if (db != NULL)
    return db;

  gboolean is_kept = can_create (entry);
  g_autofree char *path = is_kept ? g_strdup (entry) : dup_temporary (error);
  g_autoptr (GPtrArray) consulted = g_ptr_array_new_with_free_func (g_free);

  if (path == NULL || !fill (path, data, job, consulted, error))
    return NULL;
  db = hv_db_open (path, error);
  if (is_kept)
    admit (entry, consulted);
  return db;
}
