#include "analysis/remap/balance.h"

#include "analysis/metric-names.h"
#include "analysis/remap/categories.h"
#include "db/profile/cells.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* These metrics have a value on every location wherever `time` has one on any. Where each location runs code
 * of its own, they would dwarf the run. */
#define BASE_CELLS 50000000
#define MAX_GROWTH 16
/* Seconds. Below any clock's resolution. */
#define MIN_IDLE 1e-10

typedef enum {
  IDLE,
  LIMITED,
  IMBALANCE,
  ABOVE,
  SINGLE,
  BELOW,
  BYPASS,
  SINGULARITY,
  N_RESULTS
} Result;

static const struct {
  const char *name;
  const char *title;
  const char *description;
  Result parent; /* itself for a root */
} results[] = {
    {"omp_idle_threads", "Idle threads", "Time that OpenMP workers had nothing to do; not a part of time",
     IDLE},
    {"omp_limited_parallelism", "Limited parallelism", "Idle time inside parallel regions", IDLE},
    {"imbalance", "Computational imbalance", "Distance of computation time from its mean over locations",
     IMBALANCE},
    {"imbalance_above", "Overload", "Computation time above the mean", IMBALANCE},
    {"imbalance_above_single", "Single participant", "Overload where only one location runs the code", ABOVE},
    {"imbalance_below", "Underload", "Computation time short of the mean", IMBALANCE},
    {"imbalance_below_bypass", "Non-participation", "Underload of locations that never run the code", BELOW},
    {"imbalance_below_singularity", "Singularity", "Non-participation where only one location runs the code",
     BYPASS},
};

struct _HvBalance {
  HvWriter *writer;
  HvDb *db;
  const guint32 *categories;
  HvCells *time;
  HvCells *visits; /* may be NULL */

  guint32 n;             /* locations */
  HvLocationId *masters; /* of each CPU thread, the first of its process; HV_NONE for other locations */
  guint32 n_threads;
  guint32 n_masters;
  gboolean has_openmp;
  double *values, *visited, *out; /* rows */

  guint64 cells_read, cells_made;
  gboolean unmatched_teams;
  gboolean found[N_RESULTS];
  HvMetricId ids[N_RESULTS];
  HvRowWriter *writers[N_RESULTS]; /* NULL during the first pass */
};

static void
find_masters (HvBalance *self)
{
  guint32 n_nodes;
  const HvLocation *locations = hv_db_get_locations (self->db, &self->n);

  hv_db_get_nodes (self->db, &n_nodes);
  g_autofree guint32 *first_plus_one = g_new0 (guint32, n_nodes + 1);

  self->masters = g_new (HvLocationId, self->n);
  for (HvLocationId l = 0; l < self->n; l++) {
    guint32 *first = &first_plus_one[MIN (locations[l].parent, n_nodes)];

    self->masters[l] = HV_NONE;
    if (locations[l].kind != HV_LOCATION_THREAD || !locations[l].has_data)
      continue;
    self->n_threads++;
    if (*first == 0) {
      *first = l + 1;
      self->n_masters++;
    }
    self->masters[l] = *first - 1;
  }
}

/* A profile lists tasks under a root of their own, though all threads run them inside parallel regions. */
static gboolean
is_task (HvDb *db, const HvFunction *function)
{
  const char *role = hv_db_get_string (db, function->role);

  return g_str_equal (role, "task") || g_str_equal (role, "task untied") ||
         (g_str_equal (role, "artificial") && g_str_equal (hv_db_get_string (db, function->name), "TASKS"));
}

static void
emit (HvBalance *self, Result result, HvContextId context)
{
  if (self->writers[result] != NULL)
    hv_row_writer_add_dense (self->writers[result], context, self->out);
  for (guint32 l = 0; l < self->n && !self->found[result]; l++)
    self->found[result] = self->out[l] != 0;
}

static void
spread_row (const HvBalance *self, const HvCellRow *row, double *dense)
{
  memset (dense, 0, self->n * sizeof *dense);
  for (guint32 i = 0; i < row->n; i++)
    dense[row->locations[i]] = row->values[i];
}

/* While the master runs serial code, its workers wait. */
static void
add_serial_idleness (HvBalance *self, HvContextId context)
{
  for (HvLocationId l = 0; l < self->n; l++)
    self->out[l] = self->masters[l] != HV_NONE && self->masters[l] != l ? self->values[self->masters[l]] : 0;
  emit (self, IDLE, context);
}

