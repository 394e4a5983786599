/* The table of scaling loss: the whole run, and under it the functions that are in sight. */
#pragma once

#include "db/comparison/scaling.h"
#include "views/chart/chart.h"

/* The question's `first` and `limit` follow from the viewport. `selected` may be HV_NONE. */
HvChart *hv_scaling_chart_new (HvProfile *profile, HvScalingQuestion question, HvFunctionId selected,
                               HvViewport viewport, GCancellable *cancellable, GError **error);
HvFunctionId hv_scaling_chart_get_function (const HvChart *chart, guint item);
