/* What the analysis of a trace found, beside its metrics; docs/analysis.md has the definitions. Times are
 * nanoseconds on the aligned clocks, and contexts are the database's. */
#pragma once

#include "base/job.h"
#include "db/db.h"
#include "db/time-range.h"
#include "db/waits/patterns.h"

/* The metrics beside those of db/waits/patterns.h, all in seconds. A run has those that are available in it.
 */
#define HV_METRIC_PATH_IMBALANCE "critical_path_imbalance"
#define HV_METRIC_DELAY "delay_cost" /* the sum of the next two */
#define HV_METRIC_SHORT_TERM "delay_short_term"
#define HV_METRIC_LONG_TERM "delay_long_term"

/* The kinds of waiting that delay costs are kept apart by. */
typedef enum {
  HV_DELAY_LATE_SENDER,
  HV_DELAY_LATE_RECEIVER,
  HV_DELAY_BARRIER,
  HV_DELAY_NXN,
  HV_DELAY_BROADCAST,
  HV_DELAY_OMP_BARRIER,
  HV_DELAY_OMP_IDLE, /* threads that idle outside parallel regions, which is no pattern's time */
  HV_N_DELAYS,
} HvDelay;

/* Scalasca's name for its metric, such as "delay_latesender" or "delay_n2n_longterm". */
const char *hv_delay_get_metric_name (HvDelay kind, gboolean long_term);
/* The waiting that it explains, and is available with. */
HvWait hv_delay_get_pattern (HvDelay kind);

/* The texts are static, and go on from "not available, because " and "incomplete, because ". */
typedef struct {
  const char *unavailable; /* NULL when there is a figure */
  const char *incomplete;  /* NULL, or why the figure may be too low */
  gboolean applies;        /* FALSE for MPI's patterns in a run without MPI, and the like */
} HvAvailability;

#define HV_N_WORST 20

typedef struct {
  HvAvailability availability;
  gint64 waited, count; /* over all locations */
  guint n_worst;
  HvWaitInstance worst[HV_N_WORST]; /* the longest first, one for each collective operation */
} HvWaitTotal;

/* The stretches of the critical path that lead from the end of one MPI call to the start of the next. Where
 * the path changes threads, an OpenMP construct stands for the call. */
typedef struct {
  HvContextId from, to; /* HV_ROOT for the start and the end of the run */
  gint64 count, time;
  HvLocationId location; /* of the longest of them */
  HvTimeRange longest;
} HvPathSegment;

/* What teams did from a fork or a barrier to the next barrier, summed over processes. */
typedef struct {
  HvContextId barrier;  /* that ends it */
  HvContextId parallel; /* the region around it, or HV_ROOT */
  gint64 count;
  gint64 elapsed;     /* from the team's start to its first thread's leaving the barrier */
  gint64 thread_time; /* the same, times the size of the team */
  gint64 waited;      /* in the barrier, summed over threads */
  guint32 max_threads;
} HvBarrierRegion;

/* What a call received, from when it and all its senders were ready to its last message. */
typedef struct {
  HvLocationId sender, receiver; /* the last to send */
  HvContextId context;
  gint64 bytes;
  HvTimeRange range;
} HvSlowTransfer;

typedef struct {
  HvWaitTotal waits[HV_N_WAITS];

  /* Effects that are stamped before their causes, after any alignment. */
  gint64 n_message_violations, n_collective_violations;
  gint64 n_recorded_violations; /* of messages, before it */
  gboolean aligned;             /* the clocks were shifted; the run's note "clocks_aligned" tells the user */
  gint64 largest_shift;         /* 0 when they were not */

  HvAvailability path_availability; /* also of the delay costs and the ideal time */
  gint64 path_length;
  guint n_segments;
  HvPathSegment *segments;                                /* up to 100, by falling time */
  double short_term[HV_N_DELAYS], long_term[HV_N_DELAYS]; /* seconds */

  /* For POP's efficiencies: from the first exit from MPI_Init to the last entry to MPI_Finalize, or else the
   * whole trace. These are known for every trace of calls. */
  HvTimeRange window;
  gint64 *useful; /* for each location: its time in the window outside MPI, the OpenMP runtime and idleness */
  gint64 *in_mpi; /* the same for its time in MPI */
  gint64 ideal;   /* the window's length if transfers took no time; 0 when it is not available */

  guint n_transfers;
  HvSlowTransfer transfers[HV_N_WORST]; /* by falling time beyond what 1 GB/s needs */

  guint n_regions;
  HvBarrierRegion *regions; /* by falling elapsed time */
} HvOutcome;

/* `db` comes from hv_db_analyse(). In a run with no trace of calls nothing is available, the window is empty
 * and the arrays are NULL. */
HvOutcome *hv_outcome_read (HvDb *db, GError **error);
void hv_outcome_free (HvOutcome *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvOutcome, hv_outcome_free)
