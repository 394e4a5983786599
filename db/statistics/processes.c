#include "db/statistics/processes.h"

#include "base/error.h"
#include "db/profile/cells.h"
#include "db/statistics/clusters.h"
#include "db/statistics/functions.h"
#include "db/statistics/party-costs.h"

#include <string.h>

#define MAX_VALUES ((gsize) 1 << 26)

typedef struct {
  HvProfile *profile;
  HvProcessSummary *summary;
  guint32 *column_of; /* for each function; HV_NONE when it has no cost */
  GCancellable *cancellable;
} Request;

static gboolean
choose_columns (Request *self, const HvProcessQuestion *question, GError **error)
{
  HvProcessSummary *summary = self->summary;
  g_autoptr (GArray) costs =
      hv_summarise_functions (self->profile, question->metric, question->grouping, self->cancellable, error);
  guint32 n_functions;

  if (costs == NULL)
    return FALSE;
  hv_db_get_functions (hv_profile_get_db (self->profile), &n_functions);

  guint32 n_ids = question->grouping != NULL ? hv_grouping_get_n_groups (question->grouping) : n_functions;
  guint32 limit = question->max_columns > 0 ? question->max_columns : HV_NONE;
  g_autofree guint32 *columns = g_new (guint32, n_ids);

  memset (columns, 0xff, n_ids * sizeof *columns);
  summary->columns = g_new (guint32, costs->len + 1);
  for (guint i = 0; i < costs->len; i++) {
    const HvFunctionCost *cost = &g_array_index (costs, HvFunctionCost, i);
    guint32 column = MIN (summary->n_columns, limit);

    if (cost->exclusive == 0)
      continue;
    columns[cost->id] = column;
    summary->columns[column] = column < limit ? cost->id : HV_NONE;
    summary->n_columns = column + 1;
  }
  for (HvFunctionId f = 0; f < n_functions; f++)
    self->column_of[f] =
        columns[question->grouping != NULL ? hv_grouping_get_groups (question->grouping)[f] : f];
  return TRUE;
}

static void
fill_rows (HvProcessSummary *self, const double *values, const guint32 *row_of)
{
  guint32 n_parties = hv_parties_get_n (self->parties), n_placed = 0;
  g_autofree guint32 *next = g_new (guint32, self->n_rows);

  self->rows = g_new0 (HvProcessRow, self->n_rows);
  self->members = g_new (guint32, n_parties);
  self->costs = g_new0 (double, (gsize) self->n_rows * self->n_columns + 1);
  for (guint32 party = 0; party < n_parties; party++)
    self->rows[row_of[party]].n_members++;
  for (guint32 r = 0; r < self->n_rows; n_placed += self->rows[r++].n_members) {
    next[r] = n_placed;
    self->rows[r].members = self->members + n_placed;
    self->rows[r].costs = self->costs + (gsize) r * self->n_columns;
  }
  for (guint32 party = 0; party < n_parties; party++) {
    guint32 r = row_of[party];

    self->members[next[r]++] = party;
    for (guint32 k = 0; k < self->n_columns; k++) {
      double share = values[(gsize) party * self->n_columns + k] / self->rows[r].n_members;

      self->costs[(gsize) r * self->n_columns + k] += share;
      self->rows[r].total += share;
    }
  }
}

static gboolean
check_metric (HvProfile *profile, HvMetricId id, GError **error)
{
  if (!hv_profile_check_metric (profile, id, error))
    return FALSE;

  const HvMetric *metric = &hv_db_get_metrics (hv_profile_get_db (profile), NULL)[id];
  if (metric->aggregation != HV_AGGREGATE_SUM)
    return hv_fail (error, HV_ERROR_INVALID, "the values of '%s' do not add up", metric->name);
  return metric->by_location || hv_fail (error, HV_ERROR_INVALID,
                                         "the run has '%s' only as sums over all its threads", metric->name);
}

/* Reading a range's cells also gives their sums, but not the other way round. */
static gboolean
read_ahead (const Request *self, HvMetricId metric, GError **error)
{
  if (hv_db_get_metrics (hv_profile_get_db (self->profile), NULL)[metric].formula != NULL)
    return TRUE;

  g_autoptr (HvCells) cells = hv_profile_open_cells (self->profile, metric, self->cancellable, error);
  return cells != NULL;
}

HvProcessSummary *
hv_summarise_processes (HvProfile *profile, const HvProcessQuestion *question, GCancellable *cancellable,
                        GError **error)
{
  HvDb *db = hv_profile_get_db (profile);
  g_autoptr (HvProcessSummary) self = g_new0 (HvProcessSummary, 1);
  guint32 n_functions;

  hv_db_get_functions (db, &n_functions);
  self->parties = hv_parties_new (db, hv_profile_get_locations (profile), question->level);

  guint32 n_parties = hv_parties_get_n (self->parties);
  g_autofree guint32 *column_of = g_new (guint32, n_functions);
  Request request = {profile, self, column_of, cancellable};

  if (!check_metric (profile, question->metric, error) || !read_ahead (&request, question->metric, error) ||
      !choose_columns (&request, question, error))
    return NULL;

  gsize n_values = (gsize) n_parties * self->n_columns;
  if (n_values > MAX_VALUES) {
    hv_fail (error, HV_ERROR_INVALID, "%u processes by %u functions are too many: ask for fewer", n_parties,
             self->n_columns);
    return NULL;
  }

  g_autofree double *values = g_new (double, n_values + 1);
  g_autofree guint32 *row_of = g_new (guint32, n_parties);
  if (!hv_party_costs_read (&(HvPartyCosts){profile, self->parties, column_of, self->n_columns},
                            (HvMeasure){question->metric}, values, cancellable, error))
    return NULL;
  self->n_rows =
      hv_cluster_points (values, n_parties, self->n_columns,
                         question->max_rows > 0 ? question->max_rows : HV_NONE, row_of, cancellable);
  fill_rows (self, values, row_of);
  return g_cancellable_set_error_if_cancelled (cancellable, error) ? NULL : g_steal_pointer (&self);
}

void
hv_process_summary_free (HvProcessSummary *self)
{
  hv_parties_unref (self->parties);
  g_free (self->columns);
  g_free (self->rows);
  g_free (self->members);
  g_free (self->costs);
  g_free (self);
}

HvLocationSet *
hv_process_summary_dup_locations (const HvProcessSummary *self, guint32 row)
{
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (HvLocationId));

  for (guint32 i = 0; i < self->rows[row].n_members; i++) {
    guint32 party = self->rows[row].members[i], n;
    const HvLocationId *members = hv_parties_get_members (self->parties, party, party + 1, &n);

    g_array_append_vals (ids, members, n);
  }
  return hv_location_set_new ((const HvLocationId *) (gpointer) ids->data, ids->len);
}

char *
hv_process_summary_dup_name (const HvProcessSummary *self, guint32 row, gsize max_length)
{
  return hv_parties_dup_list (self->parties, self->rows[row].members, self->rows[row].n_members, max_length);
}
