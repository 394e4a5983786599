/* The menu of all that the views on the screen, and the run as a whole, can be exported as. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_EXPORT_BUTTON (hv_export_button_get_type ())
G_DECLARE_FINAL_TYPE (HvExportButton, hv_export_button, HV, EXPORT_BUTTON, AdwBin)

GtkWidget *hv_export_button_new (HvRun *run);
