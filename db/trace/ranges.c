#include "db/trace/ranges.h"

#include "db/trace/cover-private.h"
#include "db/trace/hooks-private.h"

gboolean
hv_trace_describe_metrics (HvDb *db, HvTracedMetric *for_each_metric, GError **error)
{
  HvStore *store = hv_db_get_store (db);
  g_autoptr (HvStatement) select = hv_statement_new (store, "SELECT * FROM trace_metrics ORDER BY metric_id");
  guint32 n, metric, source, whole;

  hv_db_get_metrics (db, &n);
  for (HvMetricId m = 0; m < n; m++)
    for_each_metric[m] = (HvTracedMetric){HV_SOURCE_NONE, m};
  while (hv_statement_next (select, "uuu", &metric, &source, &whole)) {
    if (metric >= n || whole > metric || source > HV_SOURCE_COSTS)
      return hv_store_fail_damaged (store, "the list of the trace's metrics is wrong", error);
    for_each_metric[metric] = whole < metric ? for_each_metric[whole] : (HvTracedMetric){source, metric};
  }
  return hv_statement_check (select, error);
}

/* Of each of a location's paths. */
typedef struct {
  HvChunk *paths;
  guint64 *time, *visits; /* they wrap, since only a damaged file could overflow them */
} Totals;

static void
totals_clear (Totals *self)
{
  g_clear_pointer (&self->paths, hv_chunk_unref);
  g_free (self->time);
  g_free (self->visits);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Totals, totals_clear)

static gsize
find_first_change (const HvCover *cover)
{
  return MAX (hv_times_seek (cover->piece->changes.time, cover->piece->changes.n + 1, 1, cover->from), 1);
}

static void
add_changes (Totals *self, const HvCover *cover)
{
  const HvChanges changes = cover->piece->changes;
  const gint64 from = cover->from, to = cover->to;

  for (gsize i = find_first_change (cover); i <= changes.n && changes.time[i - 1] < to; i++) {
    self->time[changes.path[i - 1]] +=
        (guint64) (MIN (changes.time[i], to) - MAX (changes.time[i - 1], from));
    self->visits[changes.path[i]] += changes.kind[i] == HV_CHANGE_ENTER && changes.time[i] < to;
  }
}

static void
add_summary (Totals *self, const HvRows *rows)
{
  const HvTotalRow *totals = (const HvTotalRow *) rows->values;

  for (gsize i = 0; i < rows->n; i++) {
    self->time[totals[i].path] += (guint64) totals[i].time;
    self->visits[totals[i].path] += (guint64) totals[i].visits;
  }
}

static gboolean
sum_totals (Totals *self, HvDb *db, HvLocationId location, HvTimeRange range, GError **error)
{
  g_auto (HvCover) cover = {0};

  if (!hv_cover_start (&cover, db, &(HvTrack){location, HV_TRACK_CHANGES}, HV_TRACK_TOTALS, range.from,
                       range.to, error) ||
      (self->paths = hv_trace_load_paths (cover.trace, location, error)) == NULL)
    return FALSE;
  self->time = g_new0 (guint64, self->paths->rows.n);
  self->visits = g_new0 (guint64, self->paths->rows.n);
  while (hv_cover_has_more (&cover)) {
    if (!hv_cover_step (&cover, error))
      return FALSE;
    if (cover.is_summary)
      add_summary (self, &cover.piece->rows);
    else
      add_changes (self, &cover);
  }
  return TRUE;
}

gboolean
hv_trace_sum_contexts (HvDb *db, const HvLocationSet *locations, gint64 from, gint64 to, gint64 *time,
                       gint64 *visits, GCancellable *cancellable, GError **error)
{
  guint32 n;

  hv_db_get_locations (db, &n);
  for (guint32 i = 0; i < (locations != NULL ? locations->n : n); i++) {
    g_auto (Totals) totals = {0};

    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !sum_totals (&totals, db, locations != NULL ? locations->ids[i] : i, (HvTimeRange){from, to}, error))
      return FALSE;
    for (HvPath path = 0; path < totals.paths->rows.n; path++) {
      HvContextId context = hv_chunk_get_context (totals.paths, path);

      if (context == HV_ROOT)
        continue;
      time[context] = (gint64) ((guint64) time[context] + totals.time[path]);
      visits[context] = (gint64) ((guint64) visits[context] + totals.visits[path]);
    }
  }
  return TRUE;
}

static void
report_cost (const HvChunk *paths, gint64 path, double cost, HvCostFunc func, gpointer data)
{
  if (cost != 0 && hv_chunk_get_context (paths, path) != HV_ROOT)
    func (hv_chunk_get_context (paths, path), cost, data);
}

static gboolean
sum_booked_costs (HvDb *db, const HvTrack *track, HvTimeRange range, HvCostFunc func, gpointer data,
                  GError **error)
{
  g_auto (HvCover) cover = {0};
  g_autoptr (HvChunk) paths = NULL;
  gsize first, end;

  if (!hv_cover_start (&cover, db, track, HV_TRACK_COST_SUMS, range.from, range.to, error) ||
      (paths = hv_trace_load_paths (cover.trace, track->location, error)) == NULL)
    return FALSE;

  g_autofree double *sums = g_new0 (double, paths->rows.n);
  while (hv_cover_has_more (&cover)) {
    if (!hv_cover_step (&cover, error))
      return FALSE;
    for (hv_cover_find_rows (&cover, &first, &end); first < end; first++) {
      gconstpointer row = hv_rows_get (&cover.piece->rows, first);
      const HvCostSumRow *cost = cover.is_summary ? row : &((const HvCostRow *) row)->cost;

      sums[cost->path] += hv_real_from_bits (cost->value);
    }
  }
  for (HvPath path = 0; path < paths->rows.n; path++)
    report_cost (paths, path, sums[path], func, data);
  return TRUE;
}

gboolean
hv_trace_sum_costs (HvDb *db, HvLocationId location, HvTracedMetric metric, HvTimeRange range,
                    HvCostFunc func, gpointer data, GError **error)
{
  g_auto (Totals) totals = {0};

  range = hv_time_range_spell_out (range);
  if (metric.source == HV_SOURCE_COSTS)
    return sum_booked_costs (db, &(HvTrack){location, HV_TRACK_COSTS, metric.whole}, range, func, data,
                             error);
  if (!sum_totals (&totals, db, location, range, error))
    return FALSE;

  const guint64 *sums = metric.source == HV_SOURCE_TIME ? totals.time : totals.visits;
  for (HvPath path = 0; path < totals.paths->rows.n; path++)
    report_cost (totals.paths, path, (double) sums[path], func, data);
  return TRUE;
}

gboolean
hv_trace_walk_changes (HvDb *db, HvLocationId location, HvTimeRange range, HvChangeFunc func, gpointer data,
                       GError **error)
{
  g_auto (HvCover) cover = {0};
  g_autoptr (HvChunk) paths = NULL;

  range = hv_time_range_spell_out (range);
  if (!hv_cover_start (&cover, db, &(HvTrack){location, HV_TRACK_CHANGES}, HV_TRACK_TOTALS, range.from,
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
  if (!hv_cover_start (&cover, db, &(HvTrack){sender, HV_TRACK_MESSAGES}, HV_TRACK_TRAFFIC, range.from,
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

  if (!hv_cover_start (&cover, db, track, HV_TRACK_EXTREMES, range.from, range.to, error))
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
