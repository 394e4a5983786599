/* A run's score with a filter, worked out where the run lies. */
#pragma once

#include "analysis/score/score.h"
#include "remote/procedure.h"

#define HV_SCORE_MAX_LISTED 200

typedef struct {
  HvScore *score;    /* with the first HV_SCORE_MAX_LISTED regions only */
  guint32 n_regions; /* all */
  char *filter;      /* the text that was applied */
} HvScoreAnswer;

extern const HvProcedure hv_score_procedure;

/* With `propose`, the proposed regions are added to the filter. */
HvScoreAnswer *hv_fetch_score (HvDb *db, const char *filter, gboolean propose, GCancellable *cancellable,
                               GError **error);
void hv_score_answer_free (HvScoreAnswer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvScoreAnswer, hv_score_answer_free)
