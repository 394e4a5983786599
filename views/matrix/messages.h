/* The listings about messages, and what they share with the matrix. */
#pragma once

#include "views/common/listing/kind.h"

/* Its option is an HvMessageKey; its bars show the question's figure. */
extern const HvListingKind hv_message_summary_listing;
/* Its option is an HvMessageOrder. */
extern const HvListingKind hv_message_listing;
/* Those in flight or unmatched at the cursor. */
extern const HvListingKind hv_open_message_listing;

typedef enum {
  HV_SLOWEST_FIRST,
  HV_EARLIEST_FIRST,
} HvMessageOrder;

/* An error that says what to measure, when the run has no messages. */
gboolean hv_check_has_messages (const HvTraceInfo *trace, GError **error);
gboolean hv_require_messages (HvDb *db, GError **error);
/* The profile's locations; NULL when they are all, since messages may go to those that have no data. */
HvLocationSet *hv_get_message_locations (HvProfile *profile);
/* It borrows from the question. */
HvMessageFilter hv_listing_get_message_filter (const HvListing *self);
/* The error for a listing whose filter leaves nothing. */
gboolean hv_listing_fail_no_messages (const HvListing *self, const char *what, GError **error);
/* The pair, the range and the locations, each after a comma. */
void hv_listing_append_message_scope (const HvListing *self, GString *text);

HvNumberText hv_flow_format (const HvFlow *flow, HvFlowFigure figure);
/* Lines of facts for a tooltip, each after a line break. */
void hv_flow_describe (const HvFlow *flow, GString *text);
/* "12 messages, 3.00 kB" */
void hv_flow_append_totals (const HvFlow *flow, GString *text);
