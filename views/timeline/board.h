/* What the widgets of the timeline view share: the zoom and its history, the rows, and what is being dragged.
 * It belongs to the main thread.
 *
 *   "changed"             all pictures are out of date
 *   "rows-changed"        that of the master timeline is
 *   "marks-changed"       only what is drawn over them is
 *   "locations-changed"   others were chosen; after "changed" */
#pragma once

#include "views/timeline/details.h"
#include "views/timeline/lanes.h"

#define HV_TYPE_BOARD (hv_board_get_type ())
G_DECLARE_FINAL_TYPE (HvBoard, hv_board, HV, BOARD, GObject)

struct _HvBoard {
  GObject parent;
  HvRun *run;
  HvTimeline *timeline;
  HvDetails *details;

  HvTimeRange range;
  GArray *undone, *done; /* HvTimeRange */
  gint64 last_glide;     /* the monotonic time of the last small step, or 0 */
  gboolean is_gliding, is_travelling;

  double pointer;      /* over a plot: 0 at its left and 1 at its right; otherwise NaN */
  HvTimeRange dragged; /* to be zoomed to; empty when nothing is */
  HvTimeRange measured;

  HvLanes *lanes;
  HvLocationSet *chosen; /* that the lanes were made of */
  HvLocationId *order;   /* NULL until the user moves a row */
  guint8 *folded;
  GArray *pinned;
  char *filter;
  double row_height;
};

HvBoard *hv_board_new (HvRun *run);
/* All but the sizes and the strip's own choices. Nothing in it is referenced. */
HvStripQuestion hv_board_get_question (HvBoard *self);

/* --- Time. A glide is one of many small steps, which are undone together. --- */

void hv_board_zoom_to (HvBoard *self, HvTimeRange range);
/* `around` is the share of the range that stays where it is. */
void hv_board_zoom_by (HvBoard *self, double factor, double around);
/* Keeps the length. */
void hv_board_glide_to (HvBoard *self, gint64 from);
void hv_board_pan_by (HvBoard *self, double share);
/* With some room on both sides. */
void hv_board_frame (HvBoard *self, HvTimeRange span);
/* Moves only if it is out of sight. */
void hv_board_reveal (HvBoard *self, HvTimeRange span);
/* Undoes a zoom, or does it again. */
void hv_board_travel (HvBoard *self, gboolean forwards);
void hv_board_set_dragged (HvBoard *self, HvTimeRange range);
void hv_board_set_measured (HvBoard *self, HvTimeRange range);

/* --- Rows --- */

void hv_board_init_rows (HvBoard *self);
void hv_board_follow_locations (HvBoard *self);
void hv_board_toggle_fold (HvBoard *self, HvNodeId node);
/* HV_LEVEL_LOCATION unfolds all. */
void hv_board_fold_all (HvBoard *self, HvLaneLevel level);
void hv_board_toggle_pin (HvBoard *self, HvLocationId location);
/* As hv_lanes_move(). */
void hv_board_move_lanes (HvBoard *self, guint32 first, guint32 end, guint32 before);
void hv_board_set_filter (HvBoard *self, const char *filter);
void hv_board_set_row_height (HvBoard *self, double height);
/* Unfolds, unpins and restores their order and height. */
void hv_board_reset_rows (HvBoard *self);
