/* The source of the selected row, with costs in the gutter. A click on a line selects its row. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_SOURCE_PANE (hv_source_pane_get_type ())
G_DECLARE_FINAL_TYPE (HvSourcePane, hv_source_pane, HV, SOURCE_PANE, AdwBin)

GtkWidget *hv_source_pane_new (HvRun *run);
gboolean hv_source_pane_has_data (HvRun *run);
