/* What all parts of a summary start from, and their ways to read more and to write. Private to
 * analysis/summary/.
 *
 * The cost is the run's time in seconds, or failing that its first metric. A read that fails gives zeros and
 * leaves its error in the survey, which is checked once at the end. */
#pragma once

#include "analysis/summary/activities.h"
#include "analysis/summary/summary.h"
#include "analysis/trace/outcome.h"
#include "db/profile/profile.h"
#include "db/trace/trace.h"

#include <math.h>

#define HV_LIST_LENGTH 5

/* The share of the run that a finding must be able to save: of sheer waste, and of what has to be done. */
#define HV_NOTABLE_WASTE 0.05
#define HV_NOTABLE_COST 0.15

typedef struct {
  HvLocationId master; /* its first thread */
  guint n_threads;
} HvProcess;

typedef struct {
  HvSummary *summary;
  HvDb *db;
  HvProfile *profile;
  const HvTree *tree;
  GCancellable *cancellable;
  GError *error;

  HvTraceInfo trace;
  HvOutcome *outcome; /* NULL but for an analysed trace of calls */
  HvActivities activities;

  /* Threads are the CPU's locations, without those that a library keeps asleep in the background. */
  const HvLocation *locations;
  guint32 n_locations;
  guint32 *process; /* of each location; HV_NONE for one that is no such thread */
  HvProcess *processes;
  guint n_processes, n_threads, n_helpers, n_streams;

  HvMetricId metric;      /* of the cost; may be HV_NONE */
  const char *name;       /* of that metric */
  const char *unit;       /* of the cost */
  double factor;          /* from the metric to the cost */
  gboolean measures_time; /* seconds or cycles */
  double *cost;           /* of each context itself, on the threads */
  double *by_location;    /* see hv_survey_on_location(); NULL when only sums are known */
  double total;           /* of all threads */
  double elapsed;         /* NaN when it is not known */
  double window;          /* the same, without MPI's start and end */
} HvSurvey;

HvSurvey *hv_survey_new (HvDb *db, gboolean is_analysed, HvSummary *summary, GCancellable *cancellable,
                         GError **error);
void hv_survey_free (HvSurvey *self);

/* What rounding leaves of equal sums is 0. */
static inline double
hv_subtract (double a, double b)
{
  return fabs (a - b) > 1e-9 * fabs (a) ? a - b : 0;
}

static inline gboolean
hv_survey_is_doing (const HvSurvey *self, HvContextId context, HvDoings doings)
{
  return (1u << self->activities.doing[context] & doings) != 0;
}

static inline gboolean
hv_survey_has_mpi (const HvSurvey *self)
{
  return self->activities.has_mpi || self->trace.n_messages > 0 || self->trace.n_collectives > 0;
}

/* The cost of some activities: on all threads, on one location, and there only inside parallel regions. */
double hv_survey_sum (const HvSurvey *self, HvDoings doings);
double hv_survey_on_location (const HvSurvey *self, HvLocationId location, HvDoings doings);
double hv_survey_in_parallel (const HvSurvey *self, HvLocationId location);
/* The same on the mean process's first thread. */
double hv_survey_on_masters (const HvSurvey *self, HvDoings doings);

/* --- reading.c. Metrics go by their exact names; one that the run lacks reads as zeros. --- */

/* NULL when the run lacks it or it is empty. */
const HvMetric *hv_survey_find (const HvSurvey *self, const char *metric);
double hv_survey_get_total (const HvSurvey *self, const char *metric);
/* Each context's own value: added to `values` times `factor`, or in a new array. */
void hv_survey_add (HvSurvey *self, const char *metric, double factor, double *values);
double *hv_survey_read (HvSurvey *self, const char *metric);
/* The cost of each context itself, on all locations. */
double *hv_survey_read_cost (HvSurvey *self);
/* The cost with a row of locations for each key. `keys` has one for each context, or HV_NONE. NULL when only
 * sums are known. */
double *hv_survey_spread (HvSurvey *self, const guint32 *keys, guint32 n_keys);
/* Adds a function's own value to `values`, which has one for each process. */
void hv_survey_add_by_process (HvSurvey *self, const char *metric, HvFunctionId function, double *values);

typedef enum {
  HV_BY_FUNCTION,
  HV_BY_SITE,
} HvTallyKind;

/* The sum over the contexts of one function or call site. */
typedef struct {
  HvTallyKind kind;
  HvDoings doings;
  guint32 key;
  HvContextId context; /* the frame or call that has most of it */
  double value;
} HvSurveyTally;

/* At most `limit` HvSurveyTally of the contexts with these activities, the greatest first; all are positive.
 */
GArray *hv_survey_tally (const HvSurvey *self, const double *values, HvTallyKind kind, HvDoings doings,
                         guint limit);
/* The first of those, or one whose value is 0. */
HvSurveyTally hv_survey_find_top (const HvSurvey *self, const double *values, HvTallyKind kind,
                                  HvDoings doings);
/* Other values, summed over the same contexts. */
double hv_survey_sum_like (const HvSurvey *self, const HvSurveyTally *tally, const double *values);
/* The line of a function that has most of these values, summed over all call paths: one of its contexts, or
 * HV_NONE if none of its lines has any. */
HvContextId hv_survey_find_hottest_line (const HvSurvey *self, const double *values, HvFunctionId function,
                                         double *cost);

/* --- writing.c. Texts belong to the summary. --- */

const char *hv_survey_print (HvSurvey *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
const char *hv_survey_amount (HvSurvey *self, double cost);
const char *hv_survey_name (HvSurvey *self, HvContextId context);
/* "MPI_Recv in exchange" */
const char *hv_survey_name_call (HvSurvey *self, HvContextId call);
/* Where a frame's function is defined, and where a call is made. NULL when that is not known. */
const char *hv_survey_place (HvSurvey *self, HvContextId frame);
const char *hv_survey_place_call (HvSurvey *self, HvContextId call);
/* "rank 2", with the thread where the process has several. */
const char *hv_survey_name_location (HvSurvey *self, HvLocationId location);
/* To a context in the top-down tree; with `metric` NULL, of the cost. */
HvSummaryLink hv_survey_link (HvSurvey *self, const char *metric, HvContextId context);
/* To the timeline around a stretch, with the call of `frame` on `location` marked. */
HvSummaryLink hv_survey_link_moment (HvSurvey *self, const char *metric, HvContextId context,
                                     HvTimeRange range, HvLocationId location, HvContextId frame);

/* Rows go to the card that was begun last. A row stays where it is until the next is added. */
void hv_survey_begin_card (HvSurvey *self, HvSummaryCard card);
HvSummaryRow *hv_survey_add_figure (HvSurvey *self, const char *key, const char *name, double value,
                                    const char *unit);
/* A cost, with its share of `whole`. It is quiet when it is next to nothing. */
HvSummaryRow *hv_survey_add_part (HvSurvey *self, const char *key, const char *name, double cost,
                                  double whole, HvTone tone);
HvSummaryRow *hv_survey_add_item (HvSurvey *self, const char *name, double value, double whole, HvTone tone);
/* The same with the name, place and link of a function or call site. */
HvSummaryRow *hv_survey_add_tally (HvSurvey *self, const HvSurveyTally *tally, const char *metric,
                                   double whole, HvTone tone);
void hv_survey_remark (HvSurvey *self, const char *sentence);

gboolean hv_survey_is_notable (const HvSurvey *self, double saving, double share);
void hv_survey_add_finding (HvSurvey *self, HvFinding finding);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSurvey, hv_survey_free)
