/* What each call path means to the analysis of a trace. */
#pragma once

#include "db/db.h"

typedef enum {
  HV_ROLE_WORK,
  HV_ROLE_PARALLEL, /* an OpenMP region */
  HV_ROLE_BARRIER,  /* of OpenMP */
  HV_ROLE_MPI,      /* any other MPI call, and all below one; the rest are MPI too */
  HV_ROLE_INIT,
  HV_ROLE_FINALIZE,
  HV_ROLE_SEND, /* one that may block until its receive is posted */
  HV_ROLE_WAIT,
  HV_ROLE_TEST,
  HV_ROLE_SENDRECV,
  HV_ROLE_MESSAGE, /* any other that sends or receives */
  HV_ROLE_COLLECTIVE,
  HV_ROLE_NONBLOCKING_COLLECTIVE,
  HV_N_ROLES,
} HvCallRole;

/* An HvCallRole for each context. g_free() it. */
guint8 *hv_find_roles (HvDb *db);

typedef enum {
  HV_OPERATION_BARRIER,
  HV_OPERATION_ALL_TO_ALL,
  HV_OPERATION_ONE_TO_ALL,
  HV_OPERATION_ALL_TO_ONE,
  HV_OPERATION_SCAN,
  HV_OPERATION_INIT,
  HV_OPERATION_FINALIZE,
  HV_OPERATION_NONE, /* no pattern is defined for it */
} HvOperation;

/* By the name in a collective's record, such as "allreduce". */
HvOperation hv_find_operation (const char *name);
