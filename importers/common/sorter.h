/* Puts any number of records of one size in order, in bounded memory: what does not fit waits in the writer's
 * scratch space. Records that compare equal stay in the order of their arrival. */
#pragma once

#include "db/writer.h"

typedef struct _HvSorter HvSorter;

HvSorter *hv_sorter_new (HvWriter *writer, gsize record_size, GCompareFunc compare);
void hv_sorter_free (HvSorter *self);

void hv_sorter_add (HvSorter *self, const void *record);
guint64 hv_sorter_count (const HvSorter *self);

/* The first record that is left, which ends the adding. NULL at the end, after a failure, and when the job is
 * cancelled. It lives until it is dropped. */
const void *hv_sorter_peek (HvSorter *self);
/* Goes on to the next, and advances the job by one. */
void hv_sorter_drop (HvSorter *self);
/* FALSE when the records ended early. */
gboolean hv_sorter_check (HvSorter *self, GError **error);

/* For comparing numbers of any type: -1, 0 or 1. */
#define HV_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSorter, hv_sorter_free)
