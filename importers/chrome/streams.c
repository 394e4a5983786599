/* Writes each row's slices, and the points of a lane to its first row. */
#include "db/scratch.h"
#include "importers/chrome/trace.h"

typedef struct {
  gint64 end;
  HvPath path;
} Call;

typedef struct {
  HvChromeTrace *trace;
  const HvChromeLane *lane;
  guint32 number;
  HvStream *stream;
  GArray *calls;
  gboolean is_shown;
} Row;

static guint64
get_ticks (const Row *self, gint64 time)
{
  return (guint64) (time - self->trace->start);
}

static Call
get_top (const Row *self)
{
  return self->calls->len > 0 ? g_array_index (self->calls, Call, self->calls->len - 1)
                              : (Call){G_MAXINT64, HV_PATH_IDLE};
}

static void
leave (Row *self, gint64 latest)
{
  gint64 end = MIN (get_top (self).end, latest);

  g_array_set_size (self->calls, self->calls->len - 1);
  hv_stream_leave (self->stream, get_ticks (self, end), get_top (self).path);
}

static gboolean
write_attributes (Row *self, guint64 ticks, HvParkedAttributes parked, GError **error)
{
  HvChromeAttribute attributes[G_MAXUINT8];

  if (parked.n > 0 && !hv_writer_read_parked (self->trace->writer, parked.offset, attributes,
                                              parked.n * sizeof *attributes, error))
    return FALSE;
  for (guint i = 0; i < parked.n; i++)
    hv_stream_attribute (self->stream, ticks, attributes[i].name, attributes[i].type, attributes[i].value);
  return TRUE;
}

static gboolean
write_slice (Row *self, const HvChromeSlice *slice, GError **error)
{
  guint64 ticks = get_ticks (self, slice->start);

  while (self->calls->len > slice->depth)
    leave (self, slice->start);

  Call call = {slice->end, hv_stream_call (self->stream, get_top (self).path, slice->function)};
  g_array_append_val (self->calls, call);
  hv_stream_enter (self->stream, ticks, call.path);
  self->is_shown = TRUE;
  return write_attributes (self, ticks, slice->attributes[0], error) &&
         write_attributes (self, ticks, slice->attributes[1], error);
}

static void
write_point (Row *self, const HvChromePoint *point)
{
  guint64 ticks = get_ticks (self, point->time);

  while (get_top (self).end < point->time)
    leave (self, point->time);
  /* A location counts only once it has a timeline, if an idle one. */
  if (!self->is_shown && point->kind != HV_POINT_READING) {
    hv_stream_move (self->stream, ticks, HV_PATH_IDLE);
    self->is_shown = TRUE;
  }
  if (point->kind == HV_POINT_MARKER)
    hv_stream_marker (self->stream, ticks, point->marker.name, point->marker.text, 0);
  else if (point->kind == HV_POINT_READING)
    hv_stream_counter (self->stream, ticks, point->reading.counter, point->reading.value);
  else if (point->kind == HV_POINT_SEND)
    hv_stream_send (self->stream, ticks, &point->envelope);
  else
    hv_stream_receive (self->stream, ticks, &point->envelope);
}

static gboolean
write_row (Row *self, GError **error)
{
  HvSorter *slices = self->trace->placed_slices;
  HvSorter *points = self->trace->points;

  for (;;) {
    const HvChromeSlice *slice = hv_sorter_peek (slices);
    const HvChromePoint *point = hv_sorter_peek (points);
    gboolean has_slice = slice != NULL && slice->lane == self->lane->number && slice->row == self->number;

    if (point != NULL && point->lane == self->lane->number && (!has_slice || point->time < slice->start)) {
      write_point (self, point);
      hv_sorter_drop (points);
    } else if (!has_slice) {
      break;
    } else if (write_slice (self, slice, error)) {
      hv_sorter_drop (slices);
    } else {
      return FALSE;
    }
  }
  while (self->calls->len > 0)
    leave (self, G_MAXINT64);
  return hv_sorter_check (slices, error) && hv_sorter_check (points, error) &&
         hv_stream_finish (self->stream, get_ticks (self, self->trace->end), error);
}

gboolean
hv_chrome_trace_write_streams (HvChromeTrace *self, GError **error)
{
  g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (Call));

  hv_job_begin (hv_writer_get_job (self->writer), "Writing the trace",
                hv_sorter_count (self->placed_slices) + hv_sorter_count (self->points));
  for (guint i = 0; i < self->lanes->len; i++) {
    const HvChromeLane *lane = self->lanes->pdata[i];

    for (guint32 row = 0; row < lane->n_rows; row++) {
      g_autoptr (HvStream) stream = hv_stream_new (self->writer, lane->first_location + row);

      if (!write_row (&(Row){self, lane, row, stream, calls}, error))
        return FALSE;
    }
  }
  return TRUE;
}