static gboolean
add_limited_parallelism (HvBalance *self, HvContextId region, GError **error)
{
  memset (self->values, 0, self->n * sizeof *self->values);
  if (!hv_cells_add_range (self->time, region, hv_db_get_tree (self->db)->end[region], self->values, error))
    return FALSE;
  for (HvLocationId l = 0; l < self->n; l++) {
    double master = self->masters[l] != HV_NONE ? self->values[self->masters[l]] : self->values[l];

    self->out[l] = master - self->values[l] >= MIN_IDLE ? master - self->values[l] : 0;
    self->unmatched_teams |= master == 0 && self->values[l] > 0;
  }
  self->cells_made += self->n;
  emit (self, IDLE, region);
  emit (self, LIMITED, region);
  return TRUE;
}

/* Outside parallel regions only the masters are compared. */
static inline gboolean
takes_part (const HvBalance *self, HvLocationId l, gboolean parallel)
{
  return parallel ? self->masters[l] != HV_NONE : self->masters[l] == l;
}

static gboolean
add_absence (HvBalance *self, HvContextId context, gboolean parallel, double mean, GError **error)
{
  const double *visited = self->values;
  guint32 n_peers = parallel ? self->n_threads : self->n_masters;
  guint32 n_visitors = 0;
  HvCellRow row;

  if (self->visits != NULL) {
    if (!hv_cells_read_row (self->visits, context, &row, error))
      return FALSE;
    spread_row (self, &row, self->visited);
    visited = self->visited;
  }
  for (HvLocationId l = 0; l < self->n; l++) {
    gboolean came = visited[l] != 0 || self->values[l] != 0;

    n_visitors += takes_part (self, l, parallel) && came;
    self->out[l] = takes_part (self, l, parallel) && !came ? mean : 0;
  }
  emit (self, BYPASS, context);
  if (n_visitors != 1)
    return TRUE;
  emit (self, SINGULARITY, context);
  for (HvLocationId l = 0; l < self->n; l++)
    self->out[l] = takes_part (self, l, parallel) && self->out[l] == 0 ? mean * (n_peers - 1) : 0;
  emit (self, SINGLE, context);
  return TRUE;
}

static void
add_deviation (HvBalance *self, Result result, HvContextId context, gboolean parallel, double mean)
{
  double sign = result == ABOVE ? 1 : -1;
  double noise = fabs (mean) * DBL_EPSILON * self->n;

  if (self->found[result] && self->writers[result] == NULL)
    return;
  for (HvLocationId l = 0; l < self->n; l++) {
    double distance = sign * (self->values[l] - mean);

    self->out[l] = takes_part (self, l, parallel) && distance > noise ? distance : 0;
  }
  emit (self, result, context);
}

static gboolean
add_imbalance (HvBalance *self, HvContextId context, gboolean parallel, GError **error)
{
  guint32 n_peers = parallel ? self->n_threads : self->n_masters;
  guint32 n_busy = 0;
  double sum = 0;

  for (HvLocationId l = 0; l < self->n; l++) {
    if (takes_part (self, l, parallel)) {
      sum += self->values[l];
      n_busy += self->values[l] != 0;
    }
  }
  if (n_peers < 2 || n_busy == 0)
    return TRUE;
  add_deviation (self, ABOVE, context, parallel, sum / n_peers);
  add_deviation (self, BELOW, context, parallel, sum / n_peers);

  /* Cube does not look for absent processes in the serial parts of an OpenMP run. */
  if (n_busy == n_peers || sum <= 0 || (self->has_openmp && !parallel))
    return TRUE;
  return add_absence (self, context, parallel, sum / n_peers, error);
}

static gboolean
add_context (HvBalance *self, HvContextId context, gboolean parallel, gboolean computes, GError **error)
{
  gboolean idles = !parallel && self->has_openmp && self->n_threads > self->n_masters;
  HvCellRow row;

  if (!computes && !idles)
    return TRUE;
  if (!hv_cells_read_row (self->time, context, &row, error))
    return FALSE;
  if (row.n == 0)
    return TRUE;
  self->cells_read += row.n;
  self->cells_made += self->n;
  spread_row (self, &row, self->values);
  if (idles)
    add_serial_idleness (self, context);
  return !computes || add_imbalance (self, context, parallel, error);
}

static gboolean
is_too_large (const HvBalance *self)
{
  guint64 team_size = self->has_openmp ? self->n_threads / self->n_masters : 1;

  return self->cells_made > BASE_CELLS + MAX_GROWTH * team_size * self->cells_read;
}

