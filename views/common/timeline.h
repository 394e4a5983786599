/* What the strips and panels of one run's Timeline page share, beyond the run itself. A panel is a line with
 * HV_PLACE_TIMELINE_PANEL in app/panes.c. This belongs to the main thread.
 *
 * Signals, all without arguments:
 *
 *   "coloring-changed"   also with the run's groups and its search text
 *   "location-changed"   the selected location
 *   "picked"             also when the pick is the same again
 *   "reveal"             the selected location is to be brought into sight */
#pragma once

#include "views/chart/coloring.h"
#include "views/chart/pick.h"
#include "views/common/run.h"

#define HV_TIMELINE_STATE "timeline"

#define HV_TYPE_TIMELINE (hv_timeline_get_type ())
G_DECLARE_FINAL_TYPE (HvTimeline, hv_timeline, HV, TIMELINE, GObject)

/* The run owns it. */
HvTimeline *hv_timeline_get (HvRun *run);

/* Borrowed until the next "coloring-changed". */
HvColoring *hv_timeline_get_coloring (HvTimeline *self);
void hv_timeline_set_color_by (HvTimeline *self, HvColorBy by);
guint hv_timeline_get_depth (HvTimeline *self);
void hv_timeline_set_depth (HvTimeline *self, guint depth);
/* With no `group`, all get their own colours back. */
void hv_timeline_set_group_color (HvTimeline *self, const char *group, const HvColor *color);
gboolean hv_timeline_has_group_colors (HvTimeline *self);

/* The run's chosen locations, or all with data; borrowed until the run's next "scope-changed". */
HvLocationSet *hv_timeline_get_locations (HvTimeline *self);
/* One of those; HV_NONE only when there are none. */
HvLocationId hv_timeline_get_location (HvTimeline *self);
void hv_timeline_select_location (HvTimeline *self, HvLocationId location);
/* The same, and the master timeline shows its row. */
void hv_timeline_reveal_location (HvTimeline *self, HvLocationId location);

const HvPick *hv_timeline_get_pick (HvTimeline *self);
/* As a click does: it also selects the location and moves the run's cursor. */
void hv_timeline_set_pick (HvTimeline *self, const HvPick *pick);
