#include "loader/loader.h"

#include "analysis/passes.h"
#include "base/error.h"
#include "base/file.h"
#include "base/scratch.h"
#include "importers/discovery.h"
#include "importers/folder.h"
#include "loader/analyser.h"
#include "loader/archived-run.h"
#include "loader/cache.h"
#include "loader/child.h"
#include "loader/comparison.h"
#include "loader/helpers.h"
#include "loader/output.h"
#include "loader/sources.h"

#include <errno.h>

#define COPY_STEP (1 << 20)

/* What the user's paths lead to. */
typedef struct {
  HvFoundRun *run;
  GStrv merged;        /* NULL, or the main files of `run` and of those to merge with it */
  GPtrArray *archives; /* those that are unpacked for it */
} Input;

static Input
input_init (void)
{
  return (Input){.archives = g_ptr_array_new_with_free_func ((GDestroyNotify) hv_archive_free)};
}

static void
input_clear (Input *self)
{
  g_clear_pointer (&self->run, hv_found_run_free);
  g_strfreev (self->merged);
  g_ptr_array_unref (self->archives);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Input, input_clear)

static HvFoundRun *
discover (Input *input, const char *path, HvJob *job, GStrv *others, GError **error)
{
  HvArchive *archive = hv_archive_find (path);

  if (archive == NULL)
    return hv_discover_run (path, others, hv_job_get_cancellable (job), error);
  g_ptr_array_add (input->archives, archive);
  return hv_archive_discover_run (archive, job, others, error);
}

static void
name_members (const Input *input, GError **error)
{
  for (guint i = 0; i < input->archives->len; i++)
    hv_archive_rename_in_error (input->archives->pdata[i], error);
}

/* What was unpacked will be gone, and is the same for as long as its archive is. */
static void
forget_unpacked (const HvArchive *archive, GPtrArray *consulted)
{
  for (guint i = consulted->len; i-- > 0;)
    if (g_str_has_prefix (consulted->pdata[i], hv_archive_get_folder (archive)))
      g_ptr_array_remove_index (consulted, i);
}

/* The user's folders, and then all of each archive. */
static GStrv
list_source_folders (const Input *input, const HvLoadOptions *options)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();

  if (options->include_dirs == NULL && input->archives->len == 0)
    return NULL;
  if (options->include_dirs != NULL)
    g_strv_builder_addv (folders, (const char **) options->include_dirs);
  for (guint i = 0; i < input->archives->len; i++) {
    g_autofree char *below = g_build_filename (hv_archive_get_folder (input->archives->pdata[i]), "+", NULL);

    g_strv_builder_add (folders, below);
  }
  return g_strv_builder_end (folders);
}

/* `consulted` gets the other files that the result depends on. */
static gboolean
write_runs (const Input *input, HvWriter *writer, const HvLoadOptions *options, GPtrArray *consulted,
            GError **error)
{
  const HvFoundRun *run = input->run;
  const HvImporter *importer = run->importer;
  gboolean is_raw = importer->import_request != NULL;
  const char *const alone[] = {run->main_file, NULL};
  g_autofree char *absolute = hv_path_dup_absolute (run->main_file);
  HvLoadOptions own = options != NULL ? *options : (HvLoadOptions){0};
  g_auto (GStrv) source_folders = list_source_folders (input, &own);

  own.include_dirs = (const char *const *) source_folders;
  /* What was unpacked is named after its archive below; a recording leaves nothing to name. */
  if (input->archives->len > 0 || !hv_scratch_holds (absolute))
    hv_writer_set_property (writer, "input", absolute);
  if (!is_raw && own.structure_files != NULL)
    hv_writer_note (writer, HV_SEVERITY_WARNING, "unused_structure", 1, "-S has no effect on %s runs",
                    importer->name);

  HvImportRequest request = {input->merged != NULL ? (const char *const *) input->merged : alone,
                             own.structure_files, own.replacements, consulted};
  /* What was unpacked lies where only this process can see it. */
  if (input->archives->len == 0 && !hv_summon_helpers (importer, &request, &own, writer, error))
    return FALSE;
  if (!hv_importer_run (importer, &request, writer, error))
    return FALSE;
  for (guint i = 0; i < input->archives->len; i++) {
    hv_archive_describe (input->archives->pdata[i], writer);
    forget_unpacked (input->archives->pdata[i], consulted);
  }
  return hv_carry_sources (writer, &own, is_raw, error) && hv_analysis_run_passes (writer, error) &&
         (!own.analyse || hv_analyse_into_writer (writer, error)) && hv_writer_commit (writer, error);
}

