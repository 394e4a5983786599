/* Gives a run that has `time` and paradigms the metrics that Scalasca's post-processing would, unless it has
 * them already. The stored metrics stay as they are. */
#pragma once

#include "db/writer.h"

/* `db` is what hv_writer_finish() gave. */
gboolean hv_remap (HvWriter *writer, HvDb *db, GError **error);
