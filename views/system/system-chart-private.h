/* What the displays of the system share. Each lays out its items within the body, between a heading and the
 * statistics, and draws only there. */
#pragma once

#include "views/chart/axis.h"
#include "views/system/system-chart.h"

typedef struct {
  HvChart chart;
  HvSpread *spread;
  guint8 *chosen;
  HvSpreadSummary summary; /* of the chosen */
  char *title;
  char *subtitle;
  HvOrder order;
  GArray *bins; /* HvBin of `order`, one for each item */
  GArray *rows; /* HvSystemRow, in the tree only */
} HvSystemChart;

HvSystemChart *hv_system_chart_begin (const HvChartKind *kind, HvSpread *spread,
                                      const HvSystemOptions *options, HvViewport viewport);
void hv_system_chart_clear (HvChart *chart);
void hv_system_chart_draw_frame (const HvSystemChart *self, HvCanvas *canvas);

const HvBin *hv_system_chart_get_bin (const HvSystemChart *self, guint item);
const HvLocation *hv_system_chart_get_location (const HvSystemChart *self, guint32 position);
/* The least and the greatest value of all locations, chosen or not. */
double hv_system_chart_get_min (const HvSystemChart *self);
double hv_system_chart_get_max (const HvSystemChart *self);
/* A value in the spread's mode; a dash for NaN. */
HvNumberText hv_system_chart_format (const HvSystemChart *self, double value);
/* Where a value lies in a plot that has `axis` at its left. */
double hv_system_chart_get_y (HvRect plot, const HvAxis *axis, double value);
/* An item for each bin, side by side. */
void hv_system_chart_add_columns (HvSystemChart *self, HvRect plot);
/* The accent for a bin with a chosen location, and otherwise grey. */
HvColor hv_system_chart_get_color (const HvBin *bin, const HvTheme *theme);
/* A dashed line in the colour that the statistics give the mean. */
void hv_system_chart_draw_mean (HvCanvas *canvas, double x0, double y0, double x1, double y1);

/* An HvChartKind's `describe` that tells of the item's locations and their values. */
void hv_system_chart_describe_bin (const HvChart *chart, guint item, GString *text);
/* A line with a value, and with its absolute value too in the other modes. */
void hv_system_chart_append_value (const HvSystemChart *self, GString *text, double value, double absolute);

HvChart *hv_system_tree_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport);
HvChart *hv_system_plot_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport);
HvChart *hv_system_histogram_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport);
HvChart *hv_system_box_plot_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport);
HvChart *hv_system_topology_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport,
                                 GError **error);
