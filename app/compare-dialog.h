/* Asks which runs to compare, and opens their comparison by the action "win.open-path". */
#pragma once

#include <adwaita.h>

#define HV_TYPE_COMPARE_DIALOG (hv_compare_dialog_get_type ())
G_DECLARE_FINAL_TYPE (HvCompareDialog, hv_compare_dialog, HV, COMPARE_DIALOG, AdwWindow)

/* `open` has the paths of the tabs, NULL-ended, and `current` is one of them or NULL. */
void hv_compare_dialog_show (GtkWindow *parent, const char *const *open, const char *current);
