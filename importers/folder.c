#include "importers/folder.h"

#include "base/error.h"
#include "base/order.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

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
  g_ptr_array_sort (paths, hv_compare_strings);
  return paths;
}

char *
hv_folder_dup_parent (const char *folder)
{
  g_autofree char *absolute = g_canonicalize_filename (folder, NULL);

  return g_path_get_dirname (absolute);
}

char *
hv_path_dup_absolute (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *real_folder = realpath (folder, NULL);

  if (g_str_equal (name, ".") || g_str_equal (name, ".."))
    return g_canonicalize_filename (name, real_folder);
  return g_build_filename (real_folder != NULL ? real_folder : folder, name, NULL);
}

double
hv_path_get_time (const char *path)
{
  struct stat status;

  return stat (path, &status) == 0 ? (double) status.st_mtim.tv_sec + (double) status.st_mtim.tv_nsec * 1e-9
                                   : 0;
}

char *
hv_path_join_below (const char *folder, const char *tail)
{
  g_auto (GStrv) steps = g_strsplit (tail, "/", -1);

  return g_strv_contains ((const char *const *) steps, "..") ? NULL : g_build_filename (folder, tail, NULL);
}

char *
hv_path_replace (const char *path, const char *rule)
{
  gsize length = strcspn (rule, "=");

  if (length == 0 || rule[length] != '=' || strncmp (path, rule, length) != 0)
    return NULL;
  if (path[length] != '/' && path[length] != '\0' && rule[length - 1] != '/')
    return NULL;
  return hv_path_join_below (rule + length + 1, path + length);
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
