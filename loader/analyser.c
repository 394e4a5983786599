#include "loader/analyser.h"

#include "analysis/trace/analyse.h"
#include "loader/cache.h"

static HvDb *
write_analysis (HvWriter *writer, const char *path, HvDb *db, GError **error)
{
  return writer != NULL && hv_analyse_trace (writer, db, error) && hv_writer_commit (writer, error)
             ? hv_db_open (path, error)
             : NULL;
}

static HvDb *
analyse_temporarily (HvDb *db, HvJob *job, GError **error)
{
  g_autofree char *path = hv_cache_dup_temporary (error);
  g_autoptr (HvWriter) writer = path != NULL ? hv_writer_new_for_analysis (path, db, job, error) : NULL;

  return write_analysis (writer, path, db, error);
}

static HvDb *
load_analysis (HvDb *db, const char *entry, HvJob *job, GError **error)
{
  HvDb *results = hv_cache_open (entry);

  if (results != NULL)
    return results;
  hv_cache_prepare (entry);

  g_autoptr (HvWriter) writer = hv_writer_new_for_analysis (entry, db, job, NULL);
  g_autoptr (GPtrArray) consulted = g_ptr_array_new ();
  if (writer == NULL)
    return analyse_temporarily (db, job, error);
  if ((results = write_analysis (writer, entry, db, error)) != NULL)
    hv_cache_admit (entry, consulted);
  return results;
}

HvDb *
hv_prepare_analysis (HvDb *db, HvJob *job)
{
  if (db != NULL && hv_db_needs_analysis (db)) {
    g_autofree char *entry = hv_cache_dup_analysis_entry (hv_db_get_path (db));

    hv_db_set_analyser (db, load_analysis, entry, hv_job_get_n_threads (job));
  }
  return db;
}

gboolean
hv_analyse_into_writer (HvWriter *writer, GError **error)
{
  g_autoptr (HvDb) db = hv_writer_finish (writer, error);

  return db != NULL && (!hv_db_needs_analysis (db) || hv_analyse_trace (writer, db, error));
}
