/* The table of the strips that stack under the master timeline. */
#include "views/strips/strips.h"

const HvStripKind *const hv_strip_kinds[] = {
    &hv_process_strip, &hv_summary_strip, &hv_counter_strip, &hv_counter_map_strip, NULL,
};
