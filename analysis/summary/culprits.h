/* The few processes that have most of a cost, and the words for them. Arrays have an entry for each process.
 * Private to analysis/summary/. */
#pragma once

#include "analysis/summary/survey.h"

typedef struct {
  guint8 *flags;
  guint n;          /* 0 when it takes more than half of all */
  const char *text; /* "ranks 2-3"; NULL then */
  guint foremost;   /* the one with most */
} HvCulprits;

/* Those with most of `of_process`, which their `times` cause. */
HvCulprits hv_culprits_find (HvSurvey *survey, const double *of_process, const double *times);
void hv_culprits_clear (HvCulprits *self);

/* "radiation takes 50 ms on rank 2, and no time on the others." `times` are per thread. */
const char *hv_culprits_compare (HvSurvey *survey, const char *name, const double *times,
                                 const HvCulprits *culprits);
/* The longest call of `frame` on the foremost, in the timeline. No link where there is no such call, or where
 * it has MPI calls in it: it would then span the waits of many steps. */
HvSummaryLink hv_culprits_link_longest (HvSurvey *survey, const HvCulprits *culprits, HvContextId frame,
                                        const char *metric);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvCulprits, hv_culprits_clear)
