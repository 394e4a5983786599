/* What hpcview adds to every run at import, after the importer. */
#pragma once

#include "db/writer.h"

/* Part of the cache's key: raise it when a pass's result changes. */
#define HV_ANALYSIS_VERSION 3

/* Finishes the writer and adds metrics and notes to it. */
gboolean hv_analysis_run_passes (HvWriter *writer, GError **error);
