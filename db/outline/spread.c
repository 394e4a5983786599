#include "db/outline/spread.h"

#include "base/job.h"
#include "db/hosts.h"
#include "db/items.h"
#include "db/outline/given-calls.h"
#include "db/profile/cells.h"
#include "db/profile/given.h"
#include "db/profile/profile-private.h"

#include <math.h>
#include <string.h>

/* Rows times locations that are summed in one pass over the file. */
#define BATCH_CELLS (2 << 20)
/* Rows that a thread takes at a time. */
#define PIECE_ROWS 1024
#define MAX_THREADS 8
/* A row of so few contexts has values on few locations as a rule, so only those are looked at. */
#define SMALL_ROW 16
#define LANES 8

typedef struct {
  HvProfile *profile;
  HvMeasure measure;
  HvTreeView view;
  const HvBranches *branches;
  const HvRowSpan *spans;
  HvRowSpread *out;
  GCancellable *cancellable;
  HvItem *rows; /* indices into `spans`, in the order of the file as far as rows have one */
  guint32 n;
  GArray *sums[MAX_THREADS]; /* each worker's, kept from piece to piece since fresh memory is slow */
} Request;

/* For one piece of a request. */
typedef struct {
  HvProfile *profile;
  HvTreeView view;
  const HvBranches *branches;
  const HvRowSpan *spans;
  HvRowSpread *out;
  GCancellable *cancellable;
  const HvMember *members; /* those of `branches` */
  guint32 n_locations;     /* of the database */
  gboolean zero_is_none;   /* as in MIN and MAX metrics */
  guint8 *in_scope;
  double *found; /* scratch: the values of one row that are not 0 */

  GArray *batch;  /* indices of the rows that wait */
  GArray *ranges; /* of HvItem: the key is the first of some contexts of the database and their end */
} Reader;

