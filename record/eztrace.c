#include "record/eztrace.h"

#include "base/error.h"
#include "importers/binary/elf-file.h"
#include "record/program.h"

#include <stdlib.h>
#include <string.h>

gboolean
hv_eztrace_check_installed (GError **error)
{
  g_autofree char *eztrace = g_find_program_in_path ("eztrace");

  return eztrace != NULL ||
         hv_fail (error, HV_ERROR_UNSUPPORTED,
                  "--mpi needs EZTrace 2, which is not installed, or not on the PATH; its package "
                  "is eztrace on Debian and Ubuntu, and in Spack");
}

/* By the libraries that the program names. */
static const char *
find_linked_module (const char *path)
{
  static const char *const marks[][2] = {
      {"libmpich", "mpich"},       {"libmpi.so.12", "mpich"},   {"libmpifort", "mpich"},
      {"libmpi.so.40", "openmpi"}, {"libmpi_mpifh", "openmpi"},
  };
  g_autoptr (HvElfFile) binary = hv_elf_file_open (path, NULL);
  Elf_Scn *section = binary != NULL ? hv_elf_file_find_section (binary, ".dynstr") : NULL;
  const Elf_Data *names = section != NULL ? elf_getdata (section, NULL) : NULL;

  for (gsize i = 0; names != NULL && names->d_buf != NULL && i < G_N_ELEMENTS (marks); i++)
    if (memmem (names->d_buf, names->d_size, marks[i][0], strlen (marks[i][0])) != NULL)
      return marks[i][1];
  return NULL;
}

/* For scripts, and programs that get MPI through a library. */
static const char *
find_launchers_module (void)
{
  if (g_getenv ("OMPI_COMM_WORLD_RANK") != NULL || g_getenv ("PMIX_RANK") != NULL)
    return "openmpi";
  return g_getenv ("PMI_RANK") != NULL ? "mpich" : NULL;
}

/* EZTrace looks the program up among its mapped files, by a shell command that has its path unquoted. */
static gboolean
can_start_directly (const char *path)
{
  g_autoptr (HvElfFile) binary = hv_elf_file_open (path, NULL);

  return binary != NULL && !g_file_test (path, G_FILE_TEST_IS_SYMLINK) &&
         path[strspn (path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-")] == '\0';
}

static void
add_program (GStrvBuilder *words, const char *path)
{
  g_autofree char *no_option = g_strconcat (path[0] == '-' ? "./" : "", path, NULL);
  g_autofree char *shell = realpath ("/bin/sh", NULL);

  if (!can_start_directly (path))
    g_strv_builder_add_many (words, shell != NULL ? shell : "/bin/sh", "-c", "exec \"$0\" \"$@\"", NULL);
  g_strv_builder_add (words, no_option);
}

GStrv
hv_eztrace_wrap (const char *const *command, const char *folder, GError **error)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *absolute = g_canonicalize_filename (folder, NULL);
  g_autofree char *path = hv_program_dup_path (command[0], error);
  if (path == NULL)
    return NULL;

  const char *module = find_linked_module (path);
  if (module == NULL && (module = find_launchers_module ()) == NULL) {
    hv_fail (error, HV_ERROR_UNSUPPORTED,
             "%s: is linked with neither Open MPI nor MPICH, and no mpirun started it, so --mpi has nothing "
             "to trace",
             command[0]);
    return NULL;
  }
  g_strv_builder_add_many (words, "eztrace", "-t", module, "-o", absolute, NULL);
  add_program (words, path);
  g_strv_builder_addv (words, (const char **) command + 1);
  return g_strv_builder_end (words);
}
