/* Recognises the databases that HPCToolkit's hpcprof writes, of both generations. */
#include "importers/importer.h"

#include "importers/hpctoolkit/v4/database.h"
#include "importers/hpctoolkit/v4/file.h"
#include "importers/hpctoolkit/xml/experiment.h"
#include "importers/hpctoolkit/xml/side-files.h"

#define META_MAGIC HV_V4_MAGIC "meta"
#define META_NAME "meta.db"
#define XML_NAME "experiment.xml"

static gboolean
starts_with (const guint8 *head, gsize size, const char *magic)
{
  return size >= strlen (magic) && memcmp (head, magic, strlen (magic)) == 0;
}

static gboolean
has_name (const char *path, const char *name)
{
  g_autofree char *own_name = g_path_get_basename (path);

  return g_str_equal (own_name, name);
}

static char *
dup_sibling (const char *path, const char *name)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return g_build_filename (folder, name, NULL);
}

static gboolean
has_sibling (const char *path, const char *name)
{
  g_autofree char *sibling = dup_sibling (path, name);

  return g_file_test (sibling, G_FILE_TEST_EXISTS);
}

/* By name too, so that a file whose start is damaged gets a message that says so. */
static gboolean
is_meta (const char *path, const guint8 *head, gsize size)
{
  return starts_with (head, size, META_MAGIC) ||
         (has_name (path, META_NAME) && has_sibling (path, "profile.db"));
}

static gboolean
is_experiment (const char *path, const guint8 *head, gsize size)
{
  const char *text = (const char *) head;

  if (has_name (path, XML_NAME) || has_name (path, XML_NAME ".gz"))
    return TRUE;
  return (starts_with (head, size, "<") || starts_with (head, size, "\xef\xbb\xbf<")) &&
         (g_strstr_len (text, (gssize) size, "<HPCToolkitExperiment") != NULL ||
          g_strstr_len (text, (gssize) size, "<!DOCTYPE HPCToolkitExperiment") != NULL);
}

static guint
recognise (const char *path, const guint8 *head, gsize size)
{
  if (is_meta (path, head, size))
    return has_sibling (path, "trace.db") ? HV_RICHNESS_TRACE : HV_RICHNESS_PROCESSED_PROFILE + 2;
  if (is_experiment (path, head, size))
    return HV_RICHNESS_PROCESSED_PROFILE + (has_name (path, XML_NAME) ? 1 : 0);
  return 0;
}

static char *
find_main_file (const char *path, const guint8 *head, gsize size)
{
  g_autofree char *name = g_path_get_basename (path);
  gboolean named_as_v4 =
      g_strv_contains ((const char *const[]){"profile.db", "cct.db", "trace.db", NULL}, name);

  if (starts_with (head, size, META_MAGIC))
    return NULL;
  if (starts_with (head, size, HV_V4_MAGIC) || (named_as_v4 && has_sibling (path, META_NAME)))
    return dup_sibling (path, META_NAME);
  if ((named_as_v4 || hv_side_files_is_name (name)) && has_sibling (path, XML_NAME))
    return dup_sibling (path, XML_NAME);
  return NULL;
}

static void
list_files (const char *path, GPtrArray *paths)
{
  static const char *const fixed_names[] = {"profile.db", "trace.db", "metrics", "src"};
  g_autofree char *folder = g_path_get_dirname (path);

  for (gsize i = 0; i < G_N_ELEMENTS (fixed_names); i++)
    g_ptr_array_add (paths, g_build_filename (folder, fixed_names[i], NULL));
  hv_side_files_list (folder, paths);
}

static gboolean
import (const char *path, HvWriter *writer, GError **error)
{
  guint8 head[sizeof META_MAGIC];

  hv_writer_set_property (writer, "creator", "hpcprof");
  if (has_name (path, META_NAME) || is_meta (path, head, hv_file_peek (path, head, sizeof head)))
    return hv_v4_import (path, writer, error);
  return hv_experiment_import (path, writer, error);
}

const HvImporter hv_hpctoolkit_importer = {
    .name = "HPCToolkit",
    .version = 1,
    .recognise = recognise,
    .find_main_file = find_main_file,
    .list_files = list_files,
    .import = import,
};
