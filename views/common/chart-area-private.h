/* chart-area.c gets and shows charts; chart-input.c follows the pointer and the keys. */
#pragma once

#include "views/common/asker.h"
#include "views/common/chart-area.h"

/* An item, remembered from one chart to the next by its key. */
typedef struct {
  guint item; /* HV_NONE when the chart does not have it */
  guint64 key;
  gboolean is_set;
} HvChartMark;

struct _HvChartArea {
  GtkWidget parent;

  const HvChartSource *source;
  GtkWidget *view; /* weak */
  const char *name;
  const char *title;
  GtkAdjustment *adjustment;
  GtkAdjustment *unused_adjustment;

  HvAsker *asker;
  gboolean stale; /* what is shown or being made is not for the present question or viewport */
  guint fading;   /* a source that dims what is shown, when its successor takes long */
  HvChart *chart; /* NULL while there is a message, or nothing yet */
  GskRenderNode *image;
  HvViewport shown;

  HvChartMark cursor;
  HvChartMark anchor; /* where a range starts */
  gboolean extending; /* the range from the anchor to the cursor is being drawn */
  gboolean has_pointer;
  double pointer_x, pointer_y;
  guint hovered;
};

void hv_chart_area_add_input (HvChartArea *self);
/* Finds the marks and what is under the pointer in a new chart. */
void hv_chart_area_update_marks (HvChartArea *self);
void hv_chart_area_snapshot_marks (HvChartArea *self, GtkSnapshot *snapshot);
