/* metrics/default.yaml: the order, the descriptions and the derived metrics that hpcviewer shows. */
#pragma once

#include "db/writer.h"

/* Adds the stored metrics called `names`, and the derived ones, and returns the ids of the former. Without a
 * readable taxonomy in `folder` they keep their order. */
HvMetricId *hv_v4_define_metrics (HvWriter *writer, const char *folder, const GPtrArray *names);
