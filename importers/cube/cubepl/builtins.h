/* CubePL's variables ${cube::...}, which describe the report, and ${calculation::...}, the cell at hand. */
#pragma once

#include "importers/cube/cubepl/syntax.h"
#include "importers/cube/import-private.h"

/* Indexes into the report. `call` and `column` are HV_NONE outside a cell. */
typedef struct {
  guint32 metric;
  guint32 call;
  guint32 column;
} HvCubeCell;

/* HV_NONE when there is none of that name. */
guint32 hv_cube_builtin_find (const char *name);
gboolean hv_cube_builtin_varies_by_call (guint32 builtin);
gboolean hv_cube_builtin_varies_by_location (guint32 builtin);
/* `id` is the subscript. What does not exist is 0. */
HvCubeValue hv_cube_builtin_get (guint32 builtin, const HvCubeImport *import, HvCubeCell cell, guint32 id);
