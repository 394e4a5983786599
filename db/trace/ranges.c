#include "db/trace/ranges.h"

#include "db/trace/cover-private.h"
#include "db/trace/hooks-private.h"
#include "db/trace/parallel.h"
#include "db/trace/totals-private.h"
#include "db/waits/spans.h"

gboolean
hv_trace_describe_metrics (HvDb *db, HvTracedMetric *for_each_metric, GError **error)
{
  HvStore *store = hv_db_get_store (db);
  g_autoptr (HvStatement) select = hv_statement_new (store, "SELECT * FROM trace_metrics ORDER BY metric_id");
  guint32 n, metric, source, whole;

  const HvMetric *metrics = hv_db_get_metrics (db, &n);
  for (HvMetricId m = 0; m < n; m++)
    for_each_metric[m] =
        (HvTracedMetric){hv_spans_resolve (&metrics[m]) ? HV_SOURCE_SPANS : HV_SOURCE_NONE, m};
  while (hv_statement_next (select, "uuu", &metric, &source, &whole)) {
    if (metric >= n || whole > metric || source > HV_SOURCE_COSTS)
      return hv_store_fail_damaged (store, "the list of the trace's metrics is wrong", error);
    for_each_metric[metric] = whole < metric ? for_each_metric[whole] : (HvTracedMetric){source, metric};
  }
  return hv_statement_check (select, error);
}

typedef struct {
  HvDb *db;
  const HvLocationSet *locations;
  HvMetricId booked;
  HvTimeRange range;
  HvTotalFunc func;
  gpointer data;
} Summing;

static HvLocationId
get_location (const Summing *self, gsize index)
{
  return self->locations != NULL ? self->locations->ids[index] : (HvLocationId) index;
}

static gboolean
sum_booked_costs (const Summing *self, HvLocationId location, double *sums, GError **error)
{
  g_auto (HvCover) cover = {0};
  gsize first, end;

  if (!hv_cover_start (&cover, self->db, &(HvTrack){location, HV_TRACK_COSTS, self->booked},
                       HV_TRACK_COST_SUMS, self->range.from, self->range.to, error))
    return FALSE;
  while (hv_cover_has_more (&cover)) {
    if (!hv_cover_step (&cover, error))
      return FALSE;
    for (hv_cover_find_rows (&cover, &first, &end); first < end; first++) {
      gconstpointer row = hv_rows_get (&cover.piece->rows, first);
      const HvCostSumRow *cost = cover.is_summary ? row : &((const HvCostRow *) row)->cost;

      sums[cost->path] += hv_real_from_bits (cost->value);
    }
  }
  return TRUE;
}

static GArray *
sum_location (gsize index, gconstpointer data, GError **error)
{
  const Summing *self = data;
  HvLocationId location = get_location (self, index);
  g_auto (HvTotals) totals = {0};

  if (!hv_totals_open (&totals, self->db, location, error))
    return NULL;

  guint n_paths = (guint) totals.paths->rows.n, n = 0;
  g_autofree double *costs = g_new0 (double, n_paths);
  if (self->booked != HV_NONE ? !sum_booked_costs (self, location, costs, error)
                              : !hv_totals_add_range (&totals, self->range.from, self->range.to, error))
    return NULL;

  GArray *found = g_array_set_size (g_array_new (FALSE, FALSE, sizeof (HvTotal)), n_paths);
  for (HvPath path = 0; path < n_paths; path++) {
    HvTotal total = {location, hv_chunk_get_context (totals.paths, path), (gint64) totals.time[path],
                     (gint64) totals.visits[path], costs[path]};

    if (total.context != HV_ROOT && (total.time != 0 || total.visits != 0 || total.cost != 0))
      g_array_index (found, HvTotal, n++) = total;
  }
  return g_array_set_size (found, n);
}

static void
report_totals (G_GNUC_UNUSED gsize index, const GArray *found, gpointer data)
{
  const Summing *self = data;

  for (guint i = 0; i < found->len; i++)
    self->func (&g_array_index (found, HvTotal, i), self->data);
}

gboolean
hv_trace_sum_totals (HvDb *db, const HvLocationSet *locations, HvMetricId booked, HvTimeRange range,
                     HvTotalFunc func, gpointer data, GCancellable *cancellable, GError **error)
{
  Summing self = {db, locations, booked, range, func, data};
  guint32 n;

  hv_db_get_locations (db, &n);
  return hv_trace_gather (locations != NULL ? locations->n : n, sum_location, report_totals, &self,
                          cancellable, error);
}

/* The sums wrap, since only a damaged file could overflow them. */
static void
add_to_context (const HvTotal *total, gpointer data)
{
  guint64 **columns = data;

  columns[0][total->context] += (guint64) total->time;
  columns[1][total->context] += (guint64) total->visits;
}

