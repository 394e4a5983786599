#include "app/panes.h"

#include "app/profile-page.h"
#include "views/call-graph/call-graph-view.h"
#include "views/flame/flame-view.h"
#include "views/system/system-view.h"

const HvPane hv_panes[] = {
    {"profile", "Profile", "hv-profile-symbolic", HV_PLACE_PAGE, hv_profile_page_new},
    {"flame", "Flame graph", NULL, HV_PLACE_TAB, hv_flame_view_new},
    {"call-graph", "Call graph", NULL, HV_PLACE_TAB, hv_call_graph_view_new},
    {"system", "System", "hv-pane-right-symbolic", HV_PLACE_RIGHT, hv_system_view_new, hv_system_view_has_data},
    {NULL},
};
