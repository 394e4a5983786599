/* Follows one location from meeting to meeting, and tells what it did since it last met another. */
#pragma once

#include "analysis/trace/replay-private.h"

typedef struct _HvHistory HvHistory;

HvHistory *hv_history_new (HvWorker *worker, HvLocationId location);
void hv_history_free (HvHistory *self);
gboolean hv_history_check (HvHistory *self, GError **error);

/* The next meeting, which has not been taken in yet, or NULL. */
const HvSyncMail *hv_history_peek (const HvHistory *self);
void hv_history_advance (HvHistory *self);
/* The waits that were taken in, which is the number of the next. */
gint64 hv_history_count_waits (const HvHistory *self);

typedef struct {
  gint64 meeting; /* a number that grows with each */
  gint64 first_wait;
  gboolean follows_wait; /* the meeting was a wait of its own */
  gint64 stalled;        /* in its waits from that on */
  const HvTally *work;   /* each context's time without those; none is negative */
} HvInterval;

/* From when it last met `peer`, or with HV_NONE its team, until `end`. Valid until the next call. */
const HvInterval *hv_history_look_back (HvHistory *self, HvLocationId peer, gint64 end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvHistory, hv_history_free)
