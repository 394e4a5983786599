#include "importers/hpcrun/structure-choice.h"

#include "base/path.h"
#include "importers/common/file-notes.h"
#include "importers/folder.h"
#include "importers/hpcrun/layout.h"
#include "importers/hpcrun/structure.h"

#include <string.h>

typedef enum {
  ORIGIN_BESIDE,
  ORIGIN_INSIDE,
  ORIGIN_GIVEN
} Origin;

typedef struct {
  const char *path;
  Origin origin;
  GPtrArray *modules;
  GError *fault;
} File;

typedef struct {
  const HvImportRequest *request;
  const char *const *modules;
  HvStructureChoice *choices;
  guint *scores;
  GHashTable *by_name; /* the last step of a path to the GArray of the modules that have it */
  GArray *files;
  HvJob *job;
} Choosing;

static void
clear_file (gpointer data)
{
  File *file = data;

  g_clear_pointer (&file->modules, g_ptr_array_unref);
  g_clear_error (&file->fault);
}

static gboolean
look_into_file (gsize index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  Choosing *self = data;
  File *file = &g_array_index (self->files, File, index);
  gboolean given = file->origin == ORIGIN_GIVEN;

  hv_job_advance (self->job, 1);
  file->modules = hv_structure_list_modules (file->path, given, given ? error : &file->fault);
  return (file->modules != NULL || !given) && hv_job_check (self->job, error);
}

static gboolean
is_same_path (const Choosing *self, const char *module, const char *described)
{
  for (const char *const *rule = self->request->replacements; rule != NULL && *rule != NULL; rule++) {
    g_autofree char *replaced = hv_path_replace (module, *rule);

    if (g_strcmp0 (replaced, described) == 0)
      return TRUE;
  }
  return g_str_equal (module, described);
}

static void
offer (Choosing *self, guint module, const File *file, const char *described, gboolean same_path)
{
  guint score = 1 + 2 * file->origin + same_path;
  HvStructureChoice *choice = &self->choices[module];

  /* Of equals the last wins, which is "gpucfg-yes" rather than "gpucfg-no". */
  if (score < self->scores[module])
    return;
  self->scores[module] = score;
  g_free (choice->path);
  g_free (choice->module);
  *choice = (HvStructureChoice){g_strdup (file->path), g_strdup (described), file->origin == ORIGIN_GIVEN};
}

/* hpcstruct may have seen the binary under another path. Its name is then enough, unless the file merely lies
 * beside the measurement and is about a binary elsewhere, which may be another build. */
static gboolean
match (Choosing *self, const File *file, const char *described)
{
  const GArray *namesakes = g_hash_table_lookup (self->by_name, hv_path_skip_folders (described));
  gboolean matched = FALSE;

  for (guint i = 0; namesakes != NULL && i < namesakes->len; i++) {
    guint module = g_array_index (namesakes, guint, i);

    if (is_same_path (self, self->modules[module], described)) {
      offer (self, module, file, described, TRUE);
      matched = TRUE;
    }
  }
  if (matched || namesakes == NULL || namesakes->len > 1)
    return matched;

  guint module = g_array_index (namesakes, guint, 0);
  if (file->origin == ORIGIN_BESIDE && g_path_is_absolute (described) &&
      g_path_is_absolute (self->modules[module]))
    return FALSE;
  offer (self, module, file, described, FALSE);
  return TRUE;
}

static void
match_files (Choosing *self, GPtrArray *faults, HvWriter *writer)
{
  g_autoptr (GPtrArray) unused = g_ptr_array_new ();

  for (guint i = 0; i < self->files->len; i++) {
    const File *file = &g_array_index (self->files, File, i);
    gboolean matched = FALSE;

    for (guint m = 0; file->modules != NULL && m < file->modules->len; m++)
      matched |= match (self, file, file->modules->pdata[m]);
    if (file->fault != NULL)
      g_ptr_array_add (faults, g_strdup (file->fault->message));
    if (!matched && file->origin == ORIGIN_GIVEN)
      g_ptr_array_add (unused, (gpointer) file->path);
  }
  hv_note_files (writer, HV_SEVERITY_WARNING, "unused_structure",
                 "structure files describe no binary that has a frame in the measurement", unused);
}

static GHashTable *
index_by_name (const char *const *modules, guint n)
{
  GHashTable *by_name = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);

  for (guint i = 0; i < n; i++) {
    const char *name = hv_path_skip_folders (modules[i]);

    if (!g_hash_table_contains (by_name, name))
      g_hash_table_insert (by_name, (gpointer) name, g_array_new (FALSE, FALSE, sizeof (guint)));
    g_array_append_val (g_hash_table_lookup (by_name, name), i);
  }
  return by_name;
}

static void
add_files (GArray *files, const char *const *paths, Origin origin)
{
  for (; paths != NULL && *paths != NULL; paths++)
    g_array_append_vals (files, &(File){*paths, origin}, 1);
}

gboolean
hv_choose_structures (const HvImportRequest *request, const char *const *modules, guint n,
                      HvStructureChoice *choices, GPtrArray *faults, HvWriter *writer, GError **error)
{
  g_autoptr (GPtrArray) inside = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autoptr (GPtrArray) beside = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (File));
  g_autoptr (GHashTable) by_name = index_by_name (modules, n);
  g_autofree guint *scores = g_new0 (guint, n);
  Choosing self = {request, modules, choices, scores, by_name, files, hv_writer_get_job (writer)};

  for (const char *const *folder = request->paths; *folder != NULL; folder++)
    hv_measurement_list_structures (*folder, inside, beside);
  g_array_set_clear_func (files, clear_file);
  add_files (files, request->structure_files, ORIGIN_GIVEN);
  add_files (files, (const char *const *) inside->pdata, ORIGIN_INSIDE);
  add_files (files, (const char *const *) beside->pdata, ORIGIN_BESIDE);

  hv_job_begin (self.job, "Finding structure files", files->len);
  if (!hv_job_parallel (self.job, files->len, look_into_file, &self, error))
    return FALSE;
  match_files (&self, faults, writer);
  return TRUE;
}
