/* `perf record`, attached to a process. Private to record/. */
#pragma once

#include "record/record.h"
#include "record/spool.h"

/* Returns when perf is ready. It writes to `spool` until hv_perf_call_finish(). */
HvPerfCall *hv_sampler_attach (const HvRecording *recording, GPid pid, HvSpool *spool, HvJob *job,
                               GError **error);
