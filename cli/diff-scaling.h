/* The table of scaling loss, as `diff` prints it. */
#pragma once

#include "cli/text-table.h"
#include "db/comparison/scaling.h"

/* Leaves out the functions whose cost is below `min_percent` of every run's. */
gboolean hv_print_scaling (HvDb *db, const HvScalingQuestion *question, const HvScaling *scaling,
                           double min_percent, HvFormat format, HvOutput *output, GError **error);
