/* The longest waits of some patterns, for the timeline to go to. */
#pragma once

#include "db/time-range.h"
#include "db/waits/patterns.h"
#include "remote/procedure.h"

extern const HvProcedure hv_worst_waits_procedure;

/* HvWaitInstance, the longest first. `patterns` has a bit for each; the database is analysed if need be. */
GArray *hv_fetch_worst_waits (HvDb *db, guint32 patterns, GCancellable *cancellable, GError **error);

/* Like "Late sender, 1 of 20: Rank 3 waited 12 ms in MPI_Recv for Rank 2". */
char *hv_worst_waits_describe (const GArray *waits, guint index, HvDb *db);
