#include "importers/found-run.h"

#include "base/file.h"
#include "importers/folder.h"
#include "importers/registry.h"

#define HEAD_SIZE 4096
/* Below that of any tool's output: beside the run it was made from, a database may be out of date. */
#define DATABASE_RICHNESS 1

static HvFoundRun *
recognise_file (const char *path)
{
  guint8 head[HEAD_SIZE + 1] = {0};
  gsize size = hv_file_peek (path, head, HEAD_SIZE);
  HvFoundRun best = {0};

  if (g_str_has_prefix ((const char *) head, "SQLite") && hv_db_recognise (path))
    best.richness = DATABASE_RICHNESS;
  else
    for (const HvImporter *const *importer = hv_get_importers (); *importer != NULL; importer++) {
      guint richness = (*importer)->recognise (path, head, size);

      if (richness > best.richness)
        best = (HvFoundRun){.importer = *importer, .richness = richness};
    }
  if (best.richness == 0)
    return NULL;
  best.main_file = hv_found_run_is_folder (&best) ? g_path_get_dirname (path) : g_strdup (path);
  return g_memdup2 (&best, sizeof best);
}

HvFoundRun *
hv_found_run_new_for_main_file (const char *path)
{
  g_autoptr (GPtrArray) entries = hv_folder_list (path, NULL);

  for (guint i = 0; entries != NULL && i < entries->len; i++) {
    g_autoptr (HvFoundRun) run = recognise_file (entries->pdata[i]);

    if (run != NULL && hv_found_run_is_folder (run))
      return g_steal_pointer (&run);
  }
  return entries == NULL ? recognise_file (path) : NULL;
}

HvFoundRun *
hv_found_run_new_for_member (const char *path)
{
  guint8 head[HEAD_SIZE + 1] = {0};
  gsize size = hv_file_peek (path, head, HEAD_SIZE);
  HvFoundRun *run = hv_found_run_new_for_main_file (path);

  for (const HvImporter *const *importer = hv_get_importers (); run == NULL && *importer != NULL;
       importer++) {
    if ((*importer)->find_main_file == NULL)
      continue;

    g_autofree char *main_file = (*importer)->find_main_file (path, head, size);
    if (main_file == NULL)
      continue;
    run = hv_found_run_new_for_main_file (main_file);
    /* The main file is missing or damaged, and its importer can best say so. */
    if (run == NULL)
      run = g_memdup2 (&(HvFoundRun){*importer, g_steal_pointer (&main_file), HV_RICHNESS_PROFILE},
                       sizeof *run);
  }
  return run;
}

void
hv_found_run_free (HvFoundRun *self)
{
  g_free (self->main_file);
  g_free (self);
}

gboolean
hv_found_run_is_folder (const HvFoundRun *self)
{
  return self->importer != NULL && self->importer->run_is_folder;
}

GPtrArray *
hv_found_run_dup_parts (const HvFoundRun *self)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  if (self->importer != NULL && self->importer->list_files != NULL)
    self->importer->list_files (self->main_file, paths);
  return paths;
}

gboolean
hv_found_run_for_each_file (const HvFoundRun *self, HvFileFunc func, gpointer data, GCancellable *cancellable,
                            GError **error)
{
  g_autoptr (GPtrArray) paths = hv_found_run_dup_parts (self);
  g_autoptr (GHashTable) folders = hv_file_set_new ();

  if (!hv_found_run_is_folder (self))
    g_ptr_array_insert (paths, 0, g_strdup (self->main_file));
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    struct stat status;

    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    if (stat (path, &status) != 0)
      continue;
    if (!S_ISDIR (status.st_mode)) {
      func (path, &status, data);
    } else if (hv_file_set_add (folders, &status)) {
      GPtrArray *entries = hv_folder_list (path, NULL);

      if (entries != NULL)
        g_ptr_array_extend_and_steal (paths, entries);
    }
  }
  return TRUE;
}