static gboolean
run_pass (HvBalance *self, GError **error)
{
  const HvTree *tree = hv_db_get_tree (self->db);
  const HvFunction *functions = hv_db_get_functions (self->db, NULL);
  guint32 computation = hv_category_find ("comp");
  HvContextId parallel_end = 0;

  self->cells_read = self->cells_made = 0;
  for (HvContextId c = 1; c < tree->n && !is_too_large (self); c++) {
    const HvFunction *function = &functions[tree->function[c]];

    if (!hv_job_check (hv_writer_get_job (self->writer), error))
      return FALSE;
    if (self->has_openmp && c >= parallel_end) {
      gboolean forks = hv_is_parallel_region (self->db, function);

      if (forks || is_task (self->db, function))
        parallel_end = tree->end[c];
      if (forks && !add_limited_parallelism (self, c, error))
        return FALSE;
    }
    if (!add_context (self, c, c < parallel_end, self->categories[tree->function[c]] == computation, error))
      return FALSE;
  }
  return TRUE;
}

static void
add_metrics (HvBalance *self, const char *unit)
{
  self->found[IMBALANCE] = self->found[ABOVE] && self->found[BELOW];
  for (Result r = 0; r < N_RESULTS; r++) {
    gboolean is_root = results[r].parent == r;
    HvMetric metric = {
        .name = results[r].name,
        .title = results[r].title,
        .unit = unit,
        .description = results[r].description,
        .formula = r == IMBALANCE ? "imbalance_above + imbalance_below" : NULL,
        .parent = is_root ? HV_NONE : self->ids[results[r].parent],
        .origin = HV_ORIGIN_ANALYSIS,
    };

    if (self->found[r] && (is_root || metric.parent != HV_NONE) &&
        hv_find_metric_exactly (self->db, metric.name) == HV_NONE)
      self->ids[r] = hv_writer_add_metric (self->writer, &metric);
  }
}

static gboolean
plan (HvBalance *self, GError **error)
{
  HvMetricId time = hv_find_measured_metric (self->db, "time");
  HvMetricId visits = hv_find_measured_metric (self->db, "visits");

  self->time = hv_cells_open (self->db, time, error);
  if (self->time == NULL)
    return FALSE;
  if (visits != HV_NONE) {
    self->visits = hv_cells_open (self->db, visits, error);
    if (self->visits == NULL)
      return FALSE;
  }
  if (!run_pass (self, error))
    return FALSE;

  if (is_too_large (self) || self->unmatched_teams)
    hv_writer_note (self->writer, HV_SEVERITY_INFO, "imbalance_skipped", 1,
                    "Idle threads and imbalance are not worked out: %s.",
                    self->unmatched_teams
                        ? "threads run parallel regions at call paths where their master does not"
                        : "the locations share too few call paths");
  else
    add_metrics (self, hv_db_get_metrics (self->db, NULL)[time].unit);
  return TRUE;
}

HvBalance *
hv_balance_new (HvWriter *writer, HvDb *db, const guint32 *categories, GError **error)
{
  g_autoptr (HvBalance) self = g_new0 (HvBalance, 1);
  const HvTree *tree = hv_db_get_tree (db);
  const HvFunction *functions = hv_db_get_functions (db, NULL);

  self->writer = writer;
  self->db = db;
  self->categories = categories;
  for (Result r = 0; r < N_RESULTS; r++)
    self->ids[r] = HV_NONE;
  find_masters (self);
  for (HvContextId c = 1; c < tree->n && !self->has_openmp; c++)
    self->has_openmp = hv_is_parallel_region (db, &functions[tree->function[c]]);
  self->values = g_new (double, self->n);
  self->visited = g_new (double, self->n);
  self->out = g_new (double, self->n);

  if (self->n_threads > 1 && !plan (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
hv_balance_free (HvBalance *self)
{
  g_clear_pointer (&self->time, hv_cells_free);
  g_clear_pointer (&self->visits, hv_cells_free);
  g_free (self->masters);
  g_free (self->values);
  g_free (self->visited);
  g_free (self->out);
  g_free (self);
}

gboolean
hv_balance_write (HvBalance *self, GError **error)
{
  if (self->ids[IDLE] == HV_NONE && self->ids[IMBALANCE] == HV_NONE)
    return TRUE;
  for (Result r = 0; r < N_RESULTS; r++)
    if (self->ids[r] != HV_NONE && r != IMBALANCE)
      self->writers[r] = hv_row_writer_new (self->writer, self->ids[r]);

  gboolean ok = run_pass (self, error);
  for (Result r = 0; r < N_RESULTS; r++)
    g_clear_pointer (&self->writers[r], hv_row_writer_close);
  return ok;
}
