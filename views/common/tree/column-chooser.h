/* The popover in which the user ticks the trees' columns: a row for each metric that has values. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

#define HV_TYPE_COLUMN_CHOOSER (hv_column_chooser_get_type ())
G_DECLARE_FINAL_TYPE (HvColumnChooser, hv_column_chooser, HV, COLUMN_CHOOSER, GtkPopover)

GtkWidget *hv_column_chooser_new (HvRun *run);
