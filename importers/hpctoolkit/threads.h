/* The system tree of a run, from what HPCToolkit knows about each thread or GPU stream. */
#pragma once

#include "db/writer.h"

typedef struct {
  gint32 rank;
  gint32 thread; /* -1 when it has no number */
  gboolean gpu;
  gint64 host;                        /* what gethostid() gave, or -1 */
  gint64 device, gpu_context, stream; /* -1 when unknown */
  gint32 process;                     /* its id on the host; 0 when unknown */
  guint run;                          /* which of several merged measurements it is from */
  HvLocationId location;              /* set by hv_hpctoolkit_add_threads() */
} HvThread;

#define HV_THREAD_INIT ((HvThread){.thread = -1, .host = -1, .device = -1, .gpu_context = -1, .stream = -1})

/* Gives each of `threads` (HvThread), which may come in any order, a location of its own. */
void hv_hpctoolkit_add_threads (HvWriter *writer, GArray *threads);
