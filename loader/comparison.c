#include "loader/comparison.h"

#include "db/scratch.h"
#include "loader/cache.h"

#include <string.h>

GStrv
hv_comparison_split_path (const char *path)
{
  return strstr (path, HV_COMPARISON_SEPARATOR) != NULL ? g_strsplit (path, HV_COMPARISON_SEPARATOR, -1)
                                                        : NULL;
}

static gboolean
write_comparison (const char *path, gpointer spec, HvJob *job, G_GNUC_UNUSED GPtrArray *consulted,
                  GError **error)
{
  g_autoptr (HvWriter) writer = hv_writer_new (path, job, error);

  return writer != NULL && hv_compare (writer, spec, error) && hv_writer_commit (writer, error);
}

static HvDb *
compare_in_scratch (const HvComparisonSpec *spec, HvJob *job, GError **error)
{
  g_autofree char *scratch = g_build_filename (g_get_tmp_dir (), "comparison", NULL);
  g_autoptr (HvWriter) writer = hv_writer_new_scratch (scratch, job, error);

  return writer != NULL && hv_compare (writer, spec, error) ? hv_writer_finish (writer, error) : NULL;
}

HvDb *
hv_write_comparison (const HvComparisonSpec *spec, const char *output, HvJob *job, GError **error)
{
  if (output == NULL)
    return compare_in_scratch (spec, job, error);
  for (guint run = 0; run < spec->n_runs; run++)
    if (!hv_check_database_output (hv_db_get_path (hv_profile_get_db (spec->profiles[run])), output, error))
      return NULL;
  return write_comparison (output, (gpointer) spec, job, NULL, error) ? hv_db_open (output, error) : NULL;
}

/* A shell expands only the first of the joined paths. */
static char *
dup_expanded (const char *path)
{
  return g_str_has_prefix (path, "~/") ? g_build_filename (g_get_home_dir (), path + 1, NULL)
                                       : g_strdup (path);
}

HvDb *
hv_load_comparison (const char *const *paths, const HvLoadOptions *options, HvJob *job, GError **error)
{
  g_autoptr (GPtrArray) profiles = g_ptr_array_new_with_free_func ((GDestroyNotify) hv_profile_unref);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (const char *const *given = paths; *given != NULL; given++) {
    g_autofree char *path = dup_expanded (*given);
    g_autoptr (HvDb) db = hv_load_run (path, options, job, NULL, error);
    HvProfile *profile = db != NULL ? hv_profile_new (db, NULL, error) : NULL;

    if (profile == NULL)
      return NULL;
    g_ptr_array_add (profiles, profile);
    g_strv_builder_add (builder, hv_db_get_path (db));
  }

  g_auto (GStrv) databases = g_strv_builder_end (builder);
  g_autofree char *entry = hv_cache_dup_comparison_entry (paths, (const char *const *) databases);
  HvComparisonSpec spec = {profiles->len, (HvProfile *const *) profiles->pdata, paths, .all_metrics = TRUE};
  return hv_cache_load (entry, write_comparison, &spec, job, error);
}
