#include "views/calling-context/top-down-view.h"

#include "views/common/tree/pane.h"

GtkWidget *
hv_top_down_view_new (HvRun *run)
{
  static const HvTreeSpec spec = {
      .view = HV_VIEW_TOP_DOWN,
      .name = "top-down",
      .title = "Top-down",
      .call_site = "Called at",
      .start_on_hot_path = TRUE,
  };

  return hv_tree_pane_new (run, &spec);
}
