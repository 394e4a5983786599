#include "views/callers/bottom-up-view.h"

#include "views/common/tree/pane.h"

GtkWidget *
hv_bottom_up_view_new (HvRun *run)
{
  static const HvTreeSpec spec = {
      .view = HV_VIEW_BOTTOM_UP,
      .name = "bottom-up",
      .title = "Bottom-up",
      .call_site = "Calls the row above at",
  };

  return hv_tree_pane_new (run, &spec);
}
