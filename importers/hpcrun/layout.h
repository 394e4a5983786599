/* What lies where in and beside a measurement folder. All lists are sorted, and empty when it cannot be read.
 */
#pragma once

#include <glib.h>

#define HV_PROFILE_SUFFIX ".hpcrun"
#define HV_TRACE_SUFFIX ".hpctrace"
#define HV_STRUCTURE_SUFFIX ".hpcstruct"

/* The folders that HPCToolkit makes inside it; the first of them hold copies of binaries. NULL-ended. */
extern const char *const hv_measurement_parts[];
#define HV_N_BINARY_PARTS 4

/* `head` is the file's start. An empty or damaged profile is known by its name. */
gboolean hv_measurement_is_profile (const char *path, const guint8 *head, gsize size);
/* These add paths to the arrays; `traces` may be NULL. */
void hv_measurement_list (const char *folder, GPtrArray *profiles, GPtrArray *traces);
void hv_measurement_list_structures (const char *folder, GPtrArray *inside, GPtrArray *beside);