static gboolean
copy_database (const char *path, const char *copy, HvJob *job, GError **error)
{
  g_autoptr (HvDb) sound = hv_db_open (path, error);
  g_autoptr (HvFile) file = sound != NULL ? hv_file_open (path, error) : NULL;
  g_autoptr (HvOutput) output =
      file != NULL ? hv_output_new_file (copy, hv_job_get_cancellable (job), error) : NULL;
  if (output == NULL)
    return FALSE;

  GString *buffer = hv_output_get_buffer (output);
  guint64 size = hv_file_get_size (file);

  hv_job_begin (job, "Copying", size);
  for (guint64 done = 0; done < size; done += COPY_STEP) {
    g_string_set_size (buffer, MIN (size - done, COPY_STEP));
    hv_job_advance (job, buffer->len);
    if (!hv_file_read (file, done, buffer->str, buffer->len, error) || !hv_output_drain (output, error))
      return FALSE;
  }
  return hv_output_finish (output, error);
}

static gboolean
write_database (const Input *input, const char *path, const HvLoadOptions *options, HvJob *job,
                GPtrArray *consulted, GError **error)
{
  if (input->run->importer == NULL && options != NULL && options->analyse)
    return hv_fail (error, HV_ERROR_UNSUPPORTED,
                    "%s: is a database already; to store an analysis, import the trace that it was made from",
                    input->run->main_file);
  if (input->run->importer == NULL)
    return copy_database (input->run->main_file, path, job, error);

  g_autoptr (HvWriter) writer = hv_writer_new (path, job, error);
  return writer != NULL && write_runs (input, writer, options, consulted, error);
}

/* A run that is wanted from the cache. */
typedef struct {
  Input *input; /* has no run yet if that is in an archive, which is unpacked only when need be */
  const char *path;
  const HvLoadOptions *options;
  GStrv *others;
} Wanted;

static gboolean
fill_entry (const char *path, gpointer data, HvJob *job, GPtrArray *consulted, GError **error)
{
  const Wanted *self = data;
  Input *input = self->input;

  if (self->options != NULL && self->options->child_program != NULL)
    return hv_child_import (self->path, path, self->options, job, consulted, error);
  if (input->run == NULL)
    input->run = discover (input, self->path, job, self->others, error);

  gboolean ok = input->run != NULL && write_database (input, path, self->options, job, consulted, error);
  name_members (input, error);
  return ok;
}

static HvDb *
load_through_cache (const HvFoundRun *identity, Wanted *wanted, HvJob *job, GError **error)
{
  g_autofree char *entry =
      hv_cache_dup_entry (identity, wanted->options, hv_job_get_cancellable (job), error);

  return entry != NULL ? hv_cache_load (entry, fill_entry, wanted, job, error) : NULL;
}

static HvDb *
open_run (const char *path, const HvLoadOptions *options, HvJob *job, GStrv *others, GError **error)
{
  g_autoptr (HvArchive) archive = hv_archive_find (path);
  g_auto (Input) input = input_init ();
  Wanted wanted = {&input, path, options, others};

  if (archive != NULL) {
    HvDb *db = load_through_cache (hv_archive_get_identity (archive), &wanted, job, error);

    if (db != NULL && others != NULL && input.run == NULL)
      *others = hv_archive_list_other_runs (archive, db);
    return db;
  }

  input.run = hv_discover_run (path, others, hv_job_get_cancellable (job), error);
  if (input.run == NULL)
    return NULL;
  if (input.run->importer == NULL)
    return hv_db_open (input.run->main_file, error);

  g_autofree char *absolute = hv_path_dup_absolute (input.run->main_file);
  return load_through_cache (&(HvFoundRun){.importer = input.run->importer, .main_file = absolute}, &wanted,
                             job, error);
}

