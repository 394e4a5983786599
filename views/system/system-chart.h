/* The pictures of one row's value over the system. Each item of one stands for some locations. */
#pragma once

#include "db/charts/spread-bins.h"
#include "db/outline/outline.h"
#include "views/chart/chart.h"

typedef enum {
  HV_SYSTEM_TREE,
  HV_SYSTEM_PLOT,
  HV_SYSTEM_SORTED_PLOT,
  HV_SYSTEM_HISTOGRAM,
  HV_SYSTEM_BOX_PLOT,
  HV_SYSTEM_TOPOLOGY,
  HV_N_SYSTEM_DISPLAYS,
} HvSystemDisplay;

typedef struct {
  HvSystemDisplay display;
  const HvTarget *target;      /* the row, for its name; NULL is the whole run */
  const HvLocationSet *chosen; /* the others are grey, and left out of the statistics; NULL is all */
  HvFolding folding;           /* `max_rows` 0 is as many as the viewport shows */
  guint32 topology;            /* as for hv_grid_new() */
} HvSystemOptions;

/* hv_spread_read() for a row; `target` NULL is the whole run, whose values are always inclusive. */
HvSpread *hv_system_read_spread (HvProfile *profile, HvMeasure measure, const HvTarget *target,
                                 HvValueMode mode, GCancellable *cancellable, GError **error);
/* The topology to start with: the first of the run's, or else HV_NONE. */
guint32 hv_system_get_default_topology (HvDb *db);

HvChart *hv_system_chart_new (HvSpread *spread, const HvSystemOptions *options, HvViewport viewport,
                              GError **error);

HvSpread *hv_system_chart_get_spread (const HvChart *chart);
/* Those of all items in the span of two. It may be empty. */
HvLocationSet *hv_system_chart_dup_locations (const HvChart *chart, guint from, guint to);
/* NULL unless the chart is the tree. */
const HvSystemRow *hv_system_chart_get_row (const HvChart *chart, guint item);
/* Whether `x` is on the arrow that folds a row of the tree. */
gboolean hv_system_chart_is_on_expander (const HvChart *chart, guint item, double x);
