/* The widget that shows any listing under its drop-down lists, follows the run, and acts on a chosen row. */
#pragma once

#include "views/common/listing/listing.h"
#include "views/common/run.h"

#include <gtk/gtk.h>

#define HV_TYPE_LISTING_PANEL (hv_listing_panel_get_type ())
G_DECLARE_FINAL_TYPE (HvListingPanel, hv_listing_panel, HV, LISTING_PANEL, GtkBox)

GtkWidget *hv_listing_panel_new (HvRun *run, const HvListingKind *kind);
/* The same, with the lists as its toolbar; see hv_view_set_toolbar(). */
GtkWidget *hv_listing_panel_new_with_toolbar (HvRun *run, const HvListingKind *kind);
/* These set those parts of the question; see HvListingQuestion. */
void hv_listing_panel_set_figure (HvListingPanel *self, HvFlowFigure figure);
void hv_listing_panel_set_pair (HvListingPanel *self, HvLocationSet *senders, HvLocationSet *receivers,
                                const char *pair);

/* A drop-down list whose choice is kept in the run's state. `group` and the option's name are static. */
GtkDropDown *hv_option_drop_down_new (HvRun *run, const char *group, const HvListingOption *option);
/* An empty row for such controls. */
GtkBox *hv_option_bar_new (void);
