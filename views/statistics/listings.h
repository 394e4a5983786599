/* The listings about functions and processes. Those about messages are in views/matrix/. */
#pragma once

#include "remote/ranking.h"
#include "views/common/listing/kind.h"

/* Its options: an HvFunctionOrder, and an HvFunctionRows. */
extern const HvListingKind hv_function_listing;

typedef enum {
  HV_ROWS_FUNCTIONS,
  HV_ROWS_GROUPS,
} HvFunctionRows;

/* Its options: an HvPartyChoice, and an index of 32, 8, or any number of bars. Their parts are functions or
 * groups, as the colouring has it. */
extern const HvListingKind hv_process_listing;

/* The merged call stacks at the cursor. */
extern const HvListingKind hv_stack_listing;
