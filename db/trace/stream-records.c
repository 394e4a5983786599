/* The records that lie beside a timeline and need no matching. */
#include "db/trace/stream-private.h"

#include <math.h>

static gpointer
add_row (HvStream *self, HvTrackKind kind)
{
  if (self->tracks[kind] == NULL)
    self->tracks[kind] = hv_track_writer_new (self->bench, self->location, kind, 0);
  return hv_track_writer_add (self->tracks[kind]);
}

static gint64
get_begin (HvStream *self, guint64 ticks, gint64 end)
{
  return MIN (hv_clock_to_ns (&self->clock, ticks), end);
}

static HvPath
get_path (HvStream *self)
{
  return self->path[self->n];
}

static inline gpointer
add_keyed_row (HvStream *self, GPtrArray *tracks, HvTrackKind kind, guint32 key)
{
  if (G_UNLIKELY (key >= tracks->len))
    g_ptr_array_set_size (tracks, (gint) key + 1);
  if (G_UNLIKELY (tracks->pdata[key] == NULL))
    tracks->pdata[key] = hv_track_writer_new (self->bench, self->location, kind, key);
  return hv_track_writer_add (tracks->pdata[key]);
}

void
hv_stream_counter (HvStream *self, guint64 time, HvCounterId counter, double value)
{
  *(HvCounterRow *) add_keyed_row (self, self->counters, HV_TRACK_COUNTER, counter) =
      (HvCounterRow){hv_stream_stamp (self, time), hv_real_to_bits (value)};
}

void
hv_stream_book_cost (HvStream *self, guint64 time, HvPath path, HvMetricId metric, double value)
{
  hv_stream_add_cost (self, path, metric, value);
  if (value != 0 && isfinite (value))
    *(HvCostRow *) add_keyed_row (self, self->booked, HV_TRACK_COSTS, metric) =
        (HvCostRow){hv_stream_stamp (self, time), {path, hv_real_to_bits (value)}};
}

void
hv_stream_collective (HvStream *self, guint64 time, const HvCollectiveRecord *record)
{
  gint64 end = hv_stream_stamp (self, time);

  *(HvCollectiveRow *) add_row (self, HV_TRACK_COLLECTIVES) = (HvCollectiveRow){
      .end = end,
      .begin = get_begin (self, record->begin, end),
      .path = get_path (self),
      .operation = record->operation,
      .communicator = record->communicator,
      .root = (gint64) MAX (record->root, -1) + 1,
      .bytes_sent = (gint64) record->bytes_sent,
      .bytes_received = (gint64) record->bytes_received,
      .tie = hv_stream_count_latest_ties (self, end),
  };
}

void
hv_stream_io (HvStream *self, guint64 time, const HvIoRecord *record)
{
  gint64 end = hv_stream_stamp (self, time);

  *(HvIoRow *) add_row (self, HV_TRACK_IO) = (HvIoRow){
      .end = end,
      .begin = get_begin (self, record->begin, end),
      .path = get_path (self),
      .operation = record->operation,
      .file = record->file,
      .bytes = (gint64) record->bytes,
  };
}

void
hv_stream_transfer (HvStream *self, guint64 time, const HvTransferRecord *record)
{
  gint64 end = hv_stream_stamp (self, time);

  *(HvTransferRow *) add_row (self, HV_TRACK_TRANSFERS) = (HvTransferRow){
      .end = end,
      .begin = get_begin (self, record->begin, end),
      .path = get_path (self),
      .operation = record->operation,
      .window = record->window,
      .target = record->target,
      .bytes = (gint64) record->bytes,
  };
}

void
hv_stream_marker (HvStream *self, guint64 time, HvStringId name, HvStringId text, gint64 value)
{
  *(HvMarkerRow *) add_row (self, HV_TRACK_MARKERS) =
      (HvMarkerRow){hv_stream_stamp (self, time), get_path (self), name, text, value};
}

void
hv_stream_attribute (HvStream *self, guint64 time, HvStringId name, HvAttributeType type, guint64 value)
{
  gint64 now = hv_stream_stamp (self, time);
  const HvEnteredCall *call = self->depth > 0 ? &self->calls[self->depth - 1] : NULL;

  *(HvAttributeRow *) add_row (self, HV_TRACK_ATTRIBUTES) = (HvAttributeRow){
      .time = now,
      .call_start = call != NULL ? get_begin (self, call->start, now) : now,
      .path = call != NULL ? call->path : get_path (self),
      .n_open = (gint64) self->depth,
      .name = name,
      .type = type,
      .value = (gint64) value,
  };
}

void
hv_stream_finish_records (HvStream *self)
{
  for (guint kind = 0; kind < HV_N_TRACK_KINDS; kind++)
    if (self->tracks[kind] != NULL)
      hv_track_writer_finish (self->tracks[kind]);
  for (guint counter = 0; counter < self->counters->len; counter++)
    if (self->counters->pdata[counter] != NULL)
      hv_track_writer_finish (self->counters->pdata[counter]);
  for (guint metric = 0; metric < self->booked->len; metric++)
    if (self->booked->pdata[metric] != NULL)
      hv_track_writer_finish (self->booked->pdata[metric]);
}

void
hv_stream_free_records (HvStream *self)
{
  for (guint kind = 0; kind < HV_N_TRACK_KINDS; kind++)
    hv_track_writer_free (self->tracks[kind]);
  for (guint counter = 0; counter < self->counters->len; counter++)
    hv_track_writer_free (self->counters->pdata[counter]);
  g_ptr_array_unref (self->counters);
  for (guint metric = 0; metric < self->booked->len; metric++)
    hv_track_writer_free (self->booked->pdata[metric]);
  g_ptr_array_unref (self->booked);
}
