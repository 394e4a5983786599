/* Keeps the analyses of traces in the cache. Private to loader/. */
#pragma once

#include "db/waits/analysed.h"

/* Makes hv_db_analyse() work on a database that was just opened, on as many threads as `job` has. Returns
 * `db`, which may be NULL. */
HvDb *hv_prepare_analysis (HvDb *db, HvJob *job);

/* Analyses the trace that is being imported, if there is one, and stores the results with it. */
gboolean hv_analyse_into_writer (HvWriter *writer, GError **error);
