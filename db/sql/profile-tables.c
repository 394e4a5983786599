/* `metrics`, `profile`, `functions` and `lines`. They read the same HvProfile as the views, so derived
 * metrics appear in them and no figure can differ. */
#include "db/sql/metric-scan.h"

#include "db/profile/lines.h"

#include <math.h>
#include <string.h>

#define BLOCK 1024

typedef struct {
  HvMetricScan scan;
  double inclusive; /* of the current row */
  double exclusive;

  /* `profile`: the values of some contexts from `block_first` on. */
  HvContextId block_first;
  guint32 block_size;
  double block[2][BLOCK];

  /* `functions` and `lines`: each metric's values once it was needed, since a join starts the scan often. */
  double **columns;
  GArray *functions; /* those that have a frame, by name */
  HvLines *lines;
} Scan;

static gpointer
open_scan (HvDb *db, GCancellable *cancellable)
{
  Scan *self = g_new0 (Scan, 1);

  hv_metric_scan_init (&self->scan, db, cancellable);
  self->columns = g_new0 (double *, self->scan.n_metrics);
  return self;
}

static void
close_scan (gpointer data)
{
  Scan *self = data;

  for (HvMetricId m = 0; m < self->scan.n_metrics; m++)
    g_free (self->columns[m]);
  g_free (self->columns);
  g_clear_pointer (&self->functions, g_array_unref);
  g_clear_pointer (&self->lines, hv_lines_free);
  hv_metric_scan_clear (&self->scan);
  g_free (self);
}

static void
result_text (sqlite3_context *result, const char *text)
{
  sqlite3_result_text (result, text, -1, SQLITE_STATIC);
}

static void
result_id (sqlite3_context *result, guint32 id, guint32 none)
{
  if (id == none)
    sqlite3_result_null (result);
  else
    sqlite3_result_int64 (result, id);
}

static gboolean
start_metrics (gpointer data, const HvBounds *bounds, GError **error G_GNUC_UNUSED)
{
  hv_metric_scan_start (data, bounds[1].text, 0, 1);
  return TRUE;
}

static gboolean
next_metric (gpointer data, gboolean *done, GError **error G_GNUC_UNUSED)
{
  *done = !hv_metric_scan_next (data);
  return TRUE;
}

/* Only this column makes a list of metrics wait for the analysis of a trace. */
static void
result_total (HvMetricScan *scan, sqlite3_context *result)
{
  g_autoptr (GError) error = NULL;

  if (scan->metrics[scan->metric].pending && !hv_metric_scan_analyse (scan, &error))
    sqlite3_result_error (result, error->message, -1);
  else
    hv_result_value (result, scan->metrics[scan->metric].total);
}

static void
get_metric_column (gpointer data, int column, sqlite3_context *result)
{
  const HvMetricScan *scan = data;
  const HvMetric *metric = &scan->metrics[scan->metric];
  const char *texts[] = {[1] = metric->name,
                         [2] = metric->unit,
                         [4] = hv_aggregation_name (metric->aggregation),
                         [5] = metric->description,
                         [6] = metric->title,
                         [7] = metric->formula,
                         [8] = hv_origin_name (metric->origin)};

  if (column == 0 || column == 3)
    result_id (result, column == 0 ? scan->metric : metric->parent, HV_NONE);
  else if (column == 9)
    sqlite3_result_int (result, metric->hidden);
  else if (column == 10)
    result_total (data, result);
  else
    result_text (result, texts[column]);
}

static const HvTable metrics_table = {
    .name = "metrics",
    .columns = {{"id", "INTEGER"},
                {"name", "TEXT", HV_PUSH_TEXT, 20},
                {"unit", "TEXT"},
                {"parent_id", "INTEGER"},
                {"aggregation", "TEXT"},
                {"description", "TEXT"},
                {"title", "TEXT"},
                {"formula", "TEXT"},
                {"origin", "TEXT"},
                {"hidden", "INTEGER"},
                {"total", "REAL"}},
    .n_rows = 20,
    .open = open_scan,
    .close = close_scan,
    .start = start_metrics,
    .next = next_metric,
    .column = get_metric_column,
    .row_id = hv_metric_scan_get_row_id,
};

static gboolean
start_profile (gpointer data, const HvBounds *bounds, GError **error)
{
  HvMetricScan *scan = data;
  guint32 first;
  guint32 end;

  hv_bounds_clamp (&bounds[0], hv_db_get_tree (scan->db)->n, &first, &end);
  hv_metric_scan_start (scan, bounds[1].text, first, end);
  return hv_metric_scan_analyse (data, error);
}

