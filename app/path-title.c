#include "app/path-title.h"

#include "loader/comparison.h"
#include "remote/address.h"

#include <string.h>

static char *
dup_local_title (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *folder_name = g_filename_display_basename (folder);
  g_autofree char *name = g_filename_display_basename (path);

  if (strchr (name, '.') == NULL || g_str_has_suffix (name, ".hpcdb") || g_str_equal (folder, "/"))
    return g_steal_pointer (&name);
  return g_strconcat (folder_name, "/", name, NULL);
}

static char *
dup_run_title (const char *path)
{
  g_autoptr (HvAddress) address = hv_path_is_remote (path) ? hv_address_parse (path, NULL) : NULL;
  g_autofree char *title = dup_local_title (address != NULL ? address->path : path);

  return address != NULL ? g_strconcat (address->host, ": ", title, NULL) : g_steal_pointer (&title);
}

char *
hv_path_dup_title (const char *path)
{
  g_auto (GStrv) titles = hv_comparison_split_path (path);

  for (GStrv title = titles; title != NULL && *title != NULL; title++) {
    g_autofree char *run = *title;

    *title = dup_run_title (run);
  }
  return titles != NULL ? g_strjoinv (HV_COMPARISON_SEPARATOR, titles) : dup_run_title (path);
}
