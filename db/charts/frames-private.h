/* A summed metric at every frame of a profile: what the flame graph and the call graph start from. */
#pragma once

#include "db/comparison/comparison.h"
#include "db/profile/profile.h"

typedef struct {
  const HvTree *tree;
  guint32 n_functions;
  const double *own; /* a frame's exclusive cost; for loops and lines it means nothing */
  const double *inclusive;
  /* The sum of the magnitudes of `own` in the subtree. Unlike the inclusive cost when some costs are
   * negative, it never grows from parent to child, so it can be a width. */
  const double *size;
  gboolean has_negative;

  /* NULL but for a change: */
  const double *own_baseline, *baseline; /* the costs in run A */
  const double *own_size;

  /* What those point into. */
  HvCosts *costs;
  double *derived;
  double *magnitudes;
} HvFrames;

/* Fails with HV_ERROR_INVALID when the metric is not a sum, not known or zero everywhere; `chart` names what
 * cannot be drawn then. The measure's flavour is ignored. */
HvFrames *hv_frames_read (HvProfile *profile, HvMeasure measure, const char *chart, GCancellable *cancellable,
                          GError **error);
/* The costs are differences, and a size is that in both runs together, so what only one has is there too. */
HvFrames *hv_frames_read_change (HvProfile *profile, const HvChange *change, gboolean own, const char *chart,
                                 GCancellable *cancellable, GError **error);
void hv_frames_free (HvFrames *self);

/* The first frame at or after `from`, or `end`. With `from` at c + 1 and then at the end of each frame found,
 * it lists the callees of c, through its loops and lines. */
static inline HvContextId
hv_frames_find (const HvTree *tree, HvContextId from, HvContextId end)
{
  while (from < end && !hv_context_kind_is_frame (tree->kind[from]))
    from++;
  return from;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvFrames, hv_frames_free)
