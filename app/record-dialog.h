/* Runs a program under `hpcview record`, shows what it prints, and opens the result. */
#pragma once

#include "views/common/state.h"

#include <adwaita.h>

#define HV_TYPE_RECORD_DIALOG (hv_record_dialog_get_type ())
G_DECLARE_FINAL_TYPE (HvRecordDialog, hv_record_dialog, HV, RECORD_DIALOG, AdwWindow)

/* A window has one, which is only hidden when closed: a recording goes on, and its output stays. `state`
 * remembers what was typed. */
void hv_record_dialog_present (GtkWindow *parent, HvState *state);
