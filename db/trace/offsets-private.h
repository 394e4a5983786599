/* Shifts what is loaded of a trace that has offsets. */
#pragma once

#include "db/trace/reader-private.h"

/* Sets `offsets`, where the file has them. */
gboolean hv_trace_load_offsets (HvTrace *self, GError **error);

/* Makes `chunks` a shifted copy of `stored`. */
void hv_directory_shift (HvDirectory *self, const HvTrace *trace);
/* `meanings` has a T for each column of times. */
void hv_chunk_shift (HvChunk *self, const HvTrace *trace, const HvTrack *track, const char *meanings);
