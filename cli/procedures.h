/* All that `hpcview serve` answers. */
#pragma once

#include "remote/procedure.h"

/* Ends with NULL. */
extern const HvProcedure *const hv_procedures[];
