/* The metrics of categories.h for one run. Only a category with functions of its own is stored; the others,
 * computation among them, are formulas. */
#pragma once

#include "db/writer.h"

#define HV_PARTITION_N_SOURCES 4

typedef struct _HvPartition HvPartition;

/* Adds the metrics that will not be empty. */
HvPartition *hv_partition_new (HvWriter *writer, HvDb *db, GError **error);
void hv_partition_free (HvPartition *self);

/* For each function, the category of its time. */
const guint32 *hv_partition_get_time_categories (const HvPartition *self);
/* Writes the parts of one measured metric. Each may be on a thread of its own. */
gboolean hv_partition_write (const HvPartition *self, guint source, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvPartition, hv_partition_free)
