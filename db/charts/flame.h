/* The boxes of a flame graph that are in sight. Level 0 is the whole run.
 *
 * Upright, a box is a frame of the top-down tree, and loops and lines count to the frame around them.
 * Inverted, level 1 has each function's exclusive cost, and the levels below split it by caller.
 *
 * For the difference or the ratio of two runs, a box is as wide as its cost in both together, and its value
 * is the difference. */
#pragma once

#include "db/profile/profile.h"

/* Names a box. Upright, the context alone does. Inverted, it is the chain of `level` functions that starts at
 * the context and goes on with its callers. All zeros is the whole run. */
typedef struct {
  HvContextId context;
  guint32 level;
} HvFlamePlace;

typedef struct {
  HvMeasure measure; /* its flavour is ignored */
  gboolean inverted;
  HvFlamePlace zoom; /* the box that takes the whole width */
  double min_width;  /* narrower boxes of one parent are gathered into one; above 0 */
  guint32 first_level;
  guint32 n_levels;
  const char *search; /* a part of a function's name, in any case; may be NULL */
} HvFlameQuestion;

typedef struct {
  HvFlamePlace place;    /* of gathered boxes: their parent's context, and their own level */
  HvFunctionId function; /* HV_NONE for the whole run and for gathered boxes */
  guint32 n_gathered;    /* 0 for an ordinary box */
  gboolean matched;      /* by the search; for gathered boxes, something in them is */
  double start, width;   /* fractions of the whole width */
  double value;
  double own;      /* the part of the value that no box below it has */
  double baseline; /* of a change: the cost in run A */
} HvFlameBox;

typedef struct {
  GArray *boxes; /* HvFlameBox, by level and then from the left; siblings from the widest */
  HvFlamePlace zoom;
  guint32 n_levels; /* inverted, only as far as a screen beyond the levels asked for */
  double total;
  double baseline;       /* of the whole run */
  guint32 n_matches;     /* frames */
  double matched;        /* the cost of all stacks that hold a match, each counted once */
  gboolean has_negative; /* widths are then sums of magnitudes, and not the values */
} HvFlame;

/* HV_ERROR_INVALID says why the metric has no flame graph. */
HvFlame *hv_flame_read (HvProfile *profile, const HvFlameQuestion *question, GCancellable *cancellable,
                        GError **error);
void hv_flame_free (HvFlame *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvFlame, hv_flame_free)
