/* How much each function of a comparison loses as the runs grow. With S the function's cost summed over the p
 * threads of the smallest run, S' that over the q threads of a larger one, and T' that run's total:
 *
 *   strong (one problem for all runs)       loss = (S' - S) / T'
 *   weak (one problem for each thread)      loss = (S' - S q / p) / T'
 *
 * So a loss is a share of the larger run. Exclusive losses add up to the whole run's, which is 1 less its
 * parallel efficiency. */
#pragma once

#include "db/comparison/comparison.h"
#include "db/profile/profile.h"

typedef enum {
  HV_SCALING_STRONG,
  HV_SCALING_WEAK,
} HvScalingKind;

typedef struct {
  HvMeasure measure; /* its metric is any of those that stand for the compared one */
  HvScalingKind kind;
  const guint32 *sizes; /* of the runs A, B...; NULL: their threads */
  guint32 first;        /* the functions to give, */
  guint32 limit;        /* where 0 is all */
} HvScalingQuestion;

typedef struct {
  guint n_runs; /* by size, so the first is the base */
  guint runs[HV_MAX_COMPARED_RUNS];
  guint32 sizes[HV_MAX_COMPARED_RUNS];

  guint32 n_functions; /* all that have a cost */
  /* Row 0 is the whole run. Then come the functions that were asked for, by their loss in the largest run. */
  guint32 n_rows;
  HvFunctionId *functions;
  double *means;  /* n_rows x n_runs: the cost over the size */
  double *losses; /* likewise; NaN in a run whose total is 0 */
} HvScaling;

/* HV_ERROR_INVALID says why there is no such table. */
HvScaling *hv_scaling_read (HvProfile *profile, const HvScalingQuestion *question, GCancellable *cancellable,
                            GError **error);
void hv_scaling_free (HvScaling *self);

/* Like "Strong scaling of time from 4 to 16, exclusive: efficiency 82.0%". */
char *hv_scaling_dup_title (const HvScaling *self, const HvScalingQuestion *question, HvDb *db);

#define HV_SCALING_LEGEND                                                                                    \
  "Costs are means over the threads; a loss is the share of a run that ideal scaling would save"

/* Whether the runs differ in size, as they do in a study of scaling. */
static inline gboolean
hv_scaling_grows (const HvScaling *self)
{
  return self->sizes[0] < self->sizes[self->n_runs - 1];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvScaling, hv_scaling_free)
