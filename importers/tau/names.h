/* What the names of TAU's timers say. */
#pragma once

#include "db/writer.h"

#define HV_TAU_ARROW " => "

/* Whether `groups`, like "TAU_CALLPATH | MPI", has this one. */
gboolean hv_tau_has_group (const char *groups, const char *group);

/* The function of one step of a path, like "int f(int) C [{f.c} {3,1}-{7,1}] [THROTTLED]". Its group is a
 * guess, for which `groups` may be "". */
HvFunction hv_tau_parse_frame (HvWriter *writer, const char *text, const char *groups);
/* A path with only the names of its functions. */
char *hv_tau_dup_short_path (const char *path);
