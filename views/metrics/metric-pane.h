/* The metric tree with totals. As in Cube, a collapsed metric shows all of itself and an expanded one what
 * its parts leave; selecting it shows the same in every other view. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_METRIC_PANE (hv_metric_pane_get_type ())
G_DECLARE_FINAL_TYPE (HvMetricPane, hv_metric_pane, HV, METRIC_PANE, AdwBin)

GtkWidget *hv_metric_pane_new (HvRun *run);
