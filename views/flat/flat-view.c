#include "views/flat/flat-view.h"

#include "views/common/tree/pane.h"

static gboolean
is_flattened (const HvTreeSight *sight)
{
  return sight->flattening > 0;
}

static const HvTreeAction actions[] = {
    {"flatten", "_Flatten", "hv-flatten-symbolic", "f", HV_VERB_FLATTEN, 1},
    {"unflatten", "_Unflatten", "hv-unflatten-symbolic", "<Shift>f", HV_VERB_FLATTEN, -1,
     .applies = is_flattened},
};

GtkWidget *
hv_flat_view_new (HvRun *run)
{
  static const HvTreeSpec spec = {
      .view = HV_VIEW_FLAT,
      .name = "flat",
      .title = "Flat",
      .call_site = "Called at",
      .actions = actions,
      .n_actions = G_N_ELEMENTS (actions),
  };

  return hv_tree_pane_new (run, &spec);
}
