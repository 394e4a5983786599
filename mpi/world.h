/* The team of all processes that mpirun started. This is the only code that calls MPI. */
#pragma once

#include "base/team.h"

/* Starts MPI, which ends the job by itself if it cannot. `cancellable` is cancelled soon after another rank
 * has failed. */
HvTeam *hv_world_start (int *argc, char ***argv, GCancellable *cancellable);
/* Waits for all ranks; `error` is this one's, or NULL. Returns what they failed with, the same on all, or
 * NULL.
 */
GError *hv_world_conclude (HvTeam *team, const GError *error);
/* Ends MPI. */
void hv_world_stop (HvTeam *team);
