#include "loader/analyser.h"

#include "analysis/trace/analyse.h"
#include "loader/cache.h"

static gboolean
write_analysis (const char *path, gpointer db, HvJob *job, G_GNUC_UNUSED GPtrArray *consulted, GError **error)
{
  g_autoptr (HvWriter) writer = hv_writer_new_for_analysis (path, db, job, error);

  return writer != NULL && hv_analyse_trace (writer, db, error) && hv_writer_commit (writer, error);
}

static HvDb *
load_analysis (HvDb *db, const char *entry, HvJob *job, GError **error)
{
  return hv_cache_load (entry, write_analysis, db, job, error);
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
