#include "importers/discovery.h"

#include "base/error.h"
#include "base/file.h"
#include "importers/folder.h"
#include "importers/registry.h"

#include <string.h>

/* Someone will name a home folder, so a search is bounded. */
#define MAX_LEVELS 4
#define MAX_LOOKS 20000
/* A run may have a file for each of 100,000 threads beside its main file, which must still be reached. */
#define MAX_ALIKE 256

typedef struct {
  GPtrArray *runs;      /* nearest first */
  GHashTable *seen;     /* files and folders */
  guint n_earlier_runs; /* from before the folder that is being looked at */
  guint n_looks;
  GCancellable *cancellable;
} Search;

static void
search_clear (Search *self)
{
  g_ptr_array_unref (self->runs);
  g_hash_table_unref (self->seen);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Search, search_clear)

static char *
dup_format_names (void)
{
  GString *names = g_string_new (NULL);

  for (const HvImporter *const *importer = hv_get_importers (); *importer != NULL; importer++)
    g_string_append_printf (names, "%s, ", (*importer)->name);
  return g_string_free (g_string_append (names, ".hpcdb"), FALSE);
}

static HvFoundRun *
discover_in_file (const char *path, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (path, error);
  if (file == NULL)
    return NULL;

  HvFoundRun *run = hv_found_run_new_for_member (path);
  if (run != NULL)
    return run;

  g_autofree char *formats = dup_format_names ();
  if (hv_file_get_size (file) == 0)
    hv_fail_corrupt (error, path, "the file is empty");
  else
    hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: unknown format; hpcview reads %s", path, formats);
  return NULL;
}

/* Counts the file among those of its extension; all numbers are one extension. */
static gboolean
is_one_of_many (GHashTable *counts, const char *path)
{
  const char *extension = strrchr (strrchr (path, '/'), '.');

  if (extension == NULL)
    return FALSE;
  if (g_ascii_isdigit (extension[1]))
    extension = "0";

  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, extension)) + 1;
  g_hash_table_insert (counts, (gpointer) extension, GUINT_TO_POINTER (count));
  return count > MAX_ALIKE;
}

/* The folders of a run, such as its event files or copied sources, hold no other run. */
static void
pass_over_parts (Search *self, const HvFoundRun *run)
{
  g_autoptr (GPtrArray) parts = hv_found_run_dup_parts (run);
  struct stat status;

  for (guint i = 0; i < MIN (parts->len, MAX_ALIKE); i++)
    if (stat (parts->pdata[i], &status) == 0 && S_ISDIR (status.st_mode))
      hv_file_set_add (self->seen, &status);
}

/* Each file of a run that is a folder leads to it. The runs of one folder are found in a row. */
static gboolean
is_known (const Search *self, const HvFoundRun *run)
{
  for (guint i = self->runs->len; hv_found_run_is_folder (run) && i > self->n_earlier_runs; i--)
    if (((const HvFoundRun *) self->runs->pdata[i - 1])->importer == run->importer)
      return TRUE;
  return FALSE;
}

static void
look_at_file (Search *self, const char *path)
{
  g_autoptr (HvFoundRun) run = hv_found_run_new_for_main_file (path);

  if (run != NULL && !is_known (self, run)) {
    pass_over_parts (self, run);
    g_ptr_array_add (self->runs, g_steal_pointer (&run));
  }
}

static gboolean
may_go_on (const Search *self)
{
  return self->n_looks < MAX_LOOKS && !g_cancellable_is_cancelled (self->cancellable);
}

static void
look_at_entries (Search *self, GPtrArray *entries, GPtrArray *subfolders)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);

  self->n_earlier_runs = self->runs->len;
  for (guint i = 0; i < entries->len && may_go_on (self); i++) {
    const char *path = entries->pdata[i];
    struct stat status;

    if (is_one_of_many (counts, path))
      continue;
    self->n_looks++;
    if (stat (path, &status) != 0)
      continue;
    if (S_ISDIR (status.st_mode))
      g_ptr_array_add (subfolders, g_strdup (path));
    else if (S_ISREG (status.st_mode) && hv_file_set_add (self->seen, &status))
      look_at_file (self, path);
  }
}

static void
search_levels (Search *self, const char *top)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  guint next = 0;

  g_ptr_array_add (folders, g_strdup (top));
  for (guint level = 0; level < MAX_LEVELS; level++)
    for (guint end = folders->len; next < end && may_go_on (self); next++) {
      struct stat status;

      if (stat (folders->pdata[next], &status) != 0 || !hv_file_set_add (self->seen, &status))
        continue;

      g_autoptr (GPtrArray) entries = hv_folder_list (folders->pdata[next], NULL);
      if (entries != NULL)
        look_at_entries (self, entries, folders);
    }
}

static HvFoundRun *
take_richest (GPtrArray *runs, GStrv *others)
{
  guint best = 0;

  for (guint i = 1; i < runs->len; i++)
    if (((HvFoundRun *) runs->pdata[i])->richness > ((HvFoundRun *) runs->pdata[best])->richness)
      best = i;

  HvFoundRun *run = g_ptr_array_steal_index (runs, best);
  if (others != NULL && runs->len > 0) {
    *others = g_new0 (char *, runs->len + 1);
    for (guint i = 0; i < runs->len; i++)
      (*others)[i] = g_strdup (((HvFoundRun *) runs->pdata[i])->main_file);
  }
  return run;
}

/* The folder may be a part of a run, like the one with a trace's event files. */
static HvFoundRun *
find_enclosing_run (GPtrArray *entries)
{
  HvFoundRun *run = NULL;

  for (guint i = 0; run == NULL && i < MIN (entries->len, MAX_ALIKE); i++)
    if (g_file_test (entries->pdata[i], G_FILE_TEST_IS_REGULAR))
      run = hv_found_run_new_for_member (entries->pdata[i]);
  return run;
}

static HvFoundRun *
discover_in_folder (const char *path, GStrv *others, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) entries = hv_folder_list (path, error);
  if (entries == NULL)
    return NULL;

  g_auto (Search) search = {
      .runs = g_ptr_array_new_with_free_func ((GDestroyNotify) hv_found_run_free),
      .seen = hv_file_set_new (),
      .cancellable = cancellable,
  };
  search_levels (&search, path);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (search.runs->len > 0)
    return take_richest (search.runs, others);

  HvFoundRun *run = find_enclosing_run (entries);
  if (run != NULL)
    return run;

  g_autofree char *formats = dup_format_names ();
  if (entries->len == 0)
    hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: the folder is empty", path);
  else if (search.n_looks >= MAX_LOOKS)
    hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: no run among its first %d files; name the run's own folder",
             path, MAX_LOOKS);
  else
    hv_fail (error, HV_ERROR_UNSUPPORTED, "%s: no run of a known format in this folder; hpcview reads %s",
             path, formats);
  return NULL;
}

HvFoundRun *
hv_discover_run (const char *path, GStrv *others, GCancellable *cancellable, GError **error)
{
  if (others != NULL)
    *others = NULL;
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return discover_in_folder (path, others, cancellable, error);
  return discover_in_file (path, error);
}
