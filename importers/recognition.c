/* The constructors of HvFoundRun. They ask every importer, so whatever calls them links all. */
#include "importers/found-run.h"

#include "base/file.h"
#include "importers/folder.h"
#include "importers/registry.h"

#define HEAD_SIZE 4096
/* Below that of any tool's output: beside the run it was made from, a database may be out of date. */
#define DATABASE_RICHNESS 1

static HvFoundRun *
recognise_file (const char *path)
{
  guint8 head[HEAD_SIZE + 1] = {0};
  gsize size = hv_file_peek (path, head, HEAD_SIZE);
  HvFoundRun best = {0};

  if (g_str_has_prefix ((const char *) head, "SQLite") && hv_db_recognise (path))
    best.richness = DATABASE_RICHNESS;
  else
    for (const HvImporter *const *importer = hv_get_importers (); *importer != NULL; importer++) {
      guint richness = (*importer)->recognise (path, head, size);

      if (richness > best.richness)
        best = (HvFoundRun){.importer = *importer, .richness = richness};
    }
  if (best.richness == 0)
    return NULL;
  best.main_file = hv_found_run_is_folder (&best) ? g_path_get_dirname (path) : g_strdup (path);
  return g_memdup2 (&best, sizeof best);
}

HvFoundRun *
hv_found_run_new_for_main_file (const char *path)
{
  g_autoptr (GPtrArray) entries = hv_folder_list (path, NULL);

  for (guint i = 0; entries != NULL && i < entries->len; i++) {
    g_autoptr (HvFoundRun) run = recognise_file (entries->pdata[i]);

    if (run != NULL && hv_found_run_is_folder (run))
      return g_steal_pointer (&run);
  }
  return entries == NULL ? recognise_file (path) : NULL;
}

HvFoundRun *
hv_found_run_new_for_member (const char *path)
{
  guint8 head[HEAD_SIZE + 1] = {0};
  gsize size = hv_file_peek (path, head, HEAD_SIZE);
  HvFoundRun *run = hv_found_run_new_for_main_file (path);

  for (const HvImporter *const *importer = hv_get_importers (); run == NULL && *importer != NULL;
       importer++) {
    if ((*importer)->find_main_file == NULL)
      continue;

    g_autofree char *main_file = (*importer)->find_main_file (path, head, size);
    if (main_file == NULL)
      continue;
    run = hv_found_run_new_for_main_file (main_file);
    /* The main file is missing or damaged, and its importer can best say so. */
    if (run == NULL)
      run = g_memdup2 (&(HvFoundRun){*importer, g_steal_pointer (&main_file), HV_RICHNESS_PROFILE},
                       sizeof *run);
  }
  return run;
}
