/* Reads one location's timeline from start to end, with looks a little back and ahead. It keeps a few chunks
 * of its own and leaves the database's cache alone. A tape is one thread's. After a failure it reads as idle,
 * and hv_tape_check() tells. */
#pragma once

#include "db/db.h"
#include "db/time-range.h"
#include "db/waits/tally.h"

typedef struct _HvTape HvTape;

/* `timed` is NULL, or has a flag for each context: the calls that the tape gives then tell the time that was
 * spent in those contexts so far. */
HvTape *hv_tape_new (HvDb *db, HvLocationId location, const guint8 *timed);
void hv_tape_free (HvTape *self);
gboolean hv_tape_check (HvTape *self, GError **error);

/* From its first change to its last; zeros without a timeline. */
HvTimeRange hv_tape_get_extent (const HvTape *self);

/* A position is a number of changes, which orders what has equal times. */
typedef struct {
  HvContextId context;
  gint64 enter, leave;
  gint64 first, last;  /* the positions just after its enter and just before its leave */
  gint64 timed_before; /* its enter */
  guint32 depth;       /* the calls open around it; only from hv_tape_next_call() */
} HvTapeCall;

/* A record's time, and the changes of that nanosecond that came before it. */
typedef struct {
  gint64 time;
  guint tie;
} HvStamp;

/* The innermost call that a record lies in; `position` gets the record's. Where that call is neither of a
 * timed context nor a leaf, such as `main`, the record stands for a call that takes no time. */
HvTapeCall hv_tape_find_call (HvTape *self, HvStamp stamp, gint64 *position);
/* The next call to end among those whose context has a flag in `wanted`. FALSE when none ends by `until`. */
gboolean hv_tape_next_call (HvTape *self, const guint8 *wanted, gint64 until, HvTapeCall *call);
/* All the time in timed contexts. */
gint64 hv_tape_get_timed (HvTape *self);

/* Adds each context's own time within the range; the root gets none. Long ranges come from summaries. */
void hv_tape_sum (HvTape *self, gint64 from, gint64 to, HvTally *tally);

typedef void (*HvStretchFunc) (HvContextId context, gint64 from, gint64 to, gpointer data);

/* Every stretch between two changes that touches the range, cut to it. */
void hv_tape_walk (HvTape *self, gint64 from, gint64 to, HvStretchFunc func, gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvTape, hv_tape_free)