static gboolean
read_block (Scan *self, GError **error)
{
  const HvMetricScan *scan = &self->scan;
  HvContextId contexts[BLOCK];

  self->block_first = scan->item;
  self->block_size = MIN (BLOCK, scan->end_item - scan->item);
  for (guint32 i = 0; i < self->block_size; i++)
    contexts[i] = scan->item + i;
  for (HvFlavour flavour = HV_INCLUSIVE; flavour <= HV_EXCLUSIVE; flavour++)
    if (!hv_profile_read_contexts (scan->profile, (HvMeasure){scan->metric, flavour}, contexts,
                                   self->block_size, self->block[flavour], scan->cancellable, error))
      return FALSE;
  return TRUE;
}

static gboolean
next_context (gpointer data, gboolean *done, GError **error)
{
  Scan *self = data;
  const HvMetricScan *scan = &self->scan;

  if ((*done = !hv_metric_scan_next (&self->scan)))
    return TRUE;
  if ((scan->item == scan->first_item || scan->item == self->block_first + self->block_size) &&
      !read_block (self, error))
    return FALSE;
  self->inclusive = self->block[HV_INCLUSIVE][scan->item - self->block_first];
  self->exclusive = self->block[HV_EXCLUSIVE][scan->item - self->block_first];
  return TRUE;
}

static void
get_profile_column (gpointer data, int column, sqlite3_context *result)
{
  const Scan *self = data;

  if (column == 0)
    sqlite3_result_int64 (result, self->scan.item);
  else if (column == 1)
    result_text (result, self->scan.metrics[self->scan.metric].name);
  else
    hv_result_value (result, column == 2 ? self->inclusive : self->exclusive);
}

static const HvTable profile_table = {
    .name = "profile",
    .columns = {{"context_id", "INTEGER", HV_PUSH_RANGE, 1e5},
                {"metric", "TEXT", HV_PUSH_TEXT, 20},
                {"inclusive", "REAL"},
                {"exclusive", "REAL"}},
    .n_rows = 2e6,
    .open = open_scan,
    .close = close_scan,
    .start = start_profile,
    .next = next_context,
    .column = get_profile_column,
    .row_id = hv_metric_scan_get_row_id,
};

static const char *
get_function_name (HvDb *db, HvFunctionId function)
{
  return hv_db_get_function_name (db, function);
}

static gint
compare_functions (gconstpointer a, gconstpointer b, gpointer db)
{
  return strcmp (get_function_name (db, *(const HvFunctionId *) a),
                 get_function_name (db, *(const HvFunctionId *) b));
}

static GArray *
list_functions (HvDb *db)
{
  const HvTree *tree = hv_db_get_tree (db);
  GArray *list = g_array_new (FALSE, FALSE, sizeof (HvFunctionId));
  guint32 n;

  hv_db_get_functions (db, &n);

  g_autofree guint8 *used = g_new0 (guint8, n);
  for (HvContextId c = 1; c < tree->n; c++)
    used[tree->function[c]] = 1;
  for (HvFunctionId f = 0; f < n; f++)
    if (used[f])
      g_array_append_val (list, f);
  g_array_sort_with_data (list, compare_functions, db);
  return list;
}

