#include "db/statistics/flow.h"

#include <math.h>

const HvFlowFigureInfo hv_flow_figures[HV_N_FLOW_FIGURES] = {
    [HV_FLOW_COUNT] = {"count", "Messages", ""},
    [HV_FLOW_BYTES] = {"bytes", "Volume", "bytes"},
    [HV_FLOW_MIN_SIZE] = {"min_bytes", "Min size", "bytes"},
    [HV_FLOW_MEAN_SIZE] = {"mean_bytes", "Mean size", "bytes"},
    [HV_FLOW_MAX_SIZE] = {"max_bytes", "Max size", "bytes"},
    [HV_FLOW_TIME] = {"seconds", "Time", "s"},
    [HV_FLOW_MIN_TIME] = {"min_seconds", "Min time", "s"},
    [HV_FLOW_MEAN_TIME] = {"mean_seconds", "Mean time", "s"},
    [HV_FLOW_MAX_TIME] = {"max_seconds", "Max time", "s"},
    [HV_FLOW_BANDWIDTH] = {"bytes_per_second", "Bandwidth", "B/s"},
};

/* Sizes and times come from the input, and may be absurd. */
static void
add_wrapping (gint64 *sum, gint64 value)
{
  *sum = (gint64) ((guint64) *sum + (guint64) value);
}

void
hv_flow_add (HvFlow *self, const HvFlow *other)
{
  if (other->count != 0) {
    self->min_bytes = self->count != 0 ? MIN (self->min_bytes, other->min_bytes) : other->min_bytes;
    self->max_bytes = self->count != 0 ? MAX (self->max_bytes, other->max_bytes) : other->max_bytes;
    add_wrapping (&self->count, other->count);
    add_wrapping (&self->bytes, other->bytes);
  }
  if (other->n_matched != 0) {
    self->min_time = self->n_matched != 0 ? MIN (self->min_time, other->min_time) : other->min_time;
    self->max_time = self->n_matched != 0 ? MAX (self->max_time, other->max_time) : other->max_time;
    add_wrapping (&self->n_matched, other->n_matched);
    add_wrapping (&self->matched_bytes, other->matched_bytes);
    add_wrapping (&self->time, other->time);
  }
}

HvFlow
hv_flow_of_traffic (const HvTraffic *traffic)
{
  return (HvFlow){traffic->count,     traffic->bytes,     traffic->min_bytes,
                  traffic->max_bytes, traffic->n_matched, traffic->matched_bytes,
                  traffic->time,      traffic->min_time,  traffic->max_time};
}

double
hv_flow_get (const HvFlow *self, HvFlowFigure figure)
{
  if (self->count == 0 || (figure >= HV_FLOW_TIME && self->n_matched == 0))
    return NAN;

  double seconds = (double) self->time / 1e9;
  const double figures[HV_N_FLOW_FIGURES] = {
      [HV_FLOW_COUNT] = (double) self->count,
      [HV_FLOW_BYTES] = (double) self->bytes,
      [HV_FLOW_MIN_SIZE] = (double) self->min_bytes,
      [HV_FLOW_MEAN_SIZE] = (double) self->bytes / (double) self->count,
      [HV_FLOW_MAX_SIZE] = (double) self->max_bytes,
      [HV_FLOW_TIME] = seconds,
      [HV_FLOW_MIN_TIME] = (double) self->min_time / 1e9,
      [HV_FLOW_MEAN_TIME] = seconds / (double) MAX (self->n_matched, 1),
      [HV_FLOW_MAX_TIME] = (double) self->max_time / 1e9,
      /* Clocks that disagree can make the time negative. */
      [HV_FLOW_BANDWIDTH] = seconds > 0 ? (double) self->matched_bytes / seconds : NAN,
  };

  return figures[figure];
}
