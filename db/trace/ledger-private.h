/* Sends and receives wait in the stash until they can be matched, sorted by the process that sent them.
 *
 * They must be matched in the order in which they began, but are known only when they end, if ever. So each
 * takes a place in a window when it begins. A full window is stashed without the places that are still empty;
 * what ends after that is late, and goes into runs of its own. Reading merges the runs. */
#pragma once

#include "db/trace/entry-private.h"
#include "db/trace/writer-private.h"

/* Entries that lie together in the stash: a series of one, and then one of the others, if there are any. */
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
  guint64 pieces; /* where their list is in the stash */
} HvEntryRun;

/* Frees the run's room in the stash. It cannot be read after that. */
gboolean hv_entry_run_give_back (const HvEntryRun *self, HvStash *stash, GError **error);

/* The flags of a place that has no entry yet. */
#define HV_ENTRY_EMPTY 0xff

typedef struct {
  HvEntry *window;
  guint n, capacity, window_size;
  guint64 first_place; /* of the window */

  HvBench *bench;
  HvLocationId location;
  gboolean receives;
  HvLocationId last_receiver; /* of sends: the last location of any process that they went to, or 0 */
  GArray *pieces;
  GArray *late;
} HvLedger;

void hv_ledger_init (HvLedger *self, HvBench *bench, HvLocationId location, gboolean receives);
void hv_ledger_clear (HvLedger *self);
/* Adds its runs to the bench's. */
void hv_ledger_finish (HvLedger *self);

/* The rare cases of the next two. */
void hv_ledger_make_room (HvLedger *self);
HvEntry *hv_ledger_claim_late (HvLedger *self);

/* The next place. */
static inline guint64
hv_ledger_reserve (HvLedger *self)
{
  if (G_UNLIKELY (self->n == self->capacity))
    hv_ledger_make_room (self);
  self->window[self->n].flags = HV_ENTRY_EMPTY;
  return self->first_place + self->n++;
}

/* The entry for that place, which the caller fills before the next call. */
static inline HvEntry *
hv_ledger_claim (HvLedger *self, guint64 place)
{
  if (G_UNLIKELY (place < self->first_place))
    return hv_ledger_claim_late (self);
  return &self->window[place - self->first_place];
}

typedef struct _HvRunReader HvRunReader;

/* Reads runs as one, by time of beginning, then location, then place. */
typedef struct {
  const HvEntry *next, *end; /* a stretch of one run */
  HvLocationId location;     /* of the entry that was read last */

  HvStash *stash;
  HvRunReader *readers;
  gsize n_readers;
  HvRunReader **heap; /* those that have entries left */
  gsize n;
  GError *error;
} HvMerge;

HvMerge *hv_merge_new (HvStash *stash, const HvEntryRun *runs, gsize n_runs);
void hv_merge_free (HvMerge *self);
gboolean hv_merge_check (HvMerge *self, GError **error);
/* Goes on to the stretch after this one. FALSE after the last, or after a failure. */
gboolean hv_merge_find_stretch (HvMerge *self);

/* Valid until the next call. NULL after the last, or after a failure. */
static inline const HvEntry *
hv_merge_next (HvMerge *self)
{
  if (G_UNLIKELY (self->next == self->end) && !hv_merge_find_stretch (self))
    return NULL;
  return self->next++;
}

/* Pairs the sends and receives in the runs of one sender, which it sorts, and writes their tracks. */
gboolean hv_match_sender (HvBench *bench, GArray *runs, GError **error);

HvSenders *hv_senders_new (const HvProcesses *processes);
void hv_senders_free (HvSenders *self);
void hv_senders_begin_location (HvSenders *self);
/* Takes the bench's runs, and may match some senders. See HvLedger for `last_receiver`. */
gboolean hv_senders_end_location (HvBench *bench, HvLocationId location, HvLocationId last_receiver,
                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvMerge, hv_merge_free)
