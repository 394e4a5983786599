/* The values of profile.db, turned into each context's own cost. */
#pragma once

#include "base/file.h"
#include "importers/hpctoolkit/v4/meta.h"

typedef struct {
  guint64 n_values;
  guint64 values; /* offset */
  guint32 n_contexts;
  guint64 index;         /* offset */
  HvLocationId location; /* HV_NONE for a summary, which is not read */
} HvV4Profile;

gboolean hv_v4_add_values (HvWriter *writer, const HvV4Meta *meta, const HvFile *file, const GArray *profiles,
                           GError **error);
