/* Formula metrics, such as IPC and miss ratios, that a run gets when it has the counters for them. */
#pragma once

#include "db/writer.h"

/* `db` is what hv_writer_finish() gave. */
void hv_add_ready_made_metrics (HvWriter *writer, HvDb *db);

/* "perf::PERF_COUNT_HW_CPU_CYCLES:u@f300" gives "cpu_cycles", and "INST_RETIRED:ANY" "inst_retired.any". */
char *hv_metric_dup_simple_name (const char *name);
/* What a simple name counts, in one word for all tools: "seconds", "cycles"... NULL when it is not known. */
const char *hv_metric_get_meaning (const char *simple_name);
