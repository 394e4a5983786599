/* Sorts more records than fit in memory, through a writer's scratch file. Workers add records to buckets,
 * such as one for each location; once it is sealed, any thread reads a bucket in the order of keys.
 *
 * A record is a struct of 64-bit numbers that starts with an HvSortKey. Records of equal keys from one item
 * of a job keep their order. A failure ends a reading early and comes back from hv_writer_check(). */
#pragma once

#include "db/writer.h"

typedef struct {
  gint64 time, rest;
} HvSortKey;

typedef struct _HvMailbox HvMailbox;

/* The `n_times` numbers after the key are times close to the key's, and are coded as such. */
HvMailbox *hv_mailbox_new (HvWriter *writer, guint n_workers, guint32 n_buckets, guint n_times);
void hv_mailbox_free (HvMailbox *self);

void hv_mailbox_add (HvMailbox *self, guint worker, guint32 bucket, const void *record, gsize size);
/* After the last record of every worker. */
void hv_mailbox_seal (HvMailbox *self);
gint64 hv_mailbox_count (const HvMailbox *self, guint32 bucket);

typedef struct _HvSorted HvSorted;

HvSorted *hv_sorted_new (HvMailbox *mailbox, guint32 bucket);
void hv_sorted_free (HvSorted *self);
/* NULL after the last. The record is valid until the next call. */
const void *hv_sorted_next (HvSorted *self);
/* The one after the next `n`. */
const void *hv_sorted_skip (HvSorted *self, gint64 n);
/* In bytes, of the record that was read last. */
gsize hv_sorted_get_size (const HvSorted *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSorted, hv_sorted_free)
