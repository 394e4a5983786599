/* An importer must notice a cancellation by itself: the window's Cancel has no signal to fall back on. */
#include "importers/discovery.h"

#include <glib/gstdio.h>
#include <string.h>

#define CUBE_DEFINITIONS                                                                                     \
  "<metrics><metric id='0'><uniq_name>time</uniq_name><dtype>FLOAT</dtype></metric></metrics>"               \
  "<program><region id='0'><name>main</name></region><cnode id='0' calleeId='0'/></program>"                 \
  "<system><machine Id='0'><process Id='0'><thread Id='0'/></process></machine></system>"

#define TAR_BLOCK 512

static char *
write_input (const char *folder, const char *name, const char *bytes, gssize size)
{
  char *path = g_build_filename (folder, name, NULL);

  g_assert_true (g_file_set_contents (path, bytes, size, NULL));
  return path;
}

static char *
write_cubex (const char *folder)
{
  static const char anchor[] = "<cube version='4.4'>" CUBE_DEFINITIONS "</cube>";
  char tar[4 * TAR_BLOCK] = "anchor.xml";

  g_snprintf (tar + 124, 12, "%011o", (guint) strlen (anchor));
  g_strlcpy (tar + 257, "ustar", 6);
  g_strlcpy (tar + TAR_BLOCK, anchor, TAR_BLOCK);
  return write_input (folder, "profile.cubex", tar, sizeof tar);
}

/* The same input is read whole when nothing cancels it, and neither way leaves a file without a commit. */
static void
check_import (const char *path, const char *folder, gboolean cancelled)
{
  g_autofree char *output = g_build_filename (folder, "run.hpcdb", NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (HvJob) job = hv_job_new (2, NULL);
  g_autoptr (HvFoundRun) run = hv_discover_run (path, NULL, NULL, &error);
  g_assert_no_error (error);
  g_autoptr (HvWriter) writer = hv_writer_new (output, job, &error);
  g_assert_no_error (error);

  if (cancelled)
    g_cancellable_cancel (hv_job_get_cancellable (job));
  g_assert_cmpint (run->importer->import (run->main_file, writer, &error), ==, !cancelled);
  g_assert_cmpint (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED), ==, cancelled);
}

static void
test_importers (void)
{
  g_autofree char *folder = g_dir_make_tmp ("hpcview-test-XXXXXX", NULL);
  char *written[] = {
      write_cubex (folder),
      write_input (folder, "old.cube", "<cube version='3.0'>" CUBE_DEFINITIONS "<severity/></cube>", -1),
      write_input (
          folder, "experiment.xml",
          "<HPCToolkitExperiment version=\"2.0\"><SecCallPathProfile><SecCallPathProfileData>"
          "<PF i=\"2\" n=\"main\"/></SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>",
          -1),
  };

  check_import (EXAMPLE_TRACE, folder, FALSE);
  check_import (EXAMPLE_TRACE, folder, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (written); i++) {
    check_import (written[i], folder, FALSE);
    check_import (written[i], folder, TRUE);
    g_remove (written[i]);
    g_free (written[i]);
  }
  g_assert_cmpint (g_rmdir (folder), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cancel/importers", test_importers);
  return g_test_run ();
}
