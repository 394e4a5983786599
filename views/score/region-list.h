/* A score's regions, each with a box to tick it for the filter. Signals:
 *
 *   "ticked"                     the user changed a tick
 *   "chosen" (guint function)    the user selected a row
 */
#pragma once

#include "analysis/score/score.h"

#include <adwaita.h>

#define HV_TYPE_REGION_LIST (hv_region_list_get_type ())
G_DECLARE_FINAL_TYPE (HvRegionList, hv_region_list, HV, REGION_LIST, AdwBin)

/* Ticks what the score's filter excludes. All scores are of one run, whose database outlives the list. */
void hv_region_list_show (HvRegionList *self, const HvScore *score);
/* Adds the rules that turn that filter into the ticks of now. */
void hv_region_list_append_rules (HvRegionList *self, GString *filter);
