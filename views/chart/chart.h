/* A chart that is laid out and ready to draw. A worker thread makes one from a question; the window and the
 * command line then draw it and ask what lies where, which never reads the database's file. It does not
 * change, and any thread may use it.
 *
 * Each kind of chart is a struct that starts with an HvChart. */
#pragma once

#include "db/db.h"
#include "views/chart/canvas.h"

#define HV_CHART_MARGIN 10

typedef struct {
  double width, height;
  double top; /* how far the body is scrolled */
} HvViewport;

/* Something to point at. */
typedef struct {
  HvRect rect;
  guint64 key; /* the same thing has the same key in the next chart */
} HvChartItem;

typedef struct _HvChart HvChart;

typedef struct {
  gsize size;
  void (*draw) (const HvChart *self, HvCanvas *canvas);
  /* Plain text for a tooltip: a name, and then lines of facts. */
  void (*describe) (const HvChart *self, guint item, GString *text);
  void (*clear) (HvChart *self);
} HvChartKind;

struct _HvChart {
  const HvChartKind *kind;
  HvViewport viewport;
  HvRect body;      /* where items show; a few may lie beyond it, for the keyboard to move to */
  double extent;    /* the height of all that can be scrolled through the body; 0 when nothing scrolls */
  GArray *items;    /* HvChartItem */
  GString *summary; /* the chart in words, for those who cannot see it */
};

HvChart *hv_chart_new (const HvChartKind *kind, HvViewport viewport);
HvChart *hv_chart_ref (HvChart *self);
void hv_chart_unref (HvChart *self);
void hv_chart_add_item (HvChart *self, HvRect rect, guint64 key);

/* An HvDrawFunc. */
void hv_chart_draw (HvCanvas *canvas, gconstpointer chart);
char *hv_chart_describe (const HvChart *self, guint item);

HvRect hv_chart_get_rect (const HvChart *self, guint item);
/* These return an item, or HV_NONE. */
guint hv_chart_pick (const HvChart *self, double x, double y);
guint hv_chart_pick_nearest (const HvChart *self, double x, double y);
guint hv_chart_find (const HvChart *self, guint64 key);
/* The neighbour in a direction: one of `dx` and `dy` is 1 or -1, and the other 0. */
guint hv_chart_step (const HvChart *self, guint item, int dx, int dy);
/* The least rectangle around two items: a drag from one to the other takes all whose middles lie in it. */
HvRect hv_chart_get_span (const HvChart *self, guint from, guint to);

/* For drawing: clips to the body until cairo_restore(). */
void hv_chart_clip_body (const HvChart *self, HvCanvas *canvas);
/* For describing: a name from a file, on one line and of a length that a tooltip can show. */
void hv_chart_append_name (GString *text, const char *name);
/* Like "1.20 s (12.0%)"; without the share when `total` is 0. */
void hv_chart_append_cost (GString *text, double value, double total, const char *unit);
/* The metric's title, and whether it is less its children. */
char *hv_chart_dup_measure_title (HvDb *db, HvMeasure measure);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvChart, hv_chart_unref)
