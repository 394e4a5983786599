/* How many bytes of OTF2 records Score-P writes for what a profile counts. Private to analysis/score/. */
#pragma once

#include "db/db.h"

typedef struct _HvRecordSizes HvRecordSizes;

/* `sampled`: the run was measured with unwinding, which has other records for entering and leaving. */
HvRecordSizes *hv_record_sizes_new (HvDb *db, gboolean sampled, guint n_counters);
void hv_record_sizes_free (HvRecordSizes *self);

/* `is_root`: nothing calls the region. */
guint hv_record_sizes_of_visit (const HvRecordSizes *self, const char *name, const char *paradigm,
                                gboolean is_root);
/* What the parameters in a context's label add to each visit. */
guint hv_record_sizes_of_parameters (const HvRecordSizes *self, const char *label);
guint hv_record_sizes_of_sample (const HvRecordSizes *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvRecordSizes, hv_record_sizes_free)
