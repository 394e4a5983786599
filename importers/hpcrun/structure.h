/* The .hpcstruct files that hpcstruct writes: functions, loops, inlined calls and lines by address. */
#pragma once

#include "base/job.h"
#include "importers/binary/attribution.h"

/* The paths of the modules that the file describes. Unless `all` is set, it reads no further than to the
 * first, which is the only one in what hpcstruct writes. */
GPtrArray *hv_structure_list_modules (const char *path, gboolean all, GError **error);

/* Attributes the addresses by what the file says about `module`. It keeps nothing else of the file. */
gboolean hv_structure_attribute (const char *path, const char *module, HvAttribution *attribution, HvJob *job,
                                 GError **error);
