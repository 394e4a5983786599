#include "tests/fuzz/targets.h"

#include "analysis/score/filter.h"
#include "base/names.h"
#include "base/units.h"
#include "db/profile/profile.h"
#include "tests/fuzz/program.h"

void
fuzz_import (const guint8 *data, gsize size)
{
  guint sum = 0;

  for (gsize i = 0; i < size; i++)
    sum += data[i];
  if (fuzz_import_bundle (data, size, "run.hpcdb"))
    fuzz_read_database ("run.hpcdb", sum);
}

static HvDb *
get_db (void)
{
  static HvDb *db;

  if (db == NULL)
    db = hv_db_open (fuzz_get_sample (0), NULL);
  return db;
}

void
fuzz_formula (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autoptr (HvDb) db = hv_db_derive (get_db (), "derived", text, NULL, NULL);
  guint32 n;
  double value;

  if (db == NULL)
    return;
  hv_db_get_metrics (db, &n);
  g_autoptr (HvProfile) profile = hv_profile_new (db, NULL, NULL);
  if (hv_profile_read_contexts (profile, (HvMeasure){n - 1}, NULL, 1, &value, NULL, NULL))
    hv_format_value (value, hv_db_get_metrics (db, NULL)[n - 1].unit);
}

/* The first line is the name that a Score-P filter is tried on, and the text of all the small parsers. */
void
fuzz_filters (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autofree char *line = g_strndup (text, strcspn (text, "\n"));
  g_autoptr (HvScoreFilter) filter = hv_score_filter_parse (text + strlen (line), "filter", NULL);
  G_GNUC_UNUSED g_autoptr (HvLocationSet) locations = hv_location_set_parse (get_db (), line, line, NULL);
  HvScope scope = {.filters = &(HvFilter){size % (HV_FILTER_DROP + 1), line}, .n_filters = 1};
  G_GNUC_UNUSED g_autoptr (HvProfile) profile = hv_profile_new (get_db (), &scope, NULL);
  gint64 time;

  hv_parse_time (line, &time, NULL);
  g_free (hv_name_shorten (line));
  if (filter != NULL) {
    hv_score_filter_excludes_file (filter, line);
    hv_score_filter_excludes_name (filter, line, line);
  }
}

FuzzTarget
fuzz_find_target (const char *name)
{
  if (g_str_equal (name, "database"))
    return fuzz_database;
  if (g_str_equal (name, "formula"))
    return fuzz_formula;
  return g_str_equal (name, "filters") ? fuzz_filters : fuzz_import;
}
