/* One end of a message, and the form in which it waits in the stash: its six words, each as a difference to
 * an entry before. A series of entries starts with a number that has the size of each word in four bits. An
 * entry then takes about a quarter of the struct. */
#pragma once

#include "db/trace/stream.h"

typedef struct {
  gint64 begin, end; /* sent and completed, or posted and received */
  gint64 bytes;
  guint64 flags : 8;  /* HvMessageFlags */
  guint64 place : 56; /* in its ledger */
  gint32 peer;
  HvCommunicatorId communicator;
  guint32 tag;
  guint16 begin_tie, end_tie;
} HvEntry;

#define HV_ENTRY_WORDS 6
#define HV_MAX_SERIES 255
#define HV_MAX_ENTRY_SIZE (sizeof (guint32) + sizeof (HvEntry))

G_STATIC_ASSERT (sizeof (HvEntry) == HV_ENTRY_WORDS * sizeof (guint64));

/* Packs the `n` entries that `order` names, from 1 to HV_MAX_SERIES, which follow `before`. `out` has room
 * for HV_MAX_ENTRY_SIZE bytes for each. Returns their end. */
guint8 *hv_entries_pack (const HvEntry *entries, const guint32 *order, guint n, const HvEntry *before,
                         guint8 *out);

/* A series that is being read. It reads up to 8 bytes beyond the end. */
typedef struct {
  const guint8 *at;
  guint32 sizes;
  HvEntry before, last;
} HvEntrySeries;

HvEntrySeries hv_entry_series (const guint8 *start, const HvEntry *before);
/* Reads entries until `n` are out or it is at `end`, and returns their number. */
guint hv_entry_series_read (HvEntrySeries *self, const guint8 *end, HvEntry *out, guint n);
