/* Takes values in any order and parks them in the spill, metric by metric. */
#include "db/write/writer-private.h"

#include <math.h>

#define MAX_HELD ((gsize) 1 << 18)

typedef struct {
  HvCell *cells;
  gsize n;
  gsize capacity;
} Held;

struct _HvValueSink {
  HvWriter *writer;
  GArray *metrics; /* Held */
  gsize n_held;
  guint64 n_dropped;
};

HvValueSink *
hv_value_sink_new (HvWriter *writer)
{
  HvValueSink *self = g_new0 (HvValueSink, 1);

  self->writer = writer;
  self->metrics = g_array_new (FALSE, TRUE, sizeof (Held));
  return self;
}

static void
hand_over (HvValueSink *self)
{
  HvWriter *writer = self->writer;

  for (HvMetricId m = 0; m < self->metrics->len; m++) {
    Held *held = &g_array_index (self->metrics, Held, m);

    if (held->n == 0)
      continue;

    HvCellRun run = {hv_spill_append (writer->spill, held->cells, held->n * sizeof (HvCell)), held->n};
    g_free (held->cells);
    *held = (Held){NULL, 0, 0};

    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&writer->lock);
    g_assert (m < writer->metric_data->len);
    g_array_append_val (g_array_index (writer->metric_data, HvMetricData, m).runs, run);
  }
  self->n_held = 0;
}

void
hv_value_sink_add (HvValueSink *self, HvMetricId metric, HvContextId context, HvLocationId location,
                   double value)
{
  if (value == 0)
    return;
  if (!isfinite (value)) {
    self->n_dropped++;
    return;
  }
  if (metric >= self->metrics->len)
    g_array_set_size (self->metrics, metric + 1);

  Held *held = &g_array_index (self->metrics, Held, metric);
  if (held->n == held->capacity) {
    held->capacity = MAX (64, 2 * held->capacity);
    held->cells = g_renew (HvCell, held->cells, held->capacity);
  }
  held->cells[held->n++] = (HvCell){context, location, value};
  if (++self->n_held == MAX_HELD)
    hand_over (self);
}

void
hv_value_sink_close (HvValueSink *self)
{
  hand_over (self);
  hv_writer_note_dropped_values (self->writer, self->n_dropped);
  g_array_unref (self->metrics);
  g_free (self);
}
