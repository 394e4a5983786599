#include "importers/hpctoolkit/sources.h"

#include "base/file.h"

#include <stdlib.h>

#define MAX_SOURCE_SIZE ((guint64) 32 * 1024 * 1024)

/* A database comes from someone else: neither ".." nor a link may lead to the user's other files. */
static HvFile *
open_inside (const char *real_folder, const char *name)
{
  g_autofree char *path = g_build_filename (real_folder, name, NULL);
  g_autofree char *real_path = realpath (path, NULL);
  g_autofree char *sources = g_build_filename (real_folder, "src/", NULL);

  return real_path != NULL && g_str_has_prefix (real_path, sources) ? hv_file_open (real_path, NULL) : NULL;
}

static void
add_source (HvWriter *writer, const char *real_folder, HvStringId id)
{
  const char *name = hv_writer_get_string (writer, id);

  if (!g_str_has_prefix (name, "./src/") && !g_str_has_prefix (name, "src/"))
    return;

  g_autoptr (HvFile) file = open_inside (real_folder, name);
  g_autoptr (GBytes) text = NULL;

  if (file != NULL && hv_file_get_size (file) <= MAX_SOURCE_SIZE)
    text = hv_file_read_bytes (file, 0, hv_file_get_size (file), NULL);
  if (text != NULL)
    hv_writer_add_source (writer, id, text);
  else
    hv_writer_note (writer, HV_SEVERITY_INFO, "missing_source", 1,
                    "source files that the database lists as copied could not be taken from it, such as %s",
                    name);
}

gboolean
hv_hpctoolkit_add_sources (HvWriter *writer, const char *folder, const GArray *files, GError **error)
{
  g_autofree char *real_folder = realpath (folder, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_int_hash, g_int_equal);

  for (guint i = 0; real_folder != NULL && i < files->len; i++) {
    HvStringId *file = &g_array_index (files, HvStringId, i);

    if (g_hash_table_add (seen, file))
      add_source (writer, real_folder, *file);
    if (!hv_writer_check (writer, error))
      return FALSE;
  }
  return TRUE;
}