gboolean
hv_trace_sum_contexts (HvDb *db, const HvLocationSet *locations, gint64 from, gint64 to, gint64 *time,
                       gint64 *visits, GCancellable *cancellable, GError **error)
{
  guint64 *columns[] = {(guint64 *) time, (guint64 *) visits};

  return hv_trace_sum_totals (db, locations, HV_NONE, (HvTimeRange){from, to}, add_to_context, columns,
                              cancellable, error);
}

static gsize
find_first_change (const HvCover *cover)
{
  return MAX (hv_times_seek (cover->piece->changes.time, cover->piece->changes.n + 1, 1, cover->from), 1);
}

gboolean
hv_trace_walk_changes (HvDb *db, HvLocationId location, HvTimeRange range, HvChangeFunc func, gpointer data,
                       GError **error)
{
  g_auto (HvCover) cover = {0};
  g_autoptr (HvChunk) paths = NULL;

  range = hv_time_range_spell_out (range);
  if (!hv_cover_start (&cover, db, &(HvTrack){location, HV_TRACK_CHANGES}, HV_N_TRACK_KINDS, range.from,
                       range.to, error) ||
      (paths = hv_trace_load_paths (cover.trace, location, error)) == NULL)
    return FALSE;
  for (gboolean first = TRUE; hv_cover_has_more (&cover); first = FALSE) {
    if (!hv_cover_step_to_chunk (&cover, error))
      return FALSE;

    const HvChanges *changes = &cover.piece->changes;
    gsize i = find_first_change (&cover);
    HvContextId before = hv_chunk_get_context (paths, changes->path[i - 1]);

    if (first && before != HV_ROOT && !func (range.from, before, data, error))
      return FALSE;
    for (; i <= changes->n && changes->time[i] < range.to; i++)
      if (!func (changes->time[i], hv_chunk_get_context (paths, changes->path[i]), data, error))
        return FALSE;
  }
  return TRUE;
}

gboolean
hv_trace_walk_deliveries (HvDb *db, HvLocationId sender, HvTimeRange range, HvDeliveryFunc func,
                          gpointer data, GError **error)
{
  g_auto (HvCover) cover = {0};
  gsize first, end;

  range = hv_time_range_spell_out (range);
  if (!hv_cover_start (&cover, db, &(HvTrack){sender, HV_TRACK_MESSAGES}, HV_N_TRACK_KINDS, range.from,
                       range.to, error))
    return FALSE;
  while (hv_cover_has_more (&cover)) {
    if (!hv_cover_step_to_chunk (&cover, error))
      return FALSE;
    for (hv_cover_find_rows (&cover, &first, &end); first < end; first++) {
      const HvMessageRow *row = (const HvMessageRow *) hv_rows_get (&cover.piece->rows, first);
      HvDelivery message = {(HvLocationId) row->receiver, row->sent, row->received, row->bytes,
                            (guint32) row->tag};

      if (row->flags & HV_MESSAGE_MATCHED && !func (&message, data, error))
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
walk_counter (HvDb *db, const HvTrack *track, HvTimeRange range, HvReadingFunc func, gpointer data,
              GError **error)
{
  g_auto (HvCover) cover = {0};
  gsize first, end;

  if (!hv_cover_start (&cover, db, track, HV_N_TRACK_KINDS, range.from, range.to, error))
    return FALSE;
  while (hv_cover_has_more (&cover)) {
    if (!hv_cover_step_to_chunk (&cover, error))
      return FALSE;
    for (hv_cover_find_rows (&cover, &first, &end); first < end; first++) {
      const HvCounterRow *row = (const HvCounterRow *) hv_rows_get (&cover.piece->rows, first);

      if (!func (cover.trace->counter_names->pdata[track->key], row->time, hv_real_from_bits (row->value),
                 data, error))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean
hv_trace_walk_readings (HvDb *db, HvLocationId location, HvTimeRange range, HvReadingFunc func, gpointer data,
                        GError **error)
{
  HvTrace *trace = hv_trace_get (db, error);

  if (trace == NULL)
    return FALSE;
  for (guint i = hv_trace_seek_track (trace, &(HvTrack){location, HV_TRACK_COUNTER}); i < trace->tracks->len;
       i++) {
    const HvTrack *track = &g_array_index (trace->tracks, HvTrack, i);

    if (track->location != location || track->kind != HV_TRACK_COUNTER)
      break;
    if (!walk_counter (db, track, hv_time_range_spell_out (range), func, data, error))
      return FALSE;
  }
  return TRUE;
}
