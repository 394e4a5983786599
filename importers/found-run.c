#include "importers/found-run.h"

#include "base/file.h"
#include "importers/folder.h"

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
