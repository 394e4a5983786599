/* Inclusive and exclusive rows of any metric of a .cubex, whichever way it is stored or derived. One
 * thread's. */
#pragma once

#include "importers/cube/import-private.h"

typedef struct _HvCubeRows HvCubeRows;

/* `part` chooses from values that are pairs, and is otherwise 0. */
HvCubeRows *hv_cube_rows_new (const HvCubeImport *import, guint part);
void hv_cube_rows_free (HvCubeRows *self);

/* `row` is valid until the next call, and NULL when it is all zero. HV_ERROR_INVALID means that a formula
 * cannot be evaluated; the file is sound then. */
gboolean hv_cube_rows_read (HvCubeRows *self, guint32 metric, guint32 call, HvFlavour flavour,
                            const double **row, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCubeRows, hv_cube_rows_free)
