/* Idle threads and computational imbalance: the metrics that come from comparing the locations of a run. */
#pragma once

#include "db/writer.h"

typedef struct _HvBalance HvBalance;

/* Adds the metrics that will not be empty, which takes a pass over `time`. `categories` has one for each
 * function, and is borrowed. */
HvBalance *hv_balance_new (HvWriter *writer, HvDb *db, const guint32 *categories, GError **error);
void hv_balance_free (HvBalance *self);

/* Any thread. */
gboolean hv_balance_write (HvBalance *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvBalance, hv_balance_free)
