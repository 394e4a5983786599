/* What the ranks of a team tell each other about a measurement, so that all define the same things. */
#pragma once

#include "importers/binary/attribution.h"
#include "importers/hpcrun/measurement-private.h"

/* Checks that all ranks have listed the same files. */
gboolean hv_measurement_check_same (HvMeasurement *self, GError **error);
/* After each rank has surveyed its share: gives all of them all members and all call paths. */
gboolean hv_measurement_swap_surveys (HvMeasurement *self, GError **error);
/* Gives all ranks what the lead has found in binaries and structure files. */
gboolean hv_attributions_broadcast (HvTeam *team, GArray *modules, GError **error);
