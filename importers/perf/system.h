/* Where and when the threads of a profile ran. */
#pragma once

#include "importers/perf/profile.h"

/* Sets each thread's location. */
void hv_perf_add_locations (HvPerfProfile *profile);
/* Sets each input's clock offset so that times count from the first sample of all. */
void hv_perf_align_clocks (HvPerfProfile *profile);
