/* Facts of the computer that the program runs on. */
#pragma once

#include <glib.h>
#include <unistd.h>

/* In bytes. A batch job may be allowed much less. */
static inline guint64
hv_machine_get_memory (void)
{
  return (guint64) sysconf (_SC_PHYS_PAGES) * (guint64) sysconf (_SC_PAGESIZE);
}
