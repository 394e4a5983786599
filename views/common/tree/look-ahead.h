/* Works out the statistics of all functions once a column shows one, so that sorting by it need not. */
#pragma once

#include "views/common/run.h"

/* It lasts as long as the run. Further calls do nothing. */
void hv_look_ahead_start (HvRun *run);
