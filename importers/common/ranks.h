/* Builds the system tree of a format that knows only hosts, ranks and threads. */
#pragma once

#include "db/writer.h"

typedef struct _HvRanks HvRanks;

typedef struct {
  const char *host; /* NULL when it is not known */
  gint32 rank;
  gint32 context; /* TAU's number for the processes of one rank; otherwise 0 */
  gint32 thread;
  HvLocationKind kind;
} HvRankThread;

HvRanks *hv_ranks_new (HvWriter *writer);
void hv_ranks_free (HvRanks *self);

/* Threads come by rank, context and thread. The first of a process names its host. */
HvLocationId hv_ranks_add (HvRanks *self, const HvRankThread *thread);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvRanks, hv_ranks_free)
