/* Formula metrics, such as IPC and miss ratios, that a run gets when it has the counters for them. */
#pragma once

#include "db/writer.h"

/* `db` is what hv_writer_finish() gave. */
void hv_add_ready_made_metrics (HvWriter *writer, HvDb *db);
