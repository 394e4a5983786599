#include "app/compared-paths.h"

#include "base/error.h"
#include "loader/comparison.h"
#include "remote/address.h"

#include <string.h>

/* How much of it is "ssh://host". */
static gsize
measure_host (const char *path)
{
  gsize scheme = strlen ("ssh://");

  return hv_path_is_remote (path) ? scheme + strcspn (path + scheme, "/") : 0;
}

gboolean
hv_path_is_comparison (const char *path)
{
  return strstr (path, HV_COMPARISON_SEPARATOR) != NULL;
}

GStrv
hv_compared_paths_split (const char *path)
{
  GStrv runs = g_strsplit (path, HV_COMPARISON_SEPARATOR, -1);
  int host = (int) measure_host (path);

  for (guint i = 1; host > 0 && runs[i] != NULL; i++) {
    g_autofree char *alone = runs[i];

    runs[i] = g_strdup_printf ("%.*s%s%s", host, path, *alone == '~' ? "/" : "", alone);
  }
  return runs;
}

char *
hv_compared_paths_join (const char *const *paths, GError **error)
{
  g_autoptr (GString) joined = g_string_new (paths[0]);
  gsize host = measure_host (paths[0]);

  for (guint i = 1; paths[i] != NULL; i++) {
    if (i == HV_MAX_COMPARED_RUNS) {
      hv_fail (error, HV_ERROR_INVALID, "At most %d runs can be compared.", HV_MAX_COMPARED_RUNS);
      return NULL;
    }
    if (measure_host (paths[i]) != host || strncmp (paths[i], paths[0], host) != 0) {
      hv_fail (
          error, HV_ERROR_INVALID,
          "Runs on different computers cannot be compared. Make a database of one with “hpcview import”, "
          "and copy that to where the other is.");
      return NULL;
    }

    const char *alone = paths[i] + host;
    g_string_append (g_string_append (joined, HV_COMPARISON_SEPARATOR),
                     alone + (host > 0 && g_str_has_prefix (alone, "/~/")));
  }
  return g_strdup (joined->str);
}
