#include "cli/window.h"

#include "base/error.h"

#include <unistd.h>

gboolean
hv_exec_window (char **argv, GError **error)
{
  /* Relative to this program: as installed under any prefix, and in the build tree. */
  static const char *const folders[] = {HV_WINDOW_FOLDER, "../app"};

  if (!HV_HAS_WINDOW)
    return hv_fail (error, HV_ERROR_UNSUPPORTED,
                    "this hpcview was built without the window; 'hpcview --help' lists what it can do");

  g_autofree char *program = g_file_read_link ("/proc/self/exe", error);
  if (program == NULL)
    return FALSE;

  g_autofree char *here = g_path_get_dirname (program);
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++) {
    g_autofree char *folder = g_canonicalize_filename (folders[i], here);
    g_autofree char *window = g_build_filename (folder, "hpcview-window", NULL);

    if (access (window, F_OK) == 0) {
      argv[0] = window;
      execv (window, argv);
      return hv_fail_errno (error, window, "run");
    }
  }

  g_autofree char *expected = g_canonicalize_filename (folders[0], here);
  return hv_fail (error, HV_ERROR_IO, "the window is not installed: there is no %s/hpcview-window", expected);
}
