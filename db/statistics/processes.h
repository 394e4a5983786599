/* The process summary: how each thread, rank or node spent its exclusive cost. */
#pragma once

#include "db/profile/profile.h"
#include "db/statistics/grouping.h"
#include "db/statistics/parties.h"

typedef struct {
  HvMetricId metric;    /* one that adds up; see hv_profile_get_time_metric() */
  HvGrouping *grouping; /* NULL: the columns are functions */
  HvPartyLevel level;
  guint32 max_columns; /* the costliest get one each, and the rest share one more; 0: no limit */
  guint32 max_rows;    /* with more parties than this, similar ones share a row; 0: no limit */
} HvProcessQuestion;

typedef struct {
  const guint32 *members; /* parties, ascending */
  guint32 n_members;
  const double *costs; /* for each column, the mean over the members */
  double total;        /* of `costs` */
} HvProcessRow;

typedef struct {
  HvParties *parties;
  guint32 n_columns;
  guint32 *columns; /* functions or groups, the costliest first; a last one of HV_NONE is the rest */
  guint32 n_rows;
  HvProcessRow *rows; /* in the order of their first members */

  /* What the rows point into. */
  guint32 *members;
  double *costs;
} HvProcessSummary;

HvProcessSummary *hv_summarise_processes (HvProfile *profile, const HvProcessQuestion *question,
                                          GCancellable *cancellable, GError **error);
void hv_process_summary_free (HvProcessSummary *self);

HvLocationSet *hv_process_summary_dup_locations (const HvProcessSummary *self, guint32 row);
/* A party's name, or for several a list like "0-63,128-191"; `max_length` is as for hv_dup_rank_list(). */
char *hv_process_summary_dup_name (const HvProcessSummary *self, guint32 row, gsize max_length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvProcessSummary, hv_process_summary_free)
