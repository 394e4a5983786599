/* What the kinds of listing, and the charts that stand beside them, have in common. */
#pragma once

#include "db/statistics/parties.h"
#include "views/common/listing/listing.h"

/* The levels of db/statistics/parties.h, with the default first. */
typedef enum {
  HV_CHOOSE_RANKS,
  HV_CHOOSE_THREADS,
  HV_CHOOSE_NODES,
} HvPartyChoice;

extern const char *const hv_party_choice_titles[];
HvPartyLevel hv_party_choice_get_level (HvPartyChoice choice);
/* "rank", "thread" or "node". */
const char *hv_party_choice_get_noun (HvPartyChoice choice);

/* The question's metric or the run's time, if it adds up. */
gboolean hv_listing_choose_metric (const HvListing *self, HvMetricId *metric, GError **error);
char *hv_listing_dup_metric_title (const HvListing *self, HvMetricId metric);
/* An error that says what is missing, when there is no trace or no cursor. */
gboolean hv_listing_require_cursor (const HvListing *self, GError **error);
/* The whole name and the colour of a function, or with `is_group` of a group. */
const char *hv_listing_get_name (const HvListing *self, gboolean is_group, guint32 id);
HvColor hv_listing_get_color (const HvListing *self, const HvTheme *theme, gboolean is_group, guint32 id);
/* ", 1.2 s – 1.9 s, ranks 0-3", or as much of that as is not the whole run. */
void hv_append_scope (GString *text, HvProfile *profile);
