/* `profile`, `functions` and `lines` as plain tables, for SQLite programs that are not hpcview. hpcview
 * itself never reads them. A run with more values than MAX_VALUES goes without, since a row costs some fifty
 * times the time and space of a value in a chunk. */
#include "db/write/writer-private.h"

#include "db/profile/lines.h"

#include <math.h>

#define MAX_VALUES 1000000

static const char schema[] =
    "CREATE TABLE context_totals (metric_id INTEGER, context_id INTEGER, inclusive REAL, exclusive REAL,\n"
    "  PRIMARY KEY (metric_id, context_id)) WITHOUT ROWID;\n"
    "CREATE TABLE function_totals (metric_id INTEGER, function_id INTEGER, inclusive REAL, exclusive REAL,\n"
    "  PRIMARY KEY (metric_id, function_id)) WITHOUT ROWID;\n"
    "CREATE TABLE line_totals (metric_id INTEGER, file_id INTEGER, line INTEGER, exclusive REAL,\n"
    "  PRIMARY KEY (metric_id, file_id, line)) WITHOUT ROWID;\n"
    "CREATE VIEW profile AS SELECT context_id, m.name AS metric, inclusive, exclusive\n"
    "  FROM metrics m CROSS JOIN context_totals ON metric_id = m.id;\n"
    "CREATE VIEW functions AS SELECT coalesce((SELECT text FROM strings WHERE id = f.name_id), '') AS name,\n"
    "  (SELECT text FROM strings WHERE id = f.file_id) AS file,\n"
    "  (SELECT text FROM strings WHERE id = f.module_id) AS module, m.name AS metric, inclusive, exclusive,\n"
    "  function_id, nullif(f.line, 0) AS line, function_group\n"
    "  FROM metrics m CROSS JOIN function_totals ON metric_id = m.id JOIN function_defs f ON f.id = "
    "function_id;\n"
    "CREATE VIEW lines AS SELECT (SELECT text FROM strings WHERE id = file_id) AS file, line,\n"
    "  m.name AS metric, exclusive FROM metrics m CROSS JOIN line_totals ON metric_id = m.id;\n";

static gboolean
has_value (double value)
{
  return value != 0 && !isnan (value);
}

static gboolean
store_pairs (HvStore *store, const char *sql, HvMetricId metric, guint32 first, guint32 n,
             const double *values, GError **error)
{
  g_autoptr (HvStatement) insert = hv_statement_new (store, sql);

  for (guint32 i = first; i < n; i++)
    if (has_value (values[i]) || has_value (values[n + i]))
      hv_statement_run (insert, "uudd", metric, i, values[i], values[n + i]);
  return hv_statement_check (insert, error);
}

static gboolean
store_contexts (HvStore *store, HvProfile *profile, HvMetricId metric, GError **error)
{
  guint32 n = hv_profile_get_tree (profile)->n;
  g_autofree double *values = g_new (double, 2 * (gsize) n);

  return hv_profile_read_contexts (profile, (HvMeasure){metric, HV_INCLUSIVE}, NULL, n, values, NULL,
                                   error) &&
         hv_profile_read_contexts (profile, (HvMeasure){metric, HV_EXCLUSIVE}, NULL, n, values + n, NULL,
                                   error) &&
         store_pairs (store, "INSERT INTO context_totals VALUES (?, ?, ?, ?)", metric, 0, n, values, error);
}

static gboolean
store_functions (HvStore *store, HvProfile *profile, HvMetricId metric, GError **error)
{
  guint32 n;

  hv_db_get_functions (hv_profile_get_db (profile), &n);

  /* Function 0 is the root's. */
  g_autofree double *values = g_new (double, 2 * (gsize) n);
  return hv_profile_read_functions (profile, (HvMeasure){metric, HV_INCLUSIVE}, values, NULL, error) &&
         hv_profile_read_functions (profile, (HvMeasure){metric, HV_EXCLUSIVE}, values + n, NULL, error) &&
         store_pairs (store, "INSERT INTO function_totals VALUES (?, ?, ?, ?)", metric, 1, n, values, error);
}

static gboolean
store_lines (HvStore *store, HvLines *lines, HvMetricId metric, GError **error)
{
  guint32 n;
  const HvLine *places = hv_lines_get_places (lines, &n);
  g_autofree double *values = g_new (double, n);

  if (!hv_lines_read (lines, (HvMeasure){metric, HV_EXCLUSIVE}, values, NULL, error))
    return FALSE;

  g_autoptr (HvStatement) insert = hv_statement_new (store, "INSERT INTO line_totals VALUES (?, ?, ?, ?)");
  for (guint32 i = 0; i < n; i++)
    if (has_value (values[i]))
      hv_statement_run (insert, "uuud", metric, places[i].file, places[i].line, values[i]);
  return hv_statement_check (insert, error);
}

gboolean
hv_writer_store_plain_totals (HvWriter *self, HvDb *db, GError **error)
{
  guint32 n_metrics;
  const HvMetric *metrics = hv_db_get_metrics (db, &n_metrics);
  guint64 n_values = 0;

  for (HvMetricId m = 0; m < n_metrics; m++)
    n_values += metrics[m].empty ? 0 : self->tree->n;
  if (n_values > MAX_VALUES)
    return TRUE;

  g_autoptr (HvProfile) profile = hv_profile_new (db, NULL, error);
  if (profile == NULL || !hv_store_execute (self->store, schema, error))
    return FALSE;

  g_autoptr (HvLines) lines = hv_lines_new (profile);
  for (HvMetricId m = 0; m < n_metrics; m++)
    if (!metrics[m].empty && metrics[m].origin != HV_ORIGIN_GIVEN &&
        !(hv_writer_check (self, error) && store_contexts (self->store, profile, m, error) &&
          store_functions (self->store, profile, m, error) && store_lines (self->store, lines, m, error)))
      return FALSE;
  return TRUE;
}
