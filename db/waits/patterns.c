#include "db/waits/patterns.h"

static const HvWaitPattern patterns[HV_N_WAITS] = {
    {"late_sender", "Late sender", "Time that a receive waited for its message to be sent",
     HV_WAIT_LATE_SENDER},
    {"late_sender_wrong_order", "Late sender, wrong order",
     "Time waited for a message while an earlier one could have been received", HV_WAIT_LATE_SENDER},
    {"wrong_order_same_source", "Wrong order, same source", "The earlier message had the same sender",
     HV_WAIT_WRONG_ORDER},
    {"wrong_order_different_source", "Wrong order, different source",
     "The earlier message had another sender", HV_WAIT_WRONG_ORDER},
    {"late_receiver", "Late receiver", "Time that a send was stuck until its receive was posted",
     HV_WAIT_LATE_RECEIVER},
    {"wait_at_barrier", "Wait at barrier", "Time in MPI barriers until the last rank arrived",
     HV_WAIT_BARRIER},
    {"barrier_completion", "Barrier completion", "Time in MPI barriers after the first rank had left",
     HV_WAIT_BARRIER_COMPLETION, TRUE},
    {"wait_at_nxn", "Wait at N x N", "Time in all-to-all operations until the last rank arrived",
     HV_WAIT_NXN},
    {"nxn_completion", "N x N completion", "Time in all-to-all operations after the first rank had left",
     HV_WAIT_NXN_COMPLETION, TRUE},
    {"late_broadcast", "Late broadcast", "Time in broadcasts and scatters until the root arrived",
     HV_WAIT_LATE_BROADCAST},
    {"early_reduce", "Early reduce", "Time that the root of a reduction or gather waited for the first rank",
     HV_WAIT_EARLY_REDUCE},
    {"early_scan", "Early scan", "Time in scans until the lower ranks had arrived", HV_WAIT_EARLY_SCAN},
    {"wait_at_finalize", "Wait at finalize", "Time in MPI_Finalize until the last rank arrived",
     HV_WAIT_FINALIZE},
    {"omp_barrier_wait", "Wait at OpenMP barrier",
     "Time in OpenMP barriers until the last thread arrived, less the tasks run meanwhile",
     HV_WAIT_OMP_BARRIER},
};

const HvWaitPattern *
hv_wait_get_pattern (HvWait wait)
{
  g_assert (wait < HV_N_WAITS);
  return &patterns[wait];
}

HvWait
hv_wait_find (const char *name)
{
  HvWait wait = 0;

  while (wait < HV_N_WAITS && !g_str_equal (patterns[wait].name, name))
    wait++;
  return wait;
}

/* Whether `part` is `whole` or lies within it. */
static gboolean
is_within (HvWait part, HvWait whole)
{
  while (part != whole && patterns[part].whole != part)
    part = patterns[part].whole;
  return part == whole;
}

guint32
hv_wait_get_mask (HvWait whole)
{
  guint32 mask = 0;

  for (HvWait part = 0; part < HV_N_WAITS; part++)
    mask |= (guint32) is_within (part, whole) << part;
  return mask;
}
