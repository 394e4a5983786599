/* What each location sent to each other within a range. With many ranks it takes long to read, so it is kept
 * in the database's cache, and a matrix that is zoomed or regrouped is made from it. */
#pragma once

#include "db/time-range.h"
#include "db/trace/trace.h"

typedef void (*HvPairsFunc) (HvLocationId sender, const HvTraffic *traffic, gsize n, gpointer data);

/* Calls `func` on this thread for each sender, in order. `range` is spelled out. `are_all` says that later
 * questions will be about some of these senders. */
gboolean hv_walk_pairs (HvDb *db, HvTimeRange range, const HvLocationId *senders, guint32 n, gboolean are_all,
                        HvPairsFunc func, gpointer data, GCancellable *cancellable, GError **error);
