/* Runs a program under a measuring tool, and leaves a folder that the loader opens. */
#pragma once

#include "base/job.h"
#include "record/launch.h"

typedef struct {
  const char *const *command;
  const char *folder; /* which all ranks share; it is made if need be */
  HvRank rank;

  const char *const *events; /* see record/events.h; NULL for the default */
  const char *call_graph;    /* as perf takes it; NULL for the default */
  gint64 delay, duration;    /* in nanoseconds; 0 for none */
  gboolean traces_mpi;       /* in the place of all that */

  /* Told of the process to pass signals on to when that begins to run, and of 0 before its id is free again.
   */
  void (*watch) (GPid pid);
} HvRecording;

/* Sets `status`, once the program has run, to its exit status. When the command is that of a launcher, the
 * words of `recorder` are put before its program instead: they record one rank into the folder. */
gboolean hv_record (const HvRecording *recording, const char *const *recorder, HvJob *job, int *status,
                    GError **error);
