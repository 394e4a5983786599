/* A call graph around one function: callers to its left, callees to its right, and bands as thick as the cost
 * that flows between them. The viewport decides how many columns and rows there are. */
#pragma once

#include "db/charts/butterfly.h"
#include "views/chart/chart.h"

/* With `function` HV_NONE it starts on the hot path. */
HvChart *hv_call_graph_chart_new (HvProfile *profile, HvMeasure measure, HvFunctionId function,
                                  HvViewport viewport, GCancellable *cancellable, GError **error);

/* The chart's items are the graph's nodes. */
const HvButterfly *hv_call_graph_chart_get_graph (const HvChart *chart);
