/* The runs that were opened last. */
#pragma once

#include <adwaita.h>

/* Blocks; for a worker thread. */
void hv_recent_add (const char *path);

/* Lists those that still exist, each time it comes on the screen. It is empty when there are none. */
#define HV_TYPE_RECENT_LIST (hv_recent_list_get_type ())
G_DECLARE_FINAL_TYPE (HvRecentList, hv_recent_list, HV, RECENT_LIST, AdwBin)
