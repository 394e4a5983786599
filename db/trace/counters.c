#include "db/trace/counters.h"

#include "db/trace/cover-private.h"
#include "db/trace/digest-private.h"
#include "db/trace/pixels-private.h"

#include <math.h>

static void
counter_info_clear (gpointer data)
{
  HvCounterInfo *self = data;

  g_free (self->name);
  g_free (self->unit);
}

GArray *
hv_trace_list_counters (HvDb *db, GError **error)
{
  const HvTrace *trace = hv_trace_get (db, error);

  if (trace == NULL)
    return NULL;

  g_autofree guint8 *has_readings = g_new0 (guint8, trace->counter_names->len + 1);
  for (guint i = 0; i < trace->tracks->len; i++)
    if (g_array_index (trace->tracks, HvTrack, i).kind == HV_TRACK_COUNTER)
      has_readings[g_array_index (trace->tracks, HvTrack, i).key] = TRUE;

  g_autoptr (HvStatement) select =
      hv_statement_new (trace->store, "SELECT id, unit, accumulates FROM counter_definitions ORDER BY id");
  g_autoptr (GArray) counters = g_array_new (FALSE, FALSE, sizeof (HvCounterInfo));
  const char *unit;
  guint32 id;
  gint64 accumulates;

  g_array_set_clear_func (counters, counter_info_clear);
  while (hv_statement_next (select, "usi", &id, &unit, &accumulates))
    if (id < trace->counter_names->len && has_readings[id]) {
      HvCounterInfo info = {id, g_strdup (trace->counter_names->pdata[id]),
                            g_utf8_make_valid (unit != NULL ? unit : "", -1), accumulates != 0};

      g_array_append_val (counters, info);
    }
  return hv_statement_check (select, error) ? g_steal_pointer (&counters) : NULL;
}

HvLocationSet *
hv_trace_find_counter_locations (HvDb *db, guint32 counter, GError **error)
{
  const HvTrace *trace = hv_trace_get (db, error);
  guint32 n = 0;

  if (trace == NULL)
    return NULL;

  g_autofree HvLocationId *ids = g_new (HvLocationId, (gsize) trace->n_locations + 1);
  for (HvLocationId location = 0; location < trace->n_locations; location++)
    if (hv_trace_find_track (trace, location, HV_TRACK_COUNTER, counter, 0) != NULL)
      ids[n++] = location;
  return hv_location_set_new (ids, n);
}

gboolean
hv_trace_check_counter_grows (HvDb *db, HvLocationId location, guint32 counter, gboolean *grows,
                              GError **error)
{
  g_auto (HvCover) cover = {0};
  double highest = -INFINITY;

  *grows = TRUE;
  if (!hv_cover_start (&cover, db, &(HvTrack){location, HV_TRACK_COUNTER, counter}, HV_TRACK_EXTREMES, 0,
                       G_MAXINT64, error) ||
      (hv_cover_has_more (&cover) && !hv_cover_step_to_chunk (&cover, error)))
    return FALSE;
  for (gsize i = 0; cover.piece != NULL && i < cover.piece->rows.n && *grows; i++) {
    double value = hv_real_from_bits (((const HvCounterRow *) hv_rows_get (&cover.piece->rows, i))->value);

    *grows = !(value < highest);
    highest = fmax (highest, value);
  }
  return TRUE;
}

static HvExtremesRow
get_group (const HvCover *cover, gsize index)
{
  const gint64 *row = hv_rows_get (&cover->piece->rows, index);

  return cover->is_summary ? *(const HvExtremesRow *) row
                           : hv_extremes_of_reading ((const HvCounterRow *) row);
}

/* Goes along a curve from one known point to the next. Until the end, `mean` is a weighted sum. */
typedef struct {
  HvCurveSpec spec;
  const gint64 *edges;
  guint n;
  HvCurvePoint *points;
  double *weights;

  gboolean has_started;
  gint64 time;
  double value;
  guint pixel; /* the first that ends after `time`, or `n` */
} Pen;

static void
add_to_pixel (Pen *self, guint pixel, HvCurvePoint point, double weight)
{
  HvCurvePoint *sum = &self->points[pixel];

  if (self->weights[pixel] == 0)
    *sum = (HvCurvePoint){point.min, 0, point.max};
  *sum =
      (HvCurvePoint){MIN (sum->min, point.min), sum->mean + point.mean * weight, MAX (sum->max, point.max)};
  self->weights[pixel] += weight;
}

