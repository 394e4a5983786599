/* Finds a trace's wait states, critical path and delay costs; docs/analysis.md defines them. */
#pragma once

#include "db/writer.h"

/* Fills the pending metrics of `db`. `writer` is the one that made it, or else hv_writer_new_for_analysis().
 */
gboolean hv_analyse_trace (HvWriter *writer, HvDb *db, GError **error);
