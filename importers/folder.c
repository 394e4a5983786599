#include "importers/folder.h"

#include "base/error.h"

#include <dirent.h>
#include <string.h>

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *
hv_folder_list (const char *folder, GError **error)
{
  DIR *stream = opendir (folder);

  if (stream == NULL) {
    hv_fail_errno (error, folder, "open");
    return NULL;
  }

  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  for (const struct dirent *entry; (entry = readdir (stream)) != NULL;)
    if (entry->d_name[0] != '.')
      g_ptr_array_add (paths, g_build_filename (folder, entry->d_name, NULL));
  closedir (stream);
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

GHashTable *
hv_file_set_new (void)
{
  return g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
}

gboolean
hv_file_set_add (GHashTable *set, const struct stat *status)
{
  guint64 identity[] = {status->st_dev, status->st_ino};

  return g_hash_table_add (set, g_bytes_new (identity, sizeof identity));
}
