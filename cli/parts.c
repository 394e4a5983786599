#include "cli/parts.h"

#include "base/error.h"
#include "cli/layout.h"

#include <unistd.h>

/* The two folders are relative to this program's: as installed under any prefix, and in the build tree. */
static char *
find_part (const char *title, const char *name, const char *installed, const char *built, GError **error)
{
  const char *const folders[] = {installed, built};
  g_autofree char *program = g_file_read_link ("/proc/self/exe", error);
  if (program == NULL)
    return NULL;

  g_autofree char *here = g_path_get_dirname (program);
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++) {
    g_autofree char *folder = g_canonicalize_filename (folders[i], here);
    g_autofree char *path = g_build_filename (folder, name, NULL);

    if (access (path, F_OK) == 0)
      return g_steal_pointer (&path);
  }

  g_autofree char *expected = g_canonicalize_filename (installed, here);
  hv_fail (error, HV_ERROR_IO, "%s is not installed: there is no %s/%s", title, expected, name);
  return NULL;
}

gboolean
hv_exec_window (char **argv, GError **error)
{
  if (!HV_HAS_WINDOW)
    return hv_fail (error, HV_ERROR_UNSUPPORTED,
                    "this hpcview was built without the window; 'hpcview --help' lists what it can do");

  g_autofree char *window = find_part ("the window", "hpcview-window", HV_WINDOW_FOLDER, "../app", error);
  if (window == NULL)
    return FALSE;
  argv[0] = window;
  execv (window, argv);
  return hv_fail_errno (error, window, "run");
}

char *
hv_find_extension (GError **error)
{
  return find_part ("the SQLite extension", "hpcview.so", HV_EXTENSION_FOLDER, "../extension", error);
}
