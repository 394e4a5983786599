#include "views/timeline/master-private.h"

#include <math.h>

#define MAX_FITTED_HEIGHT 64
#define MIN_CHOSEN_HEIGHT 12
#define PINNED_HEIGHT 26
#define PINNED_GAP 6
/* How far a line goes whose other end has no row. */
#define STUB_LENGTH 9
#define OVERHANG 20

HvMasterLayout
hv_master_lay_out (const HvStripQuestion *question)
{
  const HvLanes *lanes = question->master.lanes;
  guint32 n = lanes->n - lanes->n_pinned;
  HvMasterLayout self = {lanes};

  if (lanes->n_pinned > 0) {
    self.pinned_height = fmin (PINNED_HEIGHT, question->height / 2.0 / lanes->n_pinned);
    self.body_top = floor (self.pinned_height * lanes->n_pinned) + PINNED_GAP;
  }

  double room = fmax (question->height - self.body_top, 1);
  double fitted = fmin (room / MAX (n, 1), MAX_FITTED_HEIGHT);
  self.row_height = question->master.row_height > 0
                        ? fmax (question->master.row_height, fmin (fitted, MIN_CHOSEN_HEIGHT))
                        : fitted;
  if (self.row_height * n > room + 0.5) {
    self.extent = self.body_top + ceil (self.row_height * n);
    self.top = CLAMP (round (question->top), 0, self.extent - question->height);
  }
  return self;
}

double
hv_master_layout_get_y (const HvMasterLayout *self, guint32 lane)
{
  if (lane < self->lanes->n_pinned)
    return lane * self->pinned_height;
  /* The crumb keeps an edge that should be whole from being rounded down. */
  return self->body_top + (lane - self->lanes->n_pinned) * self->row_height - self->top + 1e-7;
}

guint32
hv_master_layout_find_lane (const HvMasterLayout *self, double y)
{
  guint32 n_pinned = self->lanes->n_pinned;

  if (y < 0)
    return HV_NONE;
  if (y < self->body_top)
    return y < self->pinned_height * n_pinned ? MIN ((guint32) (y / self->pinned_height), n_pinned - 1)
                                              : HV_NONE;

  double lane = n_pinned + floor ((y - self->body_top + self->top) / self->row_height);
  return lane < self->lanes->n ? (guint32) lane : HV_NONE;
}

HvLaneLevel
hv_master_layout_find_level (const HvMasterLayout *self, guint32 lane, double x)
{
  const int *widths = self->lanes->widths;
  HvLaneLevel level = HV_LEVEL_LOCATION;

  if (lane < self->lanes->n_pinned)
    return level;
  if (x < widths[HV_LEVEL_HOST])
    level = HV_LEVEL_HOST;
  else if (x < widths[HV_LEVEL_HOST] + widths[HV_LEVEL_PROCESS] && widths[HV_LEVEL_LOCATION] > 0)
    level = HV_LEVEL_PROCESS;
  return MIN (level, self->lanes->lanes[lane].level);
}

HvRect
hv_master_get_band_rect (const HvMaster *self, const HvBand *band)
{
  double height =
      band->first_lane < self->layout.lanes->n_pinned ? self->layout.pinned_height : self->layout.row_height;
  int gap = height >= 40 ? 4 : height >= 20 ? 2 : height >= 5 ? 1 : 0;

  return (HvRect){self->strip.question.label_width, band->y, self->pixels.n, MAX (band->height - gap, 1)};
}

HvRect
hv_master_get_burst_rect (const HvMaster *self, const HvBandBurst *burst)
{
  const HvStripQuestion *question = &self->strip.question;
  HvRect band = hv_master_get_band_rect (self, hv_master_get_band (self, burst->band));
  double thickness = band.height >= 24 ? 3 : band.height >= 9 ? 2 : 1;
  double left = floor (hv_strip_question_time_to_x (question, burst->burst.first));
  double right = floor (hv_strip_question_time_to_x (question, burst->burst.last)) + 1;
  gboolean is_above = burst->kind == HV_EVENT_MESSAGE || burst->kind == HV_EVENT_MARKER;

  left = CLAMP (left, band.x, fmax (band.x, band.x + band.width - 2));
  right = fmin (fmax (right, left + 2), band.x + band.width);
  return (HvRect){left, is_above ? band.y : band.y + band.height - thickness, right - left, thickness};
}

/* `share` goes from the top of the location's row, at 0, to its bottom. NaN when it has no row. */
static double
get_location_y (const HvMaster *self, HvLocationId location, double share)
{
  const HvMasterLayout *layout = &self->layout;
  guint32 lane = location != HV_NONE ? layout->lanes->lane_of[location] : HV_NONE;

  if (lane == HV_NONE)
    return NAN;
  if (lane < layout->lanes->n_pinned)
    return (lane + share * 0.95) * layout->pinned_height;

  double y = hv_master_layout_get_y (layout, lane) + share * 0.94 * layout->row_height;
  return layout->body_top > 0 ? fmax (y, layout->body_top - PINNED_GAP / 2.0) : y;
}

/* Narrows `low` to `high`, shares of the way from `from` to `to`, to where that is between `min` and `max`.
 */
static void
cut (double from, double to, double min, double max, double *low, double *high)
{
  if (from == to) {
    *high = from < min || from > max ? -1 : *high;
    return;
  }

  double a = (min - from) / (to - from), b = (max - from) / (to - from);
  *low = fmax (*low, fmin (a, b));
  *high = fmin (*high, fmax (a, b));
}

static HvSegment
place_event (const HvMaster *self, const HvEvent *event)
{
  static const double shares[HV_N_EVENT_KINDS] = {
      [HV_EVENT_MESSAGE] = 0.5,  [HV_EVENT_COLLECTIVE] = 0.84, [HV_EVENT_IO] = 0.84,
      [HV_EVENT_TRANSFER] = 0.5, [HV_EVENT_MARKER] = 0.16,
  };
  gboolean travels = event->kind == HV_EVENT_MESSAGE || event->kind == HV_EVENT_TRANSFER;
  HvSegment line = {hv_strip_question_time_to_x (&self->strip.question, event->begin),
                    get_location_y (self, event->location, shares[event->kind]),
                    hv_strip_question_time_to_x (&self->strip.question, event->end)};

  line.y1 = travels ? get_location_y (self, event->peer, 0.5) : line.y0;
  if (isnan (line.y0))
    return (HvSegment){line.x1 - STUB_LENGTH, line.y1 - STUB_LENGTH, line.x1, line.y1};
  if (event->kind == HV_EVENT_MESSAGE && (event->unmatched || isnan (line.y1)))
    return (HvSegment){line.x0, line.y0, line.x0 + STUB_LENGTH, line.y0 - STUB_LENGTH};
  line.y1 = isnan (line.y1) ? line.y0 : line.y1;
  return line;
}

gboolean
hv_master_get_segment (const HvMaster *self, const HvEvent *event, HvSegment *segment)
{
  HvRect bounds = hv_rect_inset (hv_strip_question_get_plot (&self->strip.question), -OVERHANG, -OVERHANG);
  HvSegment line = place_event (self, event);
  double dx = line.x1 - line.x0, dy = line.y1 - line.y0;
  double low = 0, high = 1;

  if (isnan (dy))
    return FALSE;
  cut (line.x0, line.x1, bounds.x, bounds.x + bounds.width, &low, &high);
  cut (line.y0, line.y1, bounds.y, bounds.y + bounds.height, &low, &high);
  *segment = (HvSegment){line.x0 + low * dx, line.y0 + low * dy, line.x0 + high * dx, line.y0 + high * dy};
  return low <= high;
}
