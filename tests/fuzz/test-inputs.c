/* The inputs that once showed a fault, in a folder for each target. They pass if the program survives them.
 */
#include "tests/fuzz/program.h"
#include "tests/fuzz/targets.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void
test_input (gconstpointer path)
{
  g_autofree char *folder = g_path_get_dirname (path), *target = g_path_get_basename (folder), *data = NULL;
  int results = dup (STDOUT_FILENO), nowhere = open ("/dev/null", O_WRONLY | O_CLOEXEC);
  gsize size;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  g_assert_cmpint (fflush (stdout), ==, 0);
  dup2 (nowhere, STDOUT_FILENO);
  fuzz_find_target (target) ((const guint8 *) data, size);
  dup2 (results, STDOUT_FILENO);
  close (results);
  close (nowhere);
}

static void
add_tests (const char *target)
{
  g_autofree char *path = g_build_filename (FUZZ_INPUTS, target, NULL);
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);

  for (const char *name; (name = g_dir_read_name (folder)) != NULL;) {
    g_autofree char *title = g_strconcat ("/fuzz/", target, "/", name, NULL);

    g_test_add_data_func_full (title, g_build_filename (path, name, NULL), test_input, g_free);
  }
}

int
__wrap_main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  fuzz_enter_scratch ();

  g_autoptr (GDir) targets = g_dir_open (FUZZ_INPUTS, 0, NULL);
  for (const char *target; (target = g_dir_read_name (targets)) != NULL;)
    add_tests (target);
  return g_test_run ();
}
