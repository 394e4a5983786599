/* The classes that scorep-score sorts regions into. */
#pragma once

#include "db/db.h"

typedef enum {
  HV_SCORE_ALL,
  HV_SCORE_FLT, /* all that a filter leaves out */
  HV_SCORE_USR,
  HV_SCORE_SCOREP,
  HV_SCORE_COM, /* the user's own, on a path to one of the classes below */
  HV_SCORE_MPI,
  HV_SCORE_OMP,
  HV_SCORE_SHMEM,
  HV_SCORE_PTHREAD,
  HV_SCORE_CUDA,
  HV_SCORE_OPENCL,
  HV_SCORE_OPENACC,
  HV_SCORE_MEMORY,
  HV_SCORE_IO,
  HV_SCORE_KOKKOS,
  HV_SCORE_HIP,
  HV_SCORE_LIB,
  HV_N_SCORE_CLASSES,
} HvScoreClass;

const char *hv_score_class_name (HvScoreClass type);
gboolean hv_score_class_can_be_filtered (HvScoreClass type);

/* One for each function of the database. */
HvScoreClass *hv_score_classify (HvDb *db);
