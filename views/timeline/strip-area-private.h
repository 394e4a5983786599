/* strip-area.c gets and shows pictures, strip-stretch.c moves the last while the next is made, strip-marks.c
 * draws over them, and strip-input.c follows the pointer. */
#pragma once

#include "views/common/asker.h"
#include "views/timeline/facts.h"
#include "views/timeline/strip-area.h"

typedef enum {
  HV_DRAG_NONE,
  HV_DRAG_ZOOM,
  HV_DRAG_PAN,
  HV_DRAG_MEASURE,
  HV_DRAG_ROWS,
} HvDragKind;

typedef struct {
  HvDragKind kind;
  gboolean has_moved;
  double x, y;       /* where it began */
  HvTimeRange range; /* as it was then */
  guint32 before;    /* the lane that rows would be dropped before */
} HvDrag;

struct _HvStripArea {
  GtkWidget parent;
  HvBoard *board;
  const HvStripKind *kind;
  guint choices[HV_STRIP_MAX_OPTIONS];
  int wanted_height;
  GtkAdjustment *adjustment;
  GtkWidget *scrollbar;

  HvAsker *asker;
  gboolean stale;       /* what is shown or being made is not for the present question */
  gboolean is_refining; /* the asker is at work on what a draft left out */
  guint pause;          /* a source that starts that */
  guint after_frame;    /* a source that asks */
  int asked_width, asked_height;
  HvStrip *strip; /* NULL while there is a message, or nothing yet */
  cairo_surface_t *surface;
  GskRenderNode *image;

  HvDrag drag;
  double pointer_x, pointer_y;
  HvAsker *hover_asker;
  HvPick hovered;
  HvFacts *hovered_facts; /* NULL while they are being read */
};

static inline gboolean
hv_strip_area_is_master (const HvStripArea *self)
{
  return self->kind == &hv_master_strip;
}

static inline gboolean
hv_strip_area_is_overview (const HvStripArea *self)
{
  return self->kind == &hv_overview_strip;
}

/* The question's range and sizes, its lanes and its scrolling, which are cheap to get. */
HvStripQuestion hv_strip_area_get_axis (HvStripArea *self);
const HvTheme *hv_strip_area_get_theme (HvStripArea *self);
void hv_strip_area_scroll_to (HvStripArea *self, double top, double extent);

void hv_strip_area_add_input (HvStripArea *self);
void hv_strip_area_snapshot_ruler (HvStripArea *self, GtkSnapshot *snapshot);
/* The last picture, where its times lie now. */
void hv_strip_area_snapshot_stretched (HvStripArea *self, GtkSnapshot *snapshot);
void hv_strip_area_snapshot_marks (HvStripArea *self, GtkSnapshot *snapshot);
