/* Sends and receives wait in the spill until all streams are done, sorted by the process that sent them.
 *
 * They must be matched in the order in which they began, but are known only when they end, if ever. So each
 * takes a place in a window when it begins. A full window is spilled without the places that are still empty;
 * what ends after that is late, and goes into runs of its own. Reading merges the runs. */
#pragma once

#include "db/trace/entry-private.h"
#include "db/trace/writer-private.h"

/* Entries that lie together in the spill: a series of one, and then one of the others, if there are any. */
typedef struct {
  guint64 offset;
  guint32 size;
  guint32 sender;
} HvPiece;

/* Entries of one location and one sending process, in order. */
typedef struct {
  guint32 sender;
  guint32 receiver; /* a process, or HV_NONE in a run of sends */
  HvLocationId location;
  guint32 n_pieces;
  guint64 pieces; /* where their list is in the spill */
} HvEntryRun;

typedef struct _HvLedger HvLedger;

HvLedger *hv_ledger_new (HvBench *bench, HvLocationId location, gboolean receives);
void hv_ledger_free (HvLedger *self);
/* The next place. */
guint64 hv_ledger_reserve (HvLedger *self);
/* The entry for that place, which the caller fills before the next call. */
HvEntry *hv_ledger_claim (HvLedger *self, guint64 place);
/* Adds its runs to the bench's. */
void hv_ledger_finish (HvLedger *self);

/* Reads runs as one, by time of beginning, then location, then place. */
typedef struct _HvMerge HvMerge;

HvMerge *hv_merge_new (HvSpill *spill, const HvEntryRun *runs, gsize n_runs);
void hv_merge_free (HvMerge *self);
/* Valid until the next call. NULL after the last, or after a failure. */
const HvEntry *hv_merge_next (HvMerge *self, HvLocationId *location);
gboolean hv_merge_check (HvMerge *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvMerge, hv_merge_free)
