/* A database cut down to its definitions, which is all that a window has of a remote run. Names, the trees of
 * contexts, metrics and locations, and the making of profiles work on it as on the whole. Reading a value or
 * the trace fails. */
#pragma once

#include "db/db.h"

/* The same bytes for the same run. The user's metrics are left out. */
GBytes *hv_db_dup_skeleton (HvDb *self, GError **error);
/* It is checked as any file is. `name` is what errors call it. */
HvDb *hv_db_open_skeleton (GBytes *skeleton, const char *name, GError **error);

/* Those of hv_trace_list_counters(), for a whole database or a skeleton; none when they cannot be read. */
GStrv hv_db_dup_counter_names (HvDb *self);

/* What leads to the rest of the run; NULL when it is all here. It is set before other threads see the
 * database, and shared with those derived from it. */
void hv_db_set_remote (HvDb *self, gpointer remote, GDestroyNotify free_remote);
gpointer hv_db_get_remote (HvDb *self);
