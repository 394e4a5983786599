#include "cli/parts.h"

#include "base/error.h"
#include "base/own-part.h"
#include "cli/layout.h"

#include <unistd.h>

gboolean
hv_exec_window (char **argv, GError **error)
{
  if (!HV_HAS_WINDOW)
    return hv_fail (error, HV_ERROR_UNSUPPORTED,
                    "this hpcview was built without the window; 'hpcview --help' lists what it can do");

  g_autofree char *window =
      hv_find_own_part ("the window", HV_WINDOW_FOLDER "/hpcview-window", "../app/hpcview-window", error);
  if (window == NULL)
    return FALSE;
  argv[0] = window;
  execv (window, argv);
  return hv_fail_errno (error, window, "run");
}

char *
hv_find_extension (GError **error)
{
  return hv_find_own_part ("the SQLite extension", HV_EXTENSION_FOLDER "/hpcview.so",
                           "../extension/hpcview.so", error);
}
