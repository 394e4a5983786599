/* The master timeline: a row for each lane, with the events between them. */
#pragma once

#include "views/timeline/facts.h"
#include "views/timeline/lanes.h"

/* Its question needs `master.lanes`. */
extern const HvStripKind hv_master_strip;
/* The share of each group in a few of the locations, as a map of the whole run. */
extern const HvStripKind hv_overview_strip;

/* The slice after (1) or before (-1) the one at `time` in the location's row; with a time outside the range,
 * the first or the last. FALSE when there is none. */
gboolean hv_master_pick_next_slice (const HvStrip *strip, HvLocationId location, gint64 time, int direction,
                                    HvPick *pick);
/* The tooltip of a point where a call is picked: its facts, and what is laid over it. */
void hv_master_describe_call (const HvStrip *strip, const HvFacts *facts, double x, double y, GString *text);

/* Where the lanes are. Pinned ones stay above `body_top`, and the others scroll below it. */
typedef struct {
  const HvLanes *lanes;
  double pinned_height, row_height;
  double body_top;
  double top;
  double extent;
} HvMasterLayout;

HvMasterLayout hv_master_lay_out (const HvStripQuestion *question);
/* Of the lane's upper edge; `lanes->n` gives the lower edge of the last. */
double hv_master_layout_get_y (const HvMasterLayout *self, guint32 lane);
/* HV_NONE when there is none at `y`. */
guint32 hv_master_layout_find_lane (const HvMasterLayout *self, double y);
/* What the label at `x` stands for. */
HvLaneLevel hv_master_layout_find_level (const HvMasterLayout *self, guint32 lane, double x);
