/* A query's rows under their column names. Each row is one drawn widget, which is many times faster than a
 * widget for each cell. */
#pragma once

#include "views/sql/sql-query.h"

#include <adwaita.h>

#define HV_TYPE_RESULT_GRID (hv_result_grid_get_type ())
G_DECLARE_FINAL_TYPE (HvResultGrid, hv_result_grid, HV, RESULT_GRID, AdwBin)

/* It takes a reference of its own. */
void hv_result_grid_show (HvResultGrid *self, HvSqlAnswer *answer);
