/* What both generations say about a metric in its name. */
#pragma once

#include "db/writer.h"

/* Takes the unit from the name, and hides the accumulators that GPU averages are made from. */
HvMetricId hv_hpctoolkit_add_metric (HvWriter *writer, const char *name, const char *description,
                                     const char *formula, gboolean hidden);

gboolean hv_hpctoolkit_formula_is_valid (const char *formula);
void hv_hpctoolkit_note_lost_formula (HvWriter *writer, const char *name);
