#include "loader/sources.h"

#include "base/file.h"

#include <string.h>

#define MAX_SOURCE_SIZE (32 << 20)

/* The recorded path comes from the input, which must not lead out of the folder that the user named. */
static char *
find_below (const char *folder, const char *tail)
{
  g_auto (GStrv) steps = g_strsplit (tail, "/", -1);
  g_autofree char *path = g_build_filename (folder, tail, NULL);

  if (g_strv_contains ((const char *const *) steps, "..") || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return NULL;
  return g_steal_pointer (&path);
}

static char *
find_replaced (const char *recorded, const char *replacement)
{
  gsize length = strcspn (replacement, "=");

  if (length == 0 || replacement[length] != '=' || strncmp (recorded, replacement, length) != 0)
    return NULL;
  if (recorded[length] != '/' && recorded[length] != '\0' && replacement[length - 1] != '/')
    return NULL;
  return find_below (replacement + length + 1, recorded + length);
}

char *
hv_find_source (const char *recorded, const HvLoadOptions *options)
{
  char *path = NULL;

  for (const char *const *rule = options->replacements; path == NULL && rule != NULL && *rule != NULL; rule++)
    path = find_replaced (recorded, *rule);
  for (const char *tail = recorded; path == NULL && tail != NULL; tail = strchr (tail + (*tail != '\0'), '/'))
    for (const char *const *dir = options->include_dirs; path == NULL && dir != NULL && *dir != NULL; dir++)
      path = find_below (*dir, tail);
  return path;
}

static void
carry_source (HvWriter *writer, HvDb *db, HvStringId file, const HvLoadOptions *options)
{
  const char *recorded = hv_db_get_string (db, file);
  g_autofree char *path = hv_find_source (recorded, options);
  g_autoptr (GBytes) text = path != NULL ? hv_db_read_source (db, file, NULL) : NULL;

  if (path == NULL || text != NULL)
    return;

  g_autoptr (HvFile) source = hv_file_open (path, NULL);
  if (source != NULL && hv_file_get_size (source) <= MAX_SOURCE_SIZE)
    text = hv_file_read_bytes (source, 0, hv_file_get_size (source), NULL);
  if (text != NULL)
    hv_writer_add_source (writer, hv_writer_intern (writer, recorded), text);
  else
    hv_writer_note (writer, HV_SEVERITY_INFO, "source_unreadable", 1,
                    "%s is unreadable or too large to store", path);
}

gboolean
hv_carry_sources (HvWriter *writer, const HvLoadOptions *options, GError **error)
{
  if (options == NULL || (options->include_dirs == NULL && options->replacements == NULL))
    return TRUE;

  g_autoptr (HvDb) db = hv_writer_finish (writer, error);
  if (db == NULL)
    return FALSE;

  guint32 n_functions;
  const HvFunction *functions = hv_db_get_functions (db, &n_functions);
  const HvTree *tree = hv_db_get_tree (db);
  g_autofree guint8 *named = g_new0 (guint8, hv_db_get_n_strings (db));

  for (HvFunctionId function = 0; function < n_functions; function++)
    named[functions[function].file] = TRUE;
  for (HvContextId context = 0; context < tree->n; context++)
    named[tree->file[context]] = TRUE;
  for (HvStringId file = 1; file < hv_db_get_n_strings (db) && hv_writer_check (writer, NULL); file++)
    if (named[file])
      carry_source (writer, db, file, options);
  return hv_writer_check (writer, error);
}
