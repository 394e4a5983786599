/* Inclusive costs where one task may be in several frames (HV_PATHS_OVERLAPPING), and must count once in a
 * row that has more than one of them. Private to db/. */
#pragma once

#include "db/profile/profile.h"

/* Whether that is so, and it is known which task is where. */
gboolean hv_profile_repeats_tasks (HvProfile *profile, HvMetricId stored);

typedef struct _HvTaskCounter HvTaskCounter;

HvTaskCounter *hv_task_counter_new (HvProfile *profile, HvMetricId stored, GError **error);
void hv_task_counter_free (HvTaskCounter *self);
/* The tasks in scope that are in any of `frames`. The time goes with the cells of those frames. */
gboolean hv_task_counter_count (HvTaskCounter *self, const HvContextId *frames, gsize n, double *out,
                                GError **error);

/* If tasks repeat, corrects the summed inclusive costs of functions in `out`. With `groups`, which has a
 * number below `n` for each function, they are the costs of those. */
gboolean hv_profile_count_tasks_once (HvProfile *profile, HvMetricId stored, const guint32 *groups, guint32 n,
                                      double *out, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvTaskCounter, hv_task_counter_free)
