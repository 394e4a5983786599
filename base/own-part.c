#include "base/own-part.h"

#include "base/error.h"

char *
hv_find_own_part (const char *title, const char *installed, const char *built, GError **error)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", error);
  if (program == NULL)
    return NULL;

  g_autofree char *here = g_path_get_dirname (program);
  g_autofree char *expected = g_canonicalize_filename (installed, here);
  g_autofree char *other = g_canonicalize_filename (built, here);

  if (g_file_test (expected, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&expected);
  if (g_file_test (other, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&other);
  hv_fail (error, HV_ERROR_IO, "%s is not installed: there is no %s", title, expected);
  return NULL;
}
