#include "loader/loader.h"

#include "analysis/passes.h"
#include "base/error.h"
#include "base/file.h"
#include "importers/discovery.h"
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

  return g_build_filename (real_folder != NULL ? real_folder : folder, name, NULL);
}

static gboolean
write_run (const HvFoundRun *run, HvWriter *writer, const HvLoadOptions *options, GError **error)
{
  g_autofree char *input = dup_absolute (run->main_file);

  hv_writer_set_property (writer, "input", input);
  return run->importer->import (run->main_file, writer, error) && hv_carry_sources (writer, options, error) &&
         hv_analysis_run_passes (writer, error) && hv_writer_commit (writer, error);
}

static HvDb *
import_temporarily (const HvFoundRun *run, const HvLoadOptions *options, HvJob *job, GError **error)
{
  g_autofree char *path = hv_cache_dup_temporary (error);
  g_autoptr (HvWriter) writer = path != NULL ? hv_writer_new (path, job, error) : NULL;

  if (writer == NULL || !write_run (run, writer, options, error))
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
  if (!write_run (run, writer, options, error))
    return NULL;
  db = hv_db_open (entry, error);
  hv_cache_admit (entry);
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

gboolean
hv_import (const char *path, const char *output, const HvLoadOptions *options, HvJob *job, GStrv *others,
           GError **error)
{
  g_autoptr (HvFoundRun) run = hv_discover_run (path, others, hv_job_get_cancellable (job), error);

  if (run == NULL || !check_output (run, output, error))
    return FALSE;
  if (run->importer == NULL)
    return copy_database (run->main_file, output, job, error);

  g_autoptr (HvWriter) writer = hv_writer_new (output, job, error);
  return writer != NULL && write_run (run, writer, options, error);
}

gboolean
hv_check_one_run (const char *const *paths, GCancellable *cancellable, GError **error)
{
  g_autofree char *first = NULL;

  for (gsize i = 0; paths[i] != NULL; i++) {
    g_autoptr (HvFoundRun) run = hv_discover_run (paths[i], NULL, cancellable, error);
    if (run == NULL)
      return FALSE;

    g_autofree char *main_file = dup_absolute (run->main_file);
    if (first == NULL)
      first = g_steal_pointer (&main_file);
    else if (!g_str_equal (first, main_file))
      return hv_fail (error, HV_ERROR_UNSUPPORTED,
                      "%s: is another run than %s, and %s runs cannot be merged; import them one by one",
                      paths[i], paths[0], run->importer != NULL ? run->importer->name : "imported");
  }
  return TRUE;
}
