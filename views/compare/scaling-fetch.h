/* hv_scaling_read() where the comparison lies. */
#pragma once

#include "db/comparison/scaling.h"
#include "remote/procedure.h"

extern const HvProcedure hv_scaling_procedure;

/* The runs' sizes are their threads. */
HvScaling *hv_fetch_scaling (HvProfile *profile, const HvScalingQuestion *question, GCancellable *cancellable,
                             GError **error);
