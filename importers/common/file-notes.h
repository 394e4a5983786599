/* A note about several files, which names them all, up to a limit. */
#pragma once

#include "db/writer.h"

/* `faults` are texts that start with a path. Nothing is noted when there is none. */
void hv_note_files (HvWriter *writer, HvSeverity severity, const char *name, const char *summary,
                    const GPtrArray *faults);
