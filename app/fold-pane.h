/* Puts one pane of the table beside or above other content, with a handle to drag. The pane is made when it
 * is first unfolded; its size and whether it is folded are remembered. */
#pragma once

#include "app/panes.h"

#define HV_TYPE_FOLD_PANE (hv_fold_pane_get_type ())
G_DECLARE_FINAL_TYPE (HvFoldPane, hv_fold_pane, HV, FOLD_PANE, GtkWidget)

/* The button that folds and unfolds it goes into `toolbar`, a GtkBox. `pane` is copied. */
GtkWidget *hv_fold_pane_new (HvRun *run, const HvPane *pane, GtkWidget *content, GtkWidget *toolbar);
