/* The summary of a run, made where the run lies. */
#pragma once

#include "analysis/summary/summary.h"
#include "remote/procedure.h"

extern const HvProcedure hv_summary_procedure;

/* `in_full` analyses a trace first, unless that was done; otherwise it is a glance. */
HvSummary *hv_fetch_summary (HvDb *db, gboolean in_full, GCancellable *cancellable, GError **error);
