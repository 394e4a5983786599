/* Makes or changes a derived metric, and says what is wrong with its formula while that is typed. */
#pragma once

#include "views/common/run.h"

#include <adwaita.h>

#define HV_TYPE_DERIVE_DIALOG (hv_derive_dialog_get_type ())
G_DECLARE_FINAL_TYPE (HvDeriveDialog, hv_derive_dialog, HV, DERIVE_DIALOG, AdwWindow)

/* `edited` is one of the user's metrics, or HV_NONE for a new one. */
void hv_derive_dialog_present (GtkWidget *parent, HvRun *run, HvMetricId edited);