HvDb *
hv_load_run (const char *path, const HvLoadOptions *options, HvJob *job, GStrv *others, GError **error)
{
  return hv_prepare_analysis (open_run (path, options, job, others, error), job);
}

HvDb *
hv_load (const char *path, const HvLoadOptions *options, HvJob *job, GStrv *others, GError **error)
{
  g_auto (GStrv) compared = hv_comparison_split_path (path);

  if (compared == NULL || g_file_test (path, G_FILE_TEST_EXISTS))
    return hv_load_run (path, options, job, others, error);
  if (others != NULL)
    *others = NULL;
  return hv_load_comparison ((const char *const *) compared, options, job, error);
}

gboolean
hv_check_database_output (const char *input_path, const char *output, GError **error)
{
  struct stat existing;
  struct stat input;

  if (stat (output, &existing) != 0)
    return errno == ENOENT || hv_fail_errno (error, output, "write");
  if (stat (input_path, &input) == 0 && input.st_dev == existing.st_dev && input.st_ino == existing.st_ino)
    return hv_fail (error, HV_ERROR_IO, "%s: is the input, which is never written to", output);
  if (!S_ISREG (existing.st_mode) || !hv_db_recognise (output))
    return hv_fail (error, HV_ERROR_IO, "%s: exists and is not an hpcview database, so it is not replaced",
                    output);
  return TRUE;
}

/* The main files of the input's run, which is that of paths[0], and of the other runs that `paths` lead to.
 */
static GStrv
list_runs (Input *input, const char *const *paths, HvJob *job, GError **error)
{
  const HvFoundRun *first = input->run;
  g_autoptr (GStrvBuilder) main_files = g_strv_builder_new ();
  g_autoptr (GHashTable) seen = hv_file_set_new ();

  for (gsize i = 0; paths[i] != NULL; i++) {
    g_autoptr (HvFoundRun) found = i > 0 ? discover (input, paths[i], job, NULL, error) : NULL;
    const HvFoundRun *run = i > 0 ? found : first;
    struct stat status;

    if (run == NULL)
      return NULL;
    if (stat (run->main_file, &status) == 0 && !hv_file_set_add (seen, &status))
      continue;
    if (i > 0 && (run->importer != first->importer || run->importer == NULL ||
                  run->importer->import_request == NULL)) {
      hv_fail (error, HV_ERROR_UNSUPPORTED,
               "%s: is another run than %s, and the two cannot be merged; only those of hpcrun or perf can",
               paths[i], paths[0]);
      return NULL;
    }
    g_strv_builder_add (main_files, run->main_file);
  }
  return g_strv_builder_end (main_files);
}

gboolean
hv_import (const char *const *paths, const char *output, const HvLoadOptions *options, HvJob *job,
           GStrv *others, GError **error)
{
  g_autoptr (GPtrArray) consulted = g_ptr_array_new_with_free_func (g_free);
  g_auto (Input) input = input_init ();

  input.run = discover (&input, paths[0], job, others, error);
  input.merged = input.run != NULL ? list_runs (&input, paths, job, error) : NULL;

  gboolean ok = input.merged != NULL && hv_check_database_output (input.run->main_file, output, error) &&
                write_database (&input, output, options, job, consulted, error);
  name_members (&input, error);
  return ok;
}

gboolean
hv_import_unchecked (const char *path, const char *output, const HvLoadOptions *options, HvJob *job,
                     GPtrArray *consulted, GError **error)
{
  g_auto (Input) input = input_init ();

  input.run = discover (&input, path, job, NULL, error);

  gboolean ok = input.run != NULL && write_database (&input, output, options, job, consulted, error);
  name_members (&input, error);
  return ok;
}
