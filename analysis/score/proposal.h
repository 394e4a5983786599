/* Which regions to filter: those that fill the buffer with calls too short to be worth their records. */
#pragma once

#include "analysis/score/score.h"

typedef struct {
  double min_percent;    /* of the largest buffer that remains */
  gint64 max_visit_time; /* in nanoseconds */
} HvScoreLimits;

#define HV_SCORE_DEFAULT_LIMITS ((HvScoreLimits){1, 1000})

gboolean hv_score_proposes (const HvScore *score, const HvScoreRegion *region, HvScoreLimits limits);
guint hv_score_count_proposed (const HvScore *score, HvScoreLimits limits);

/* The text of a filter that does what `base`, the score's own, does, and excludes the proposed regions too.
 * `base` may be NULL. */
char *hv_score_propose (const HvScore *score, const char *base, HvScoreLimits limits);
