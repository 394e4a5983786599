#include "base/cores.h"

#include <sched.h>

guint
hv_count_cores (void)
{
  cpu_set_t set;

  if (sched_getaffinity (0, sizeof set, &set) == 0)
    return (guint) CPU_COUNT (&set);
  return g_get_num_processors ();
}
