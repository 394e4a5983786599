/* What tracing a run with Score-P would take, estimated from its visits as scorep-score does it. */
#pragma once

#include "analysis/score/classes.h"
#include "analysis/score/filter.h"
#include "base/units.h"

/* The most that SCOREP_TOTAL_MEMORY can be. */
#define HV_SCORE_MAX_MEMORY ((double) G_MAXUINT32)

typedef struct {
  double bytes;   /* of all processes */
  double max_buf; /* of the process that has most */
  double visits;
  double hits; /* samples */
  double time; /* exclusive, in seconds */
} HvScoreCost;

typedef enum {
  HV_SCORE_KEPT,
  HV_SCORE_FIXED, /* no filter removes it */
  HV_SCORE_EXCLUDED_BY_NAME,
  HV_SCORE_EXCLUDED_BY_FILE, /* which no rule for its name undoes */
} HvScoreState;

static inline gboolean
hv_score_state_is_excluded (HvScoreState state)
{
  return state >= HV_SCORE_EXCLUDED_BY_NAME;
}

typedef struct {
  HvFunctionId function;
  const char *name; /* these three are the database's */
  const char *mangled;
  const char *file;
  HvScoreClass type;
  HvScoreState state;
  HvScoreCost cost;
} HvScoreRegion;

/* Sets its three texts, given its function. */
void hv_score_region_find_names (HvScoreRegion *self, HvDb *db);

typedef struct {
  gboolean has_hits;
  guint most_locations; /* of one process */
  HvScoreCost classes[HV_N_SCORE_CLASSES];
  HvScoreCost remaining[HV_N_SCORE_CLASSES]; /* with the filter */
  GArray *regions;                           /* the HvScoreRegion that have records, by falling max_buf */
} HvScore;

/* Whether the run has visits for each location. */
gboolean hv_score_applies (HvDb *db);

/* `filter` may be NULL. `n_counters` hardware counters would be read at every enter and leave. */
HvScore *hv_score_new (HvDb *db, const HvScoreFilter *filter, guint n_counters, GCancellable *cancellable,
                       GError **error);
void hv_score_free (HvScore *self);

/* The SCOREP_TOTAL_MEMORY that avoids flushes, with the filter. */
double hv_score_get_memory (const HvScore *self);
/* "4097kB": rounded up, and as Score-P's variables take it. */
HvNumberText hv_score_format_size (double bytes);
/* "12,362" */
HvNumberText hv_score_format_count (double count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvScore, hv_score_free)
