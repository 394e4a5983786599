/* `location_profile`, by one of two plans. For many contexts of one location, it reads a profile of that
 * location alone: one pass over the metric. Otherwise it reads each context's distribution, which touches
 * only the chunks of that context's subtree. */
#include "db/sql/metric-scan.h"

#include <math.h>

enum {
  CONTEXT_ID,
  METRIC,
  LOCATION_ID,
  INCLUSIVE,
  EXCLUSIVE
};

typedef struct {
  HvMetricScan scan;
  HvLocationSet *all;
  HvProfile *single; /* of the one location asked for, or NULL */

  /* The values of `scan`'s current pair, for each of `all`. */
  HvMetricId read_metric;
  HvContextId read_context;
  double *values[2];

  guint32 first; /* positions in `all` */
  guint32 end;
  guint32 position;
} Scan;

static gpointer
open_scan (HvDb *db, GCancellable *cancellable)
{
  Scan *self = g_new0 (Scan, 1);

  hv_metric_scan_init (&self->scan, db, cancellable);
  self->all = hv_profile_get_locations (self->scan.profile);
  self->values[HV_INCLUSIVE] = g_new (double, self->all->n);
  self->values[HV_EXCLUSIVE] = g_new (double, self->all->n);
  self->read_metric = HV_NONE;
  return self;
}

static void
close_scan (gpointer data)
{
  Scan *self = data;

  g_free (self->values[HV_INCLUSIVE]);
  g_free (self->values[HV_EXCLUSIVE]);
  g_clear_pointer (&self->single, hv_profile_unref);
  hv_metric_scan_clear (&self->scan);
  g_free (self);
}

static guint32
count_ids_below (const HvLocationSet *set, guint32 id)
{
  guint32 low = 0;
  guint32 high = set->n;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (set->ids[middle] < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static gboolean
start (gpointer data, const HvBounds *bounds, GError **error)
{
  Scan *self = data;
  guint32 first;
  guint32 end;

  hv_bounds_clamp (&bounds[LOCATION_ID], HV_NONE, &first, &end);
  self->first = count_ids_below (self->all, first);
  self->position = self->end = count_ids_below (self->all, end);
  hv_bounds_clamp (&bounds[CONTEXT_ID], hv_db_get_tree (self->scan.db)->n, &first, &end);
  hv_metric_scan_start (&self->scan, bounds[METRIC].text, first, self->first < self->end ? end : first);
  if (!hv_metric_scan_analyse (&self->scan, error))
    return FALSE;

  g_clear_pointer (&self->single, hv_profile_unref);
  /* With one location in all, its profile would be the input's sums, which may cover more. */
  if (self->end - self->first == 1 && end - first > 1 && self->all->n > 1) {
    g_autoptr (HvLocationSet) one = hv_location_set_new (&self->all->ids[self->first], 1);

    /* It fails only where no metric has per-location values; then no row is read. */
    self->single = hv_profile_new (self->scan.db, &(HvScope){.locations = one}, NULL);
  }
  return TRUE;
}

static gboolean
read_values (Scan *self, GError **error)
{
  const HvMetricScan *scan = &self->scan;
  HvInstances instances = {&scan->item, 1, &scan->item, 1};

  if (self->read_metric == scan->metric && self->read_context == scan->item)
    return TRUE;
  self->read_metric = HV_NONE;
  for (HvFlavour flavour = HV_INCLUSIVE; flavour <= HV_EXCLUSIVE; flavour++) {
    HvMeasure measure = {scan->metric, flavour};
    double *out = self->values[flavour];

    if (self->single != NULL ? !hv_profile_read_contexts (self->single, measure, &scan->item, 1,
                                                          out + self->first, scan->cancellable, error)
                             : !hv_profile_read_distribution (scan->profile, measure, &instances, out,
                                                              scan->cancellable, error))
      return FALSE;
  }
  if (self->single == NULL) {
    self->read_metric = scan->metric;
    self->read_context = scan->item;
  }
  return TRUE;
}

static gboolean
has_value (const Scan *self)
{
  double inclusive = self->values[HV_INCLUSIVE][self->position];
  double exclusive = self->values[HV_EXCLUSIVE][self->position];

  return (inclusive != 0 && !isnan (inclusive)) || (exclusive != 0 && !isnan (exclusive));
}

static gboolean
next (gpointer data, gboolean *done, GError **error)
{
  Scan *self = data;
  HvMetricScan *scan = &self->scan;

  for (self->position++;; self->position = self->first) {
    for (; self->position < self->end; self->position++)
      if (has_value (self))
        return TRUE;

    while (!(*done = !hv_metric_scan_next (scan)) &&
           (scan->metrics[scan->metric].empty || !scan->metrics[scan->metric].by_location))
      scan->item = scan->end_item;
    if (*done)
      return TRUE;
    if (g_cancellable_set_error_if_cancelled (scan->cancellable, error) || !read_values (self, error))
      return FALSE;
  }
}

static void
get_column (gpointer data, int column, sqlite3_context *result)
{
  const Scan *self = data;

  if (column == METRIC)
    hv_result_string (result, self->scan.metrics[self->scan.metric].name);
  else if (column <= LOCATION_ID)
    sqlite3_result_int64 (result, column == CONTEXT_ID ? self->scan.item : self->all->ids[self->position]);
  else
    hv_result_value (result, self->values[column == INCLUSIVE ? HV_INCLUSIVE : HV_EXCLUSIVE][self->position]);
}

static gint64
get_row_id (gpointer data)
{
  const Scan *self = data;

  return hv_metric_scan_get_row_id (data) * self->all->n + self->position;
}

const HvTable hv_location_profile_table = {
    .name = "location_profile",
    .columns = {{"context_id", "INTEGER", HV_PUSH_RANGE, 1e5},
                {"metric", "TEXT", HV_PUSH_TEXT, 20},
                {"location_id", "INTEGER", HV_PUSH_RANGE, 4},
                {"inclusive", "REAL"},
                {"exclusive", "REAL"}},
    .n_rows = 2e8,
    .open = open_scan,
    .close = close_scan,
    .start = start,
    .next = next,
    .column = get_column,
    .row_id = get_row_id,
};