/* The first listed function whose name is not before `name`, or with `after`, is after it. */
static guint32
find_function (Scan *self, const char *name, gboolean after)
{
  guint32 low = 0;
  guint32 high = self->functions->len;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    int order = strcmp (
        get_function_name (self->scan.db, g_array_index (self->functions, HvFunctionId, middle)), name);

    if (order < 0 || (after && order == 0))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static gboolean
start_functions (gpointer data, const HvBounds *bounds, GError **error)
{
  Scan *self = data;
  const char *name = bounds[0].text;

  if (self->functions == NULL)
    self->functions = list_functions (self->scan.db);
  hv_metric_scan_start (&self->scan, bounds[3].text, name != NULL ? find_function (self, name, FALSE) : 0,
                        name != NULL ? find_function (self, name, TRUE) : self->functions->len);
  return hv_metric_scan_analyse (&self->scan, error);
}

static gboolean
next_function (gpointer data, gboolean *done, GError **error)
{
  Scan *self = data;
  const HvMetricScan *scan = &self->scan;
  guint32 n;

  if ((*done = !hv_metric_scan_next (&self->scan)))
    return TRUE;
  hv_db_get_functions (scan->db, &n);
  if (self->columns[scan->metric] == NULL) {
    g_autofree double *values = g_new (double, 2 * (gsize) n);

    for (HvFlavour flavour = HV_INCLUSIVE; flavour <= HV_EXCLUSIVE; flavour++)
      if (!hv_profile_read_functions (scan->profile, (HvMeasure){scan->metric, flavour},
                                      values + (gsize) flavour * n, scan->cancellable, error))
        return FALSE;
    self->columns[scan->metric] = g_steal_pointer (&values);
  }

  HvFunctionId function = g_array_index (self->functions, HvFunctionId, scan->item);
  self->inclusive = self->columns[scan->metric][function];
  self->exclusive = self->columns[scan->metric][n + function];
  return TRUE;
}

static void
get_function_column (gpointer data, int column, sqlite3_context *result)
{
  const Scan *self = data;
  HvDb *db = self->scan.db;
  HvFunctionId id = g_array_index (self->functions, HvFunctionId, self->scan.item);
  const HvFunction *function = &hv_db_get_functions (db, NULL)[id];

  if (column == 0)
    result_text (result, hv_db_get_string (db, function->name));
  else if (column <= 2)
    hv_result_string (result, hv_db_get_string (db, column == 1 ? function->file : function->module));
  else if (column == 3)
    result_text (result, self->scan.metrics[self->scan.metric].name);
  else if (column <= 5)
    hv_result_value (result, column == 4 ? self->inclusive : self->exclusive);
  else if (column <= 7)
    result_id (result, column == 6 ? id : function->line, 0);
  else
    result_text (result, hv_group_name (function->group));
}

static const HvTable functions_table = {
    .name = "functions",
    .columns = {{"name", "TEXT", HV_PUSH_TEXT, 1e4},
                {"file", "TEXT"},
                {"module", "TEXT"},
                {"metric", "TEXT", HV_PUSH_TEXT, 20},
                {"inclusive", "REAL"},
                {"exclusive", "REAL"},
                {"function_id", "INTEGER"},
                {"line", "INTEGER"},
                {"function_group", "TEXT"}},
    .n_rows = 2e5,
    .open = open_scan,
    .close = close_scan,
    .start = start_functions,
    .next = next_function,
    .column = get_function_column,
    .row_id = hv_metric_scan_get_row_id,
};

static gboolean
start_lines (gpointer data, const HvBounds *bounds, GError **error)
{
  Scan *self = data;
  HvProfile *before = self->scan.profile;
  guint32 n;

  hv_metric_scan_start (&self->scan, bounds[2].text, 0, 1);
  if (!hv_metric_scan_analyse (&self->scan, error))
    return FALSE;
  if (self->scan.profile != before)
    g_clear_pointer (&self->lines, hv_lines_free);
  if (self->lines == NULL)
    self->lines = hv_lines_new (self->scan.profile);
  hv_lines_get_places (self->lines, &n);
  hv_metric_scan_start (&self->scan, bounds[2].text, 0, n);
  return TRUE;
}

static gboolean
next_line (gpointer data, gboolean *done, GError **error)
{
  Scan *self = data;
  const HvMetricScan *scan = &self->scan;

  while (!(*done = !hv_metric_scan_next (&self->scan))) {
    if (self->columns[scan->metric] == NULL) {
      g_autofree double *values = g_new (double, scan->end_item);

      if (!hv_lines_read (self->lines, (HvMeasure){scan->metric, HV_EXCLUSIVE}, values, scan->cancellable,
                          error))
        return FALSE;
      self->columns[scan->metric] = g_steal_pointer (&values);
    }
    self->exclusive = self->columns[scan->metric][scan->item];
    if (self->exclusive != 0 && !isnan (self->exclusive))
      break;
  }
  return TRUE;
}

static void
get_line_column (gpointer data, int column, sqlite3_context *result)
{
  const Scan *self = data;
  guint32 n;
  const HvLine *place = &hv_lines_get_places (self->lines, &n)[self->scan.item];

  if (column == 0)
    hv_result_string (result, hv_db_get_string (self->scan.db, place->file));
  else if (column == 1)
    sqlite3_result_int64 (result, place->line);
  else if (column == 2)
    result_text (result, self->scan.metrics[self->scan.metric].name);
  else
    hv_result_value (result, self->exclusive);
}

static const HvTable lines_table = {
    .name = "lines",
    .columns = {{"file", "TEXT"},
                {"line", "INTEGER"},
                {"metric", "TEXT", HV_PUSH_TEXT, 20},
                {"exclusive", "REAL"}},
    .n_rows = 2e5,
    .open = open_scan,
    .close = close_scan,
    .start = start_lines,
    .next = next_line,
    .column = get_line_column,
    .row_id = hv_metric_scan_get_row_id,
};

const HvTable *const hv_profile_tables[] = {&metrics_table,   &profile_table, &hv_location_profile_table,
                                            &functions_table, &lines_table,   NULL};
