/* An untied task may be suspended on one thread and go on on another, which then leaves calls that it never
 * entered. Threads are read independently, so a pass beforehand collects each task's stack over time. */
#pragma once

#include "importers/otf2/reader.h"

/* Sets trace->migrations when the trace defines untied tasks. */
gboolean hv_otf2_migrations_collect (HvOtf2Trace *trace, GError **error);
void hv_otf2_migrations_free (HvOtf2Migrations *self);

/* Sets `functions` to the calls that are open in a task of the location's process at a timestamp, the
 * outermost first. */
void hv_otf2_migrations_get_stack (const HvOtf2Migrations *self, const HvOtf2Location *location,
                                   HvOtf2Key task, guint64 stamp, GArray *functions);

static inline HvOtf2Key
hv_otf2_task_key (OTF2_CommRef team, guint32 creator, guint32 generation)
{
  return (HvOtf2Key){team, (guint64) creator << 32 | generation};
}

/* The task that a thread of a team starts with. */
static inline gboolean
hv_otf2_task_is_implicit (HvOtf2Key task)
{
  return (guint32) task.number == 0;
}
