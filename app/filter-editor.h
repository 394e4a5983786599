/* The popover that sets a run's scope: filters by pattern, folding of recursion, and ranks and threads. */
#pragma once

#include "views/common/run.h"

#include <gtk/gtk.h>

/* By HvFilterAction, and NULL-ended. */
extern const char *const hv_filter_action_titles[];

#define HV_TYPE_FILTER_EDITOR (hv_filter_editor_get_type ())
G_DECLARE_FINAL_TYPE (HvFilterEditor, hv_filter_editor, HV, FILTER_EDITOR, GtkPopover)

GtkWidget *hv_filter_editor_new (HvRun *run);