static void
reader_clear (Reader *self)
{
  g_free (self->in_scope);
  g_free (self->found);
  g_array_unref (self->batch);
  g_array_unref (self->ranges);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

/* `values` are those that are not left out, but for `n_zeros` that are 0. Independent lanes let the compiler
 * use vector instructions, which it may not for one running sum. */
static HvRowSpread
describe (const double *values, guint32 n, guint32 n_zeros)
{
  double first = n_zeros > 0 || n == 0 ? 0 : values[0];
  double mins[LANES], maxs[LANES], sums[LANES] = {0}, squares[LANES] = {0};
  guint32 whole = n - n % LANES, count = n + n_zeros;

  if (count == 0)
    return (HvRowSpread){{NAN, NAN, NAN, NAN, NAN, NAN}};
  for (guint k = 0; k < LANES; k++)
    mins[k] = maxs[k] = first;
  for (const double *v = values; v < values + whole; v += LANES)
    for (guint k = 0; k < LANES; k++) {
      mins[k] = MIN (mins[k], v[k]);
      maxs[k] = MAX (maxs[k], v[k]);
      sums[k] += v[k];
    }

  double min = first, max = first, sum = 0;
  for (guint k = 0; k < LANES; k++) {
    min = MIN (min, mins[k]);
    max = MAX (max, maxs[k]);
    sum += sums[k];
  }
  for (guint32 i = whole; i < n; i++) {
    min = MIN (min, values[i]);
    max = MAX (max, values[i]);
    sum += values[i];
  }

  /* Rounding must not make equal values look unbalanced. */
  double mean = CLAMP (sum / count, min, max);
  double square = n_zeros * mean * mean;
  for (const double *v = values; v < values + whole; v += LANES)
    for (guint k = 0; k < LANES; k++)
      squares[k] += (v[k] - mean) * (v[k] - mean);
  for (guint k = 0; k < LANES; k++)
    square += squares[k];
  for (guint32 i = whole; i < n; i++)
    square += (values[i] - mean) * (values[i] - mean);
  return (HvRowSpread){{sum, min, mean, max, sqrt (square / count), max > 0 ? (max - mean) / max : 0}};
}

/* Of the `n` values in `found`, and 0 on all other locations. */
static HvRowSpread
summarise (const Reader *self, guint32 n)
{
  guint32 n_defined = 0;

  for (guint32 i = 0; i < n; i++)
    if (!isnan (self->found[i]))
      self->found[n_defined++] = self->found[i];
  return describe (self->found, n_defined, self->zero_is_none ? 0 : self->profile->locations->n - n);
}

/* `values` has one for each location of the database. */
static HvRowSpread
summarise_dense (const Reader *self, const double *values)
{
  const HvLocationSet *locations = self->profile->locations;
  guint32 n = 0;

  if (locations->n == self->n_locations && !self->zero_is_none) {
    HvRowSpread spread = describe (values, locations->n, 0);

    if (!isnan (spread.of[HV_STATISTIC_TOTAL]))
      return spread;
  }
  for (guint32 i = 0; i < locations->n; i++) {
    self->found[n] = values[locations->ids[i]];
    n += self->found[n] != 0;
  }
  return summarise (self, n);
}

static void
append_range (Reader *self, guint32 slot, HvContextId first, HvContextId end)
{
  HvItem *last = self->ranges->len > 0 ? &g_array_index (self->ranges, HvItem, self->ranges->len - 1) : NULL;
  HvItem range = {(guint64) first << 32 | end, slot};

  if (last != NULL && last->id == slot && (HvContextId) last->key == first)
    last->key += end - first;
  else
    g_array_append_val (self->ranges, range);
}

/* `first` and `end` are the profile's. */
static void
add_contexts (Reader *self, guint32 slot, HvContextId first, HvContextId end)
{
  const HvFiltered *filtered = self->profile->filtered;

  if (filtered == NULL) {
    append_range (self, slot, first, end);
    return;
  }
  for (guint32 i = filtered->first_source[first]; i < filtered->first_source[end]; i++)
    append_range (self, slot, filtered->sources[i], filtered->sources[i] + 1);
}

static void
add_instance (Reader *self, guint32 slot, HvContextId context, HvFlavour flavour)
{
  const HvTree *tree = self->profile->tree;
  HvContextId first = context, end = tree->end[context];

  /* An exclusive cost is that of the subtree, less the subtrees that are costs of their own. */
  for (HvContextId c = context + 1; flavour == HV_EXCLUSIVE && c < end;) {
    if (hv_tree_adds_to_exclusive (tree, context, c)) {
      c++;
      continue;
    }
    if (first < c)
      add_contexts (self, slot, first, c);
    first = c = tree->end[c];
  }
  if (first < end)
    add_contexts (self, slot, first, end);
}

/* Leaves out the rows of trunks. */
static void
add_row (Reader *self, guint32 slot, HvRowSpan span, HvFlavour flavour)
{
  if (self->members == NULL || span.level == 0) {
    add_instance (self, slot, span.first, self->members == NULL ? flavour : HV_INCLUSIVE);
    return;
  }
  for (guint32 i = span.first; span.trunk == 0 && i < span.first + span.n; i++)
    if (flavour == HV_EXCLUSIVE || self->members[i].outermost_from <= span.level)
      add_instance (self, slot, self->members[i].context, flavour);
}

/* Replaces the sums of the row's own costs, where the input gives its inclusive cost. */
static gboolean
take_given (Reader *self, HvMetricId metric, HvRowSpan span, double *sums, GError **error)
{
  if (span.trunk != 0) {
    g_autoptr (HvCosts) costs = hv_profile_read_costs (self->profile, metric, self->cancellable, error);

    return costs != NULL &&
           hv_given_calls_distribute (self->profile, hv_branches_get_bundles (self->branches, span), span.n,
                                      metric, costs, sums, error);
  }

  g_autofree HvContextId *all = g_new (HvContextId, 2 * (gsize) span.n + 1);
  HvContextId *outermost = all + span.n;
  HvInstances instances = {outermost, 0, all, span.n, hv_row_span_has_calls (span, self->view)};

  if (self->members == NULL)
    instances = (HvInstances){&span.first, 1};
  for (guint32 i = 0; self->members != NULL && i < span.n; i++) {
    all[i] = self->members[span.first + i].context;
    if (self->members[span.first + i].outermost_from <= span.level)
      outermost[instances.n_outermost++] = all[i];
  }
  return !hv_profile_gives_instances (self->profile, metric, &instances) ||
         hv_profile_read_given_distribution (self->profile, metric, &instances, sums, error);
}

/* Joins each range into its slot of `sums`. */
static gboolean
sum_ranges (Reader *self, HvCells *cells, double *sums, GError **error)
{
  HvItem *ranges = (HvItem *) self->ranges->data;

  hv_items_sort (ranges, self->ranges->len);
  for (guint i = 0; i < self->ranges->len; i++)
    if ((i % 64 == 0 && g_cancellable_set_error_if_cancelled (self->cancellable, error)) ||
        !hv_cells_add_range (cells, ranges[i].key >> 32, (HvContextId) ranges[i].key,
                             sums + (gsize) ranges[i].id * self->n_locations, error))
      return FALSE;
  return TRUE;
}

typedef struct {
  Reader *reader;
  HvCells *cells;
  HvFlavour flavour;
} Source;

static gboolean
sum_frames (const HvContextId *frames, guint32 n, double *sums, gpointer data, GError **error)
{
  const Source *source = data;

  g_array_set_size (source->reader->ranges, 0);
  for (guint32 i = 0; i < n; i++)
    add_instance (source->reader, 0, frames[i], source->flavour);
  return sum_ranges (source->reader, source->cells, sums, error);
}

static gboolean
sum_trunk_rows (Reader *self, HvCells *cells, HvMetricId metric, HvFlavour flavour, double *out,
                GError **error)
{
  HvAggregation how = hv_db_get_metrics (self->profile->db, NULL)[metric].aggregation;
  Source source = {self, cells, flavour};
  HvBundleCosts costs = {metric, flavour, how, TRUE, self->n_locations, sum_frames, &source};

  for (guint32 slot = 0; slot < self->batch->len; slot++, out += self->n_locations) {
    HvRowSpan span = self->spans[g_array_index (self->batch, guint32, slot)];

    if (span.trunk != 0 &&
        !hv_bundles_join (hv_branches_get_bundles (self->branches, span), span.n, &costs, out, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
sum_batch (HvMetricId metric, HvFlavour flavour, double *out, gpointer data, GError **error)
{
  Reader *self = data;
  gsize size = (gsize) self->batch->len * self->n_locations;

  if (!hv_profile_has_cells (self->profile, metric)) {
    for (gsize i = 0; i < size; i++)
      out[i] = NAN;
    return TRUE;
  }

  g_autoptr (HvCells) cells = hv_profile_open_cells (self->profile, metric, self->cancellable, error);
  if (cells == NULL)
    return FALSE;

  g_array_set_size (self->ranges, 0);
  for (guint32 slot = 0; slot < self->batch->len; slot++) {
    if (slot % 64 == 0 && g_cancellable_set_error_if_cancelled (self->cancellable, error))
      return FALSE;
    add_row (self, slot, self->spans[g_array_index (self->batch, guint32, slot)], flavour);
  }

  memset (out, 0, size * sizeof (double));
  if (!sum_ranges (self, cells, out, error) || !sum_trunk_rows (self, cells, metric, flavour, out, error))
    return FALSE;

  gboolean has_given = flavour == HV_INCLUSIVE && hv_profile_get_given (self->profile, metric) != HV_NONE;
  for (guint32 slot = 0; has_given && slot < self->batch->len; slot++)
    if (!take_given (self, metric, self->spans[g_array_index (self->batch, guint32, slot)],
                     out + (gsize) slot * self->n_locations, error))
      return FALSE;
  return TRUE;
}

static gboolean
read_batch (Reader *self, HvMeasure measure, double *sums, GError **error)
{
  if (!hv_db_evaluate (self->profile->db, measure, (gsize) self->batch->len * self->n_locations, sum_batch,
                       self, sums, error))
    return FALSE;
  for (guint32 slot = 0; slot < self->batch->len; slot++, sums += self->n_locations)
    self->out[g_array_index (self->batch, guint32, slot)] = summarise_dense (self, sums);
  return TRUE;
}

static gboolean
read_in_batches (Reader *self, HvMeasure measure, const HvItem *rows, guint32 n, GArray *scratch,
                 GError **error)
{
  guint32 batch_size = CLAMP (BATCH_CELLS / MAX (self->n_locations, 1), 1, MAX (n, 1));
  double *sums = (double *) g_array_set_size (scratch, batch_size * self->n_locations + 1)->data;

  for (guint32 first = 0; first < n; first += batch_size) {
    g_array_set_size (self->batch, 0);
    for (guint32 i = first; i < MIN (n, first + batch_size); i++)
      g_array_append_val (self->batch, rows[i].id);
    if (!read_batch (self, measure, sums, error))
      return FALSE;
  }
  return TRUE;
}

/* Sums the ranges into `found`. `places` has each location's index there plus one, and is left all 0. */
static gboolean
sum_small_row (Reader *self, HvCells *cells, HvAggregation how, guint32 *places, HvLocationId *touched,
               guint32 *n, GError **error)
{
  *n = 0;
  for (guint i = 0; i < self->ranges->len; i++) {
    guint64 range = g_array_index (self->ranges, HvItem, i).key;

    for (HvContextId c = range >> 32; c < (HvContextId) range; c++) {
      HvCellRow row;

      if (!hv_cells_read_row (cells, c, &row, error))
        return FALSE;
      for (guint32 k = 0; k < row.n; k++) {
        HvLocationId l = row.locations[k];

        if (places[l] != 0) {
          self->found[places[l] - 1] = hv_aggregate (how, self->found[places[l] - 1], row.values[k]);
        } else if (self->in_scope[l]) {
          touched[*n] = l;
          self->found[*n] = row.values[k];
          places[l] = ++*n;
        }
      }
    }
  }
  for (guint32 i = 0; i < *n; i++)
    places[touched[i]] = 0;
  return TRUE;
}

/* Reads the small ones among top-down `rows`, and leaves the others in the list. */
static gboolean
read_small_rows (Reader *self, HvMeasure measure, HvItem *rows, guint32 *n, GError **error)
{
  HvAggregation how = hv_db_get_metrics (self->profile->db, NULL)[measure.metric].aggregation;
  g_autoptr (HvCells) cells = hv_profile_open_cells (self->profile, measure.metric, self->cancellable, error);
  g_autofree guint32 *places = g_new0 (guint32, self->n_locations);
  g_autofree HvLocationId *touched = g_new (HvLocationId, self->n_locations);
  guint32 n_left = 0, n_found;

  if (cells == NULL)
    return FALSE;
  for (guint32 i = 0; i < *n; i++) {
    HvContextId context = self->spans[rows[i].id].first;

    if (self->profile->tree->end[context] - context > SMALL_ROW) {
      rows[n_left++] = rows[i];
      continue;
    }
    g_array_set_size (self->ranges, 0);
    add_instance (self, 0, context, measure.flavour);
    if ((i % 256 == 0 && g_cancellable_set_error_if_cancelled (self->cancellable, error)) ||
        !sum_small_row (self, cells, how, places, touched, &n_found, error))
      return FALSE;
    self->out[rows[i].id] = summarise (self, n_found);
  }
  *n = n_left;
  return TRUE;
}

static gboolean
read_piece (gsize piece, guint worker, gpointer data, GError **error)
{
  const Request *request = data;
  HvProfile *profile = request->profile;
  HvMeasure measure = request->measure;
  const HvMetric *metric = &hv_db_get_metrics (profile->db, NULL)[measure.metric];
  g_auto (Reader) self = {profile,        request->view, request->branches,
                          request->spans, request->out,  request->cancellable};
  HvItem *rows = request->rows + piece * PIECE_ROWS;
  guint32 n = MIN (request->n - piece * PIECE_ROWS, PIECE_ROWS);

  self.members = self.branches != NULL ? hv_branches_get_members (self.branches) : NULL;
  hv_db_get_locations (profile->db, &self.n_locations);
  self.zero_is_none = metric->aggregation == HV_AGGREGATE_MIN || metric->aggregation == HV_AGGREGATE_MAX;
  self.found = g_new (double, self.n_locations + 1);
  self.batch = g_array_new (FALSE, FALSE, sizeof (guint32));
  self.ranges = g_array_new (FALSE, FALSE, sizeof (HvItem));
  self.in_scope = g_new0 (guint8, self.n_locations);
  for (guint32 i = 0; i < profile->locations->n; i++)
    self.in_scope[profile->locations->ids[i]] = TRUE;

  gboolean is_stored = metric->formula == NULL && !measure.own &&
                       hv_profile_has_cells (profile, measure.metric) && !hv_profile_gives_contexts (profile);
  if (self.members == NULL && is_stored && !read_small_rows (&self, measure, rows, &n, error))
    return FALSE;
  return read_in_batches (&self, measure, rows, n, request->sums[worker], error);
}

gboolean
hv_spreads_read (HvProfile *profile, HvMeasure measure, HvTreeView view, const HvBranches *branches,
                 const HvRowSpan *spans, guint32 n, HvRowSpread *out, GCancellable *cancellable,
                 GError **error)
{
  g_autofree HvItem *rows = g_new (HvItem, n);
  g_autoptr (HvJob) job = hv_job_new (0, cancellable);
  Request request = {profile, measure, view, branches, spans, out, cancellable, rows, n};

  for (guint32 i = 0; i < n; i++)
    rows[i] = (HvItem){spans[i].first, i};
  hv_items_sort (rows, n);
  for (guint i = 0; i < MAX_THREADS; i++)
    request.sums[i] = g_array_new (FALSE, FALSE, sizeof (double));

  gboolean done = hv_job_parallel_limited (job, MAX_THREADS, ((gsize) n + PIECE_ROWS - 1) / PIECE_ROWS,
                                           read_piece, &request, error);
  for (guint i = 0; i < MAX_THREADS; i++)
    g_array_unref (request.sums[i]);
  return done;
}
