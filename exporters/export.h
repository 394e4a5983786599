/* Writes a profile for other programs. These block and may run on any thread. */
#pragma once

#include "exporters/view.h"

typedef enum {
  HV_EXPORT_CSV,
  HV_EXPORT_CALLGRIND,
  HV_EXPORT_FOLDED,
  HV_EXPORT_CHROME, /* the trace; it takes no metrics */
} HvExportFormat;

/* All zeros is the top-down view as CSV, whole and in the order of the run. */
typedef struct {
  HvExportFormat format;
  /* With none: for CSV every metric, for callgrind all that add up, for folded stacks the default one. */
  const HvMetricId *metrics;
  guint n_metrics;
  HvViewSpec view; /* CSV only; without columns, each metric gets an inclusive and an exclusive one */
} HvExportSpec;

/* The caller finishes `output`. `warnings`, which is empty, gets a string to free for each thing that the
 * format could not hold. */
gboolean hv_export (HvProfile *profile, const HvExportSpec *spec, HvOutput *output, GPtrArray *warnings,
                    GCancellable *cancellable, GError **error);
