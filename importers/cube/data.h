/* The rows of one stored metric, from its ID.index and ID.data members, in bounded memory. One thread's. */
#pragma once

#include "importers/cube/import-private.h"
#include "importers/cube/value-type.h"

typedef struct _HvCubeData HvCubeData;

/* Whether the archive has anything for the metric. One that it has nothing for is all zero. */
gboolean hv_cube_data_exists (const HvCubeImport *import, const HvCubeMetric *metric);

HvCubeData *hv_cube_data_open (const HvCubeImport *import, const HvCubeMetric *metric, const HvCubeType *type,
                               guint part, GError **error);
void hv_cube_data_free (HvCubeData *self);

gboolean hv_cube_data_has_row (const HvCubeData *self, guint32 call);
/* For a row that it has: the values as stored, inclusive or exclusive. */
gboolean hv_cube_data_read (HvCubeData *self, guint32 call, double *out, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCubeData, hv_cube_data_free)
