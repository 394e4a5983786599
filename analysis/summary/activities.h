/* What a thread is doing in each context. A sampled call path goes on deep into a library, so a context takes
 * after its callers: polling inside MPI_Wait is MPI. Private to analysis/summary/. */
#pragma once

#include "db/db.h"

typedef enum {
  HV_DOING_WORK,
  HV_DOING_MEMORY, /* allocating it */
  HV_DOING_IO,
  HV_DOING_MPI,
  HV_DOING_STARTUP, /* MPI_Init and MPI_Finalize */
  HV_DOING_BARRIER, /* of threads */
  HV_DOING_LOCK,
  HV_DOING_RUNTIME, /* the rest of a threading library */
  HV_DOING_GPU_WAIT,
  HV_DOING_GPU_API,
  HV_DOING_MEASUREMENT,
  HV_DOING_SLEEP,
  HV_DOING_NOTHING,
  HV_N_DOINGS,
} HvDoing;

/* A set of them. */
typedef guint HvDoings;

#define HV_DOING(name) (1u << HV_DOING_##name)
#define HV_COMPUTING (HV_DOING (WORK) | HV_DOING (MEMORY))
#define HV_USEFUL (HV_COMPUTING | HV_DOING (IO))
#define HV_ANYTHING ((1u << HV_N_DOINGS) - 1)
#define HV_OUTSIDE_MPI (HV_ANYTHING & ~(HV_DOING (MPI) | HV_DOING (STARTUP)))

/* Each array has an entry for each context. */
typedef struct {
  guint8 *doing;       /* HvDoing */
  guint8 *in_parallel; /* inside an OpenMP parallel region */
  HvContextId *call;   /* the frame at which the activity began; for work, the innermost frame */
  HvContextId *caller; /* the innermost frame of work above that call, or HV_ROOT */
  HvContextId *site;   /* the first such call from the same line of the same caller */
  gboolean has_mpi, has_openmp;
} HvActivities;

HvActivities hv_activities_find (HvDb *db);
void hv_activities_clear (HvActivities *self);
