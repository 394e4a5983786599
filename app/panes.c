#include "app/panes.h"

#include "app/profile-page.h"

const HvPane hv_panes[] = {
    {"profile", "Profile", "hv-profile-symbolic", HV_PLACE_PAGE, hv_profile_page_new},
    {NULL},
};
