#include "analysis/score/score.h"

#include "analysis/metric-names.h"
#include "analysis/score/sizes.h"
#include "base/error.h"
#include "db/comparison/comparison.h"
#include "db/profile/cells.h"

#include <string.h>

#define MEMORY_PER_LOCATION (2.0 * 1024 * 1024)
/* Bytes by region and process are summed for as many regions at a time as fit into this many cells. */
#define MAX_CELLS (4 << 20)

typedef struct {
  HvScore *score;
  HvDb *db;
  const HvTree *tree;
  GCancellable *cancellable;
  guint32 n_processes;
  guint32 *process;  /* of each location */
  guint32 *region;   /* of each context: an index into the score's */
  guint *visit_size; /* of each context */
  guint sample_size;
  double *class_bytes; /* by process, for each of the score's `classes` and then `remaining` */
} Work;

static void
clear_work (Work *self)
{
  g_free (self->process);
  g_free (self->region);
  g_free (self->visit_size);
  g_free (self->class_bytes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Work, clear_work)

static HvScoreRegion *
get_region (const Work *self, guint32 index)
{
  return &g_array_index (self->score->regions, HvScoreRegion, index);
}

static void
number_processes (Work *self)
{
  guint32 n, n_nodes;
  const HvLocation *locations = hv_db_get_locations (self->db, &n);

  hv_db_get_nodes (self->db, &n_nodes);
  g_autofree guint32 *numbers = g_new0 (guint32, n_nodes);
  g_autofree guint32 *sizes = g_new0 (guint32, n_nodes);

  self->process = g_new (guint32, n);
  for (HvLocationId id = 0; id < n; id++) {
    HvNodeId node = locations[id].parent;

    if (sizes[node]++ == 0)
      numbers[node] = self->n_processes++;
    self->process[id] = numbers[node];
    self->score->most_locations = MAX (self->score->most_locations, sizes[node]);
  }
}

void
hv_score_region_find_names (HvScoreRegion *self, HvDb *db)
{
  const HvFunction *function = &hv_db_get_functions (db, NULL)[self->function];

  self->name = hv_db_get_string (db, function->name);
  self->mangled = hv_db_get_string (db, function->link_name != 0 ? function->link_name : function->name);
  self->file = hv_db_get_string (db, function->file != 0 ? function->file : function->module);
}

static HvScoreRegion
describe_region (HvDb *db, HvFunctionId id, HvScoreClass type, const HvScoreFilter *filter)
{
  const HvFunction *function = &hv_db_get_functions (db, NULL)[id];
  HvScoreRegion region = {.function = id, .type = type};

  hv_score_region_find_names (&region, db);
  if (!hv_score_class_can_be_filtered (type) ||
      g_str_equal (hv_db_get_string (db, function->paradigm), "sampling"))
    region.state = HV_SCORE_FIXED;
  else if (filter != NULL && hv_score_filter_excludes_file (filter, region.file))
    region.state = HV_SCORE_EXCLUDED_BY_FILE;
  else if (filter != NULL && hv_score_filter_excludes_name (filter, region.name, region.mangled))
    region.state = HV_SCORE_EXCLUDED_BY_NAME;
  return region;
}

/* A profile has one for each pass through a dynamic region; a trace has only the region. */
static gboolean
is_iteration (HvDb *db, const HvFunction *function)
{
  const char *name = hv_db_get_string (db, function->name);

  return g_str_equal (hv_db_get_string (db, function->paradigm), "user") &&
         (g_str_has_prefix (name, "instance=") || g_str_has_prefix (name, "iteration="));
}

static void
list_regions (Work *self, const HvScoreFilter *filter, guint n_counters)
{
  const HvTree *tree = self->tree;
  guint32 n;
  const HvFunction *functions = hv_db_get_functions (self->db, &n);
  g_autoptr (HvRecordSizes) sizes = hv_record_sizes_new (self->db, self->score->has_hits, n_counters);
  g_autofree HvScoreClass *types = hv_score_classify (self->db);
  g_autofree guint32 *first_context = g_new0 (guint32, n);
  g_autofree guint *plain_size = g_new0 (guint, n);

  self->sample_size = hv_record_sizes_of_sample (sizes);
  self->region = g_new0 (guint32, tree->n);
  self->visit_size = g_new0 (guint, tree->n);
  for (HvContextId c = 1; c < tree->n; c++) {
    HvContextId parent = tree->parent[c];
    HvFunctionId f = tree->function[c];

    if (parent != HV_ROOT && is_iteration (self->db, &functions[f])) {
      self->region[c] = self->region[parent];
      self->visit_size[c] = self->visit_size[parent];
      continue;
    }
    if (first_context[f] == 0) {
      HvScoreRegion region = describe_region (self->db, f, types[f], filter);
      const char *paradigm = hv_db_get_string (self->db, functions[f].paradigm);

      first_context[f] = c;
      plain_size[f] = hv_record_sizes_of_visit (sizes, region.name, paradigm, parent == HV_ROOT);
      self->region[c] = self->score->regions->len;
      g_array_append_val (self->score->regions, region);
    }
    self->region[c] = self->region[first_context[f]];
    self->visit_size[c] =
        plain_size[f] + hv_record_sizes_of_parameters (sizes, hv_db_get_string (self->db, tree->label[c]));
  }
}

/* Adds visits or hits to the regions `first` to `end` - 1; `bytes` has a row of processes for each. */
static gboolean
count_records (Work *self, gboolean hits, guint32 first, guint32 end, double *bytes, GError **error)
{
  HvMetricId metric = hv_find_measured_metric (self->db, hits ? "hits" : "visits");
  if (metric == HV_NONE)
    return TRUE;

  g_autoptr (HvCells) cells = hv_cells_open (self->db, metric, error);
  if (cells == NULL)
    return FALSE;
  for (HvContextId c = 1; c < self->tree->n; c++) {
    HvCellRow row;

    if (self->region[c] < first || self->region[c] >= end)
      continue;
    if (g_cancellable_set_error_if_cancelled (self->cancellable, error) ||
        !hv_cells_read_row (cells, c, &row, error))
      return FALSE;

    HvScoreCost *cost = &get_region (self, self->region[c])->cost;
    double *of_process = &bytes[(gsize) (self->region[c] - first) * self->n_processes];
    for (guint32 i = 0; i < row.n; i++) {
      *(hits ? &cost->hits : &cost->visits) += row.values[i];
      of_process[self->process[row.locations[i]]] +=
          row.values[i] * (hits ? self->sample_size : self->visit_size[c]);
    }
  }
  return TRUE;
}

static gboolean
add_times (Work *self, GError **error)
{
  g_autoptr (HvProfile) profile = hv_profile_new (self->db, NULL, error);
  if (profile == NULL)
    return FALSE;

  HvMetricId metric = hv_profile_get_time_metric (profile);
  const HvMetric *time = &hv_db_get_metrics (self->db, NULL)[metric];
  HvUnit unit = hv_unit_parse (time->unit);
  if (unit.quantity != HV_QUANTITY_TIME)
    return TRUE;

  g_autofree double *seconds = g_new (double, self->tree->n);
  if (!hv_profile_read_contexts (profile, (HvMeasure){metric, HV_EXCLUSIVE}, NULL, self->tree->n, seconds,
                                 self->cancellable, error))
    return FALSE;
  for (HvContextId c = 1; c < self->tree->n; c++)
    if (hv_context_kind_is_frame (self->tree->kind[c]))
      get_region (self, self->region[c])->cost.time += seconds[c] * unit.factor;
  return TRUE;
}

static void
add_to_class (Work *self, gboolean remaining, HvScoreClass type, const HvScoreCost *cost, const double *bytes)
{
  HvScoreCost *sum = remaining ? &self->score->remaining[type] : &self->score->classes[type];
  double *of_process =
      &self->class_bytes[(gsize) (remaining * HV_N_SCORE_CLASSES + type) * self->n_processes];

  sum->bytes += cost->bytes;
  sum->visits += cost->visits;
  sum->hits += cost->hits;
  sum->time += cost->time;
  for (guint32 p = 0; p < self->n_processes; p++) {
    of_process[p] += bytes[p];
    sum->max_buf = MAX (sum->max_buf, of_process[p]);
  }
}

static void
finish_region (Work *self, HvScoreRegion *region, const double *bytes)
{
  HvScoreCost *cost = &region->cost;

  if (cost->visits == 0 && cost->hits == 0)
    return;
  for (guint32 p = 0; p < self->n_processes; p++) {
    cost->bytes += bytes[p];
    cost->max_buf = MAX (cost->max_buf, bytes[p]);
  }
  add_to_class (self, FALSE, HV_SCORE_ALL, cost, bytes);
  add_to_class (self, FALSE, region->type, cost, bytes);
  if (hv_score_state_is_excluded (region->state)) {
    add_to_class (self, TRUE, HV_SCORE_FLT, cost, bytes);
  } else {
    add_to_class (self, TRUE, HV_SCORE_ALL, cost, bytes);
    add_to_class (self, TRUE, region->type, cost, bytes);
  }
}

static gboolean
add_records (Work *self, GError **error)
{
  guint32 n = self->score->regions->len;
  guint32 batch = MAX (MAX_CELLS / self->n_processes, 1);

  self->class_bytes = g_new0 (double, (gsize) 2 * HV_N_SCORE_CLASSES * self->n_processes);
  for (guint32 first = 0; first < n; first += batch) {
    guint32 end = MIN (first + batch, n);
    g_autofree double *bytes = g_new0 (double, (gsize) (end - first) * self->n_processes);

    if (!count_records (self, FALSE, first, end, bytes, error) ||
        !count_records (self, TRUE, first, end, bytes, error))
      return FALSE;
    for (guint32 i = first; i < end; i++)
      finish_region (self, get_region (self, i), &bytes[(gsize) (i - first) * self->n_processes]);
  }
  return TRUE;
}

static gint
compare_buffers (gconstpointer first, gconstpointer second)
{
  const HvScoreRegion *a = first, *b = second;

  return (a->cost.max_buf < b->cost.max_buf) - (a->cost.max_buf > b->cost.max_buf);
}

gboolean
hv_score_applies (HvDb *db)
{
  return hv_find_measured_metric (db, "visits") != HV_NONE;
}

HvScore *
hv_score_new (HvDb *db, const HvScoreFilter *filter, guint n_counters, GCancellable *cancellable,
              GError **error)
{
  if (hv_db_count_compared_runs (db) > 0) {
    hv_fail (error, HV_ERROR_INVALID, "this is a comparison; score one of its runs");
    return NULL;
  }
  if (!hv_score_applies (db)) {
    hv_fail (error, HV_ERROR_INVALID,
             "this run does not count the calls of each process; scoring needs the visits of a profile such "
             "as Score-P's profile.cubex");
    return NULL;
  }

  g_autoptr (HvScore) self = g_new0 (HvScore, 1);
  g_auto (Work) work = {self, db, hv_db_get_tree (db), cancellable};

  self->has_hits = hv_find_metric_exactly (db, "hits") != HV_NONE;
  self->regions = g_array_new (FALSE, FALSE, sizeof (HvScoreRegion));
  number_processes (&work);
  list_regions (&work, filter, n_counters);
  if (!add_times (&work, error) || !add_records (&work, error))
    return NULL;

  g_array_sort (self->regions, compare_buffers);
  while (self->regions->len > 0 && get_region (&work, self->regions->len - 1)->cost.max_buf <= 0)
    g_array_set_size (self->regions, self->regions->len - 1);
  return g_steal_pointer (&self);
}

void
hv_score_free (HvScore *self)
{
  g_array_unref (self->regions);
  g_free (self);
}

double
hv_score_get_memory (const HvScore *self)
{
  return MAX (self->remaining[HV_SCORE_ALL].max_buf, MEMORY_PER_LOCATION) +
         MEMORY_PER_LOCATION * self->most_locations;
}

static guint64
to_whole (double value)
{
  return value > 0 ? (guint64) MIN (value, 1e19) : 0;
}

HvNumberText
hv_score_format_size (double bytes)
{
  static const char *const units[] = {" bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  guint64 count = to_whole (bytes);
  guint unit = 0;
  HvNumberText out;

  for (; count > 4096; count /= 1024)
    unit++;
  g_snprintf (out.text, sizeof out.text, "%" G_GUINT64_FORMAT "%s", count + 1, units[unit]);
  return out;
}

HvNumberText
hv_score_format_count (double count)
{
  char digits[24];
  int n = g_snprintf (digits, sizeof digits, "%" G_GUINT64_FORMAT, to_whole (count));
  HvNumberText out = {{0}};
  char *next = out.text;

  for (int i = 0; i < n; i++) {
    if (i > 0 && (n - i) % 3 == 0)
      *next++ = ',';
    *next++ = digits[i];
  }
  return out;
}
