/* The SQL tables of a trace's analysis. */
#pragma once

#include "db/sql/table-private.h"

/* NULL-ended. */
extern const HvTable *const hv_analysis_tables[];
