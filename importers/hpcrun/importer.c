/* Recognises the measurement folders that HPCToolkit's hpcrun writes. */
#include "importers/importer.h"

#include "importers/folder.h"
#include "importers/hpcrun/layout.h"
#include "importers/hpcrun/measurement.h"

#include <fnmatch.h>

static guint
recognise (const char *path, const guint8 *head, gsize size)
{
  return hv_measurement_is_profile (path, head, size) ? HV_RICHNESS_PROFILE : 0;
}

static char *
find_main_file (const char *path, G_GNUC_UNUSED const guint8 *head, G_GNUC_UNUSED gsize size)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *absolute = g_canonicalize_filename (folder, NULL);
  g_autofree char *name = g_path_get_basename (absolute);
  g_autofree char *parent = hv_folder_dup_parent (folder);
  g_autoptr (GPtrArray) profiles = g_ptr_array_new_with_free_func (g_free);

  if (g_strv_contains (hv_measurement_parts, name))
    hv_measurement_list (parent, profiles, NULL);
  else if (g_str_has_suffix (path, HV_TRACE_SUFFIX) || g_str_has_suffix (path, HV_STRUCTURE_SUFFIX) ||
           fnmatch ("*-*-*-*-*.log", path, 0) == 0)
    hv_measurement_list (folder, profiles, NULL);
  return profiles->len > 0 ? g_strdup (profiles->pdata[0]) : NULL;
}

static void
list_files (const char *folder, GPtrArray *paths)
{
  for (const char *const *part = hv_measurement_parts; *part != NULL; part++)
    g_ptr_array_add (paths, g_build_filename (folder, *part, NULL));
  hv_measurement_list (folder, paths, paths);
  hv_measurement_list_structures (folder, paths, paths);
}

const HvImporter hv_hpcrun_importer = {
    .name = "hpcrun",
    .version = 1,
    .recognise = recognise,
    .find_main_file = find_main_file,
    .list_files = list_files,
    .import_request = hv_measurement_import,
    .run_is_folder = TRUE,
    .shares_work = TRUE,
};