static void
draw_in_pixel (Pen *self, guint pixel, gint64 time, double slope)
{
  gint64 start = self->edges[pixel], end = self->edges[pixel + 1];

  if (self->spec.as_rate) {
    double rate = slope * 1e9;

    add_to_pixel (self, pixel, (HvCurvePoint){rate, rate, rate},
                  (double) (MIN (end, time) - MAX (start, self->time)));
  } else if (start > self->time && end <= time) {
    double middle = (double) (start - self->time) + (double) (end - start) / 2;
    double value = self->value + (self->spec.accumulates ? slope * middle : 0);

    add_to_pixel (self, pixel, (HvCurvePoint){value, value, value}, 1);
  }
}

static void
draw_to (Pen *self, gint64 time, double value)
{
  /* What a counter gains in no time goes to the stretch that follows. */
  if (self->has_started && time <= self->time && self->spec.as_rate)
    return;
  if (self->has_started && time > self->time) {
    double slope = (value - self->value) / (double) (time - self->time);

    for (guint pixel = self->pixel; pixel < self->n && self->edges[pixel] < time; pixel++)
      draw_in_pixel (self, pixel, time, slope);
  }
  self->time = self->has_started ? MAX (self->time, time) : time;
  self->has_started = TRUE;
  self->value = value;
  while (self->pixel < self->n && self->edges[self->pixel + 1] <= self->time)
    self->pixel++;
}

static void
draw_group (Pen *self, const HvExtremesRow *group)
{
  if (group->count <= 0)
    return;

  HvCurvePoint point = {hv_real_from_bits (group->min),
                        hv_real_from_bits (group->sum) / (double) group->count,
                        hv_real_from_bits (group->max)};
  draw_to (self, group->first, self->spec.accumulates ? point.min : point.mean);
  if (!self->spec.as_rate && self->pixel < self->n && group->first >= self->edges[0])
    add_to_pixel (self, self->pixel, point, (double) group->count);
  if (group->count > 1)
    draw_to (self, group->last, self->spec.accumulates ? point.max : point.mean);
}

static void
draw_piece (Pen *self, const HvCover *cover)
{
  const HvRows *rows = &cover->piece->rows;
  gsize first, end;

  /* With the readings on either side of the range, which the curve runs to. */
  hv_cover_find_rows (cover, &first, &end);
  for (gsize i = first - (first > 0); i < MIN (end + 1, rows->n); i++) {
    HvExtremesRow group = get_group (cover, i);

    draw_group (self, &group);
  }
}

static gboolean
draw_curve (Pen *self, HvDb *db, HvLocationId location, GError **error)
{
  g_auto (HvCover) cover = {0};

  if (!hv_cover_start (&cover, db, &(HvTrack){location, HV_TRACK_COUNTER, self->spec.counter},
                       HV_TRACK_EXTREMES, self->edges[0], self->edges[self->n], error))
    return FALSE;
  if (cover.levels.n_levels == 0)
    return TRUE;

  const HvDirectory *chunks = cover.levels.levels[0];
  cover.next -= cover.next > 0 && cover.next < chunks->n && chunks->chunks[cover.next].first >= cover.from;
  cover.end += cover.end > 0 && cover.end < chunks->n && chunks->chunks[cover.end - 1].last < cover.to;
  while (hv_cover_has_more (&cover)) {
    if (!hv_cover_step_finely (&cover, self->edges[1] - self->edges[0], FALSE, error))
      return FALSE;
    draw_piece (self, &cover);
  }
  return TRUE;
}

gboolean
hv_trace_sample_curve (HvDb *db, HvLocationId location, HvCurveSpec spec, const HvPixels *pixels,
                       HvCurvePoint *points, GError **error)
{
  if (pixels->n == 0)
    return TRUE;

  g_autofree gint64 *edges = hv_pixels_dup_edges (pixels);
  g_autofree double *weights = g_new0 (double, pixels->n);
  Pen pen = {spec, edges, pixels->n, points, weights};

  if (!draw_curve (&pen, db, location, error))
    return FALSE;
  for (guint i = 0; i < pixels->n; i++)
    if (weights[i] > 0 && isfinite (points[i].min) && isfinite (points[i].max))
      points[i].mean = CLAMP (points[i].mean / weights[i], points[i].min, points[i].max);
    else
      points[i] = (HvCurvePoint){NAN, NAN, NAN};
  return TRUE;
}
