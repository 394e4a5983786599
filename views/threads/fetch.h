/* hv_thread_table_read(), for a run that may be remote. */
#pragma once

#include "db/statistics/threads.h"
#include "remote/procedure.h"

extern const HvProcedure hv_thread_table_procedure;

HvThreadTable *hv_fetch_thread_table (HvProfile *profile, const HvThreadQuestion *question,
                                      GCancellable *cancellable, GError **error);
