/* Where the results of an analysis join the rest of db/. */
#pragma once

#include "db/waits/analysed.h"

/* The property of a file that has results. */
#define HV_ANALYSIS_PROPERTY "analysis"

/* What all HvDbs of one open file share. */
typedef struct {
  GMutex lock;
  GCond finished;
  HvJob *running;
  HvAnalyseFunc analyse;
  char *path;
  guint n_threads;
  HvDb *results;
  HvDb *(*delegate) (HvDb *db, HvJob *job, GError **error);
} HvAnalysisState;

HvAnalysisState *hv_db_get_analysis_state (HvDb *self);
void hv_analysis_state_init (HvAnalysisState *self);
void hv_analysis_state_clear (HvAnalysisState *self);

/* The database that holds the results: `db` itself, another one, or NULL before the analysis. */
HvDb *hv_db_get_results (HvDb *db);
/* The one that holds a stored metric's values. */
HvDb *hv_db_get_holder (HvDb *db, HvMetricId stored);
/* The same file with other metrics, which it copies. */
HvDb *hv_db_replace_metrics (HvDb *self, const HvMetric *metrics, guint32 n, GError **error);
