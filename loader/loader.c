#include "loader/loader.h"

#include "analysis/passes.h"
#include "base/error.h"
#include "base/file.h"
#include "importers/discovery.h"
#include "importers/folder.h"
#include "loader/cache.h"
#include "loader/output.h"
#include "loader/sources.h"

#include <errno.h>
#include <stdlib.h>

#define COPY_STEP (1 << 20)

/* The same file by one name from any working folder. The last step stays, even when it is a link: an importer
 * looks for the run's other files beside it. */
static char *
dup_absolute (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *real_folder = realpath (folder, NULL);

  if (g_str_equal (name, ".") || g_str_equal (name, ".."))
    return g_canonicalize_filename (name, real_folder);
  return g_build_filename (real_folder != NULL ? real_folder : folder, name, NULL);
}

/* `merged` is NULL, or the main files of `run` and of those to merge with it. `consulted` gets the other
 * files that the result depends on. */
static gboolean
write_runs (const HvFoundRun *run, const char *const *merged, HvWriter *writer, const HvLoadOptions *options,
            GPtrArray *consulted, GError **error)
{
  static const HvLoadOptions no_options;
  const HvImporter *importer = run->importer;
  gboolean is_raw = importer->import_request != NULL;
  const char *const alone[] = {run->main_file, NULL};
  g_autofree char *input = dup_absolute (run->main_file);

  if (options == NULL)
    options = &no_options;
  hv_writer_set_property (writer, "input", input);
  if (!is_raw && options->structure_files != NULL)
    hv_writer_note (writer, HV_SEVERITY_WARNING, "unused_structure", 1, "-S has no effect on %s runs",
                    importer->name);

  HvImportRequest request = {merged != NULL ? merged : alone, options->structure_files, options->replacements,
                             consulted};
  return (is_raw ? importer->import_request (&request, writer, error)
                 : importer->import (run->main_file, writer, error)) &&
         hv_carry_sources (writer, options, is_raw, error) && hv_analysis_run_passes (writer, error) &&
         hv_writer_commit (writer, error);
}

static gboolean
write_database (const HvFoundRun *run, const char *const *merged, const char *path,
                const HvLoadOptions *options, HvJob *job, GError **error)
{
  g_autoptr (HvWriter) writer = hv_writer_new (path, job, error);
  g_autoptr (GPtrArray) consulted = g_ptr_array_new_with_free_func (g_free);

  return writer != NULL && write_runs (run, merged, writer, options, consulted, error);
}

static HvDb *
import_temporarily (const HvFoundRun *run, const HvLoadOptions *options, HvJob *job, GError **error)
{
  g_autofree char *path = hv_cache_dup_temporary (error);

  if (path == NULL || !write_database (run, NULL, path, options, job, error))
    return NULL;
  return hv_db_open (path, error);
}

static HvDb *
load_through_cache (const HvFoundRun *run, const HvLoadOptions *options, HvJob *job, GError **error)
{
  g_autofree char *absolute = dup_absolute (run->main_file);
  HvFoundRun keyed = {.importer = run->importer, .main_file = absolute};
  g_autofree char *entry = hv_cache_dup_entry (&keyed, options, hv_job_get_cancellable (job), error);
  if (entry == NULL)
    return NULL;

  HvDb *db = hv_cache_open (entry);
  if (db != NULL)
    return db;

  hv_cache_prepare (entry);
  g_autoptr (HvWriter) writer = hv_writer_new (entry, job, NULL);
  if (writer == NULL)
    return import_temporarily (run, options, job, error);

  g_autoptr (GPtrArray) consulted = g_ptr_array_new_with_free_func (g_free);
  if (!write_runs (run, NULL, writer, options, consulted, error))
    return NULL;
  db = hv_db_open (entry, error);
  hv_cache_admit (entry, consulted);
  return db;
}

HvDb *
hv_load (const char *path, const HvLoadOptions *options, HvJob *job, GStrv *others, GError **error)
{
  g_autoptr (HvFoundRun) run = hv_discover_run (path, others, hv_job_get_cancellable (job), error);

  if (run == NULL)
    return NULL;
  if (run->importer == NULL)
    return hv_db_open (run->main_file, error);
  return load_through_cache (run, options, job, error);
}

static gboolean
check_output (const HvFoundRun *run, const char *output, GError **error)
{
  struct stat existing;
  struct stat input;

  if (stat (output, &existing) != 0)
    return errno == ENOENT || hv_fail_errno (error, output, "write");
  if (stat (run->main_file, &input) == 0 && input.st_dev == existing.st_dev &&
      input.st_ino == existing.st_ino)
    return hv_fail (error, HV_ERROR_IO, "%s: is the input, which is never written to", output);
  if (!S_ISREG (existing.st_mode) || !hv_db_recognise (output))
    return hv_fail (error, HV_ERROR_IO, "%s: exists and is not an hpcview database, so it is not replaced",
                    output);
  return TRUE;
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

/* The main files of `first`, which is the run of paths[0], and of the other runs that `paths` lead to. */
static GStrv
list_runs (const HvFoundRun *first, const char *const *paths, GCancellable *cancellable, GError **error)
{
  g_autoptr (GStrvBuilder) main_files = g_strv_builder_new ();
  g_autoptr (GHashTable) seen = hv_file_set_new ();

  for (gsize i = 0; paths[i] != NULL; i++) {
    g_autoptr (HvFoundRun) found = i > 0 ? hv_discover_run (paths[i], NULL, cancellable, error) : NULL;
    const HvFoundRun *run = i > 0 ? found : first;
    struct stat status;

    if (run == NULL)
      return NULL;
    if (stat (run->main_file, &status) == 0 && !hv_file_set_add (seen, &status))
      continue;
    if (i > 0 && (run->importer != first->importer || run->importer == NULL ||
                  run->importer->import_request == NULL)) {
      hv_fail (error, HV_ERROR_UNSUPPORTED,
               "%s: is another run than %s, and the two cannot be merged; only hpcrun's measurements can",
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
  GCancellable *cancellable = hv_job_get_cancellable (job);
  g_autoptr (HvFoundRun) run = hv_discover_run (paths[0], others, cancellable, error);
  g_auto (GStrv) merged = run != NULL ? list_runs (run, paths, cancellable, error) : NULL;

  if (merged == NULL || !check_output (run, output, error))
    return FALSE;
  if (run->importer == NULL)
    return copy_database (run->main_file, output, job, error);
  return write_database (run, (const char *const *) merged, output, options, job, error);
}
