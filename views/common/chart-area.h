/* The widget that shows any HvChart. It asks for a new chart when it is resized, scrolled or told to, has it
 * made and painted on a worker thread, and adds tooltips, choosing by pointer and keys, and export. Put it in
 * a GtkScrolledWindow if its charts scroll. */
#pragma once

#include "views/chart/chart.h"

#include <gtk/gtk.h>

typedef struct {
  guint from, to; /* items; the same unless the user dragged */
  double x;       /* of a click; NaN for a key */
  gboolean adds;  /* Ctrl was held */
} HvChartChoice;

/* What a view does for its chart area. All but `answer` run on the main thread. */
typedef struct {
  /* The view's state, as a question that holds its own references. NULL when the run has no metric. */
  gpointer (*ask) (gpointer view);
  /* On a worker thread. An error's message is shown in place of the chart. */
  HvChart *(*answer) (gpointer question, HvViewport viewport, GCancellable *cancellable, GError **error);
  GDestroyNotify free_question;

  /* May be NULL. The chart for the latest question is on the screen. */
  void (*shown) (gpointer view, HvChart *chart);
  /* A click, Enter or Space; with `takes_ranges` also a drag, or one of those with Shift. */
  void (*choose) (gpointer view, HvChart *chart, HvChartChoice choice);
  gboolean takes_ranges;
  /* May be NULL. Backspace, Escape or a right click. Returns whether there was something to undo. */
  gboolean (*go_back) (gpointer view);
  /* May be NULL. Left (-1) or Right (1) on an item; returns FALSE to have the cursor move as usual. */
  gboolean (*go_sideways) (gpointer view, HvChart *chart, guint item, int direction);
} HvChartSource;

#define HV_TYPE_CHART_AREA (hv_chart_area_get_type ())
G_DECLARE_FINAL_TYPE (HvChartArea, hv_chart_area, HV, CHART_AREA, GtkWidget)

/* `source` is static. `view` is not referenced. */
HvChartArea *hv_chart_area_new (const HvChartSource *source, GtkWidget *view);
/* Both are static: `name` is for an exported file, and `title` for the export menu and screen readers. */
void hv_chart_area_set_name (HvChartArea *self, const char *name, const char *title);
/* The question has changed. It is asked when the area is next in sight. */
void hv_chart_area_reload (HvChartArea *self);
void hv_chart_area_scroll_to_top (HvChartArea *self);
/* The area in a scrolled window that takes all room it can get. */
GtkWidget *hv_chart_area_wrap (HvChartArea *self);
