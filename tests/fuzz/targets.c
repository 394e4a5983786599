#include "tests/fuzz/targets.h"

#include "analysis/compare/spelling.h"
#include "analysis/score/filter.h"
#include "base/names.h"
#include "base/units.h"
#include "db/profile/profile.h"
#include "db/statistics/grouping.h"
#include "importers/binary/demangle.h"
#include "importers/binary/resolver.h"
#include "remote/address.h"
#include "tests/fuzz/program.h"

#define CODE_START 0x1000
#define CODE_END 0x1800

void
fuzz_import (const guint8 *data, gsize size)
{
  guint sum = 0;

  for (gsize i = 0; i < size; i++)
    sum += data[i];
  fuzz_get_sample (0); /* a command compares with it */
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

static void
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

/* The first line is a pattern for the calling contexts and the groups, and the name that the Score-P filter
 * on the other lines is tried on. */
static void
fuzz_filters (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autofree char *line = g_strndup (text, strcspn (text, "\n"));
  g_autoptr (HvScoreFilter) filter = hv_score_filter_parse (text + strlen (line), "filter", NULL);
  HvScope scope = {.filters = &(HvFilter){size % (HV_FILTER_DROP + 1), line}, .n_filters = 1};
  G_GNUC_UNUSED g_autoptr (HvProfile) profile = hv_profile_new (get_db (), &scope, NULL);
  G_GNUC_UNUSED g_autoptr (HvGrouping) grouping = hv_grouping_new (get_db (), &(HvGroupRule){line, line}, 1);

  if (filter != NULL) {
    hv_score_filter_excludes_file (filter, line);
    hv_score_filter_excludes_name (filter, line, line);
  }
}

/* All the small parsers: of ranks, units, times, addresses and the names of functions. */
static void
fuzz_words (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  G_GNUC_UNUSED g_autoptr (HvLocationSet) locations = hv_location_set_parse (get_db (), text, text, NULL);
  G_GNUC_UNUSED g_auto (HvSpelling) spelling = hv_spelling_parse (text);
  g_autoptr (HvAddress) address = hv_address_parse (text, NULL);
  gint64 time;

  if (address != NULL)
    g_strfreev (hv_address_dup_command (address, &(HvRemoteOptions){0}, NULL));
  hv_unit_parse (text);
  hv_parse_time (text, &time, NULL);
  g_free (hv_demangle (text));
  g_free (hv_name_shorten (text));
  g_free (hv_name_abridge (text));
  hv_name_find_module (text);
  hv_name_needs_place (text);
}

/* The input is an ELF file. The seeds are linked with their code at CODE_START. */
static void
fuzz_binary (const guint8 *data, gsize size)
{
  g_file_set_contents_full ("binary", (const char *) data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600,
                            NULL);

  g_autoptr (HvResolver) resolver = hv_resolver_new ("binary", NULL);
  guint n_sites;

  for (guint64 address = CODE_START; resolver != NULL && address < CODE_END; address += 8)
    hv_resolver_find (resolver, address, &n_sites);
}

FuzzTarget
fuzz_find_target (const char *name)
{
  static const struct {
    const char *name;
    FuzzTarget target;
  } targets[] = {
      {"binary", fuzz_binary},    {"database", fuzz_database},     {"filters", fuzz_filters},
      {"formulas", fuzz_formula}, {"heap-pages", fuzz_heap_pages}, {"remote", fuzz_remote},
      {"words", fuzz_words},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++)
    if (g_str_equal (name, targets[i].name))
      return targets[i].target;
  return fuzz_import;
}
