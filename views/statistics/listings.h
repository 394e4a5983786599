/* The listings about functions and processes. Those about messages are in views/matrix/. */
#pragma once

#include "db/statistics/parties.h"
#include "remote/ranking.h"
#include "views/statistics/listing.h"

/* Its options: an HvFunctionOrder, and an HvFunctionRows. */
extern const HvListingKind hv_function_listing;

typedef enum {
  HV_ROWS_FUNCTIONS,
  HV_ROWS_GROUPS,
} HvFunctionRows;

/* Its options: an HvPartyChoice, and an index of 32, 8, or any number of bars. Their parts are functions or
 * groups, as the colouring has it. */
extern const HvListingKind hv_process_listing;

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

/* The merged call stacks at the cursor. */
extern const HvListingKind hv_stack_listing;

/* For the kinds. */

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
