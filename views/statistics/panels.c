#include "views/statistics/panels.h"

#include "views/common/listing/panel.h"
#include "views/statistics/listings.h"

GtkWidget *
hv_function_panel_new (HvRun *run)
{
  return hv_listing_panel_new_with_toolbar (run, &hv_function_listing);
}

GtkWidget *
hv_process_panel_new (HvRun *run)
{
  return hv_listing_panel_new_with_toolbar (run, &hv_process_listing);
}

GtkWidget *
hv_stack_panel_new (HvRun *run)
{
  return hv_listing_panel_new_with_toolbar (run, &hv_stack_listing);
}
