/* The table of the strips that stack under the master timeline. */
#include "views/timeline/strip.h"

const HvStripKind *const hv_strip_kinds[] = {
    NULL,
};
