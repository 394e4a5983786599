/* A progress line on stderr, if that is a terminal and the job takes long enough to notice. */
#pragma once

#include "base/job.h"

typedef struct _HvProgress HvProgress;

HvProgress *hv_progress_start (HvJob *job);
/* Erases the line, and frees it. */
void hv_progress_stop (HvProgress *self);
