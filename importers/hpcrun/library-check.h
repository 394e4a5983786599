/* Every machine has a libc.so.6 at the same path, dated by its package, so the time of a system library does
 * not tell whether it is the one that was measured. Its code does. */
#pragma once

#include "importers/binary/attribution.h"

/* Whether `path` is a system library in which most of the addresses that make calls are not at a call. */
gboolean hv_is_other_system_library (const char *path, const HvAttribution *module);
