/* Two boxes for typing ranks and threads, like "0-3,8". Enter restricts the run to them. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

#define HV_TYPE_LOCATION_ENTRY (hv_location_entry_get_type ())
G_DECLARE_FINAL_TYPE (HvLocationEntry, hv_location_entry, HV, LOCATION_ENTRY, GtkBox)

GtkWidget *hv_location_entry_new (HvRun *run);
