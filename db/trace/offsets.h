/* Clocks that do not agree. The trace keeps its times as they were recorded, which is how SQL gives them. All
 * other readers get each location's times with its offset added. */
#pragma once

#include "db/time-range.h"
#include "db/writer.h"

/* `offsets` are nanoseconds, one for each location, and none is negative. `extent` is the trace's on the
 * aligned clocks. They apply from the next hv_writer_finish(). */
gboolean hv_writer_set_offsets (HvWriter *self, const gint64 *offsets, HvTimeRange extent, GError **error);

/* Borrows them; NULL when the clocks are used as they are. */
gboolean hv_trace_get_offsets (HvDb *db, const gint64 **offsets, GError **error);
