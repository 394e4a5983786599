/* Shared by run.c, which makes the profile and has the metrics; run-scope.c, which has what the profile is
 * made for; run-selection.c, which passes on what views tell each other; and run-analysis.c. */
#pragma once

#include "views/common/asker.h"
#include "views/common/recipe.h"
#include "views/common/run.h"

struct _HvRun {
  GObject parent;
  char *path;
  const HvLoadOptions *options;
  HvState *state;

  HvDb *base; /* without the user's metrics */
  HvProfile *profile;
  HvRecipe *made;   /* what the profile was made from */
  HvRecipe *wanted; /* ahead of that while the asker is busy */
  gboolean metrics_stale;
  char *metric_to_select;
  char *awaited_metric; /* to select once the trace is analysed */
  HvAsker *asker, *analyser;
  guint head_start; /* a source that starts the analysis */
  HvJob *analysis;  /* NULL unless it is under way */
  GError *analysis_error;
  GPtrArray *problems; /* not yet reported */

  HvTraceInfo trace;
  guint range_pause; /* a source: the range has changed, and no profile is being made for it yet */
  gint64 cursor;
  HvGrouping *grouping;

  HvMeasure measure;
  HvTarget *target;
  gconstpointer selector;
  guint reveal_request;
  guint n_reveal_requests;

  char *search_text;
  guint32 match_index;
  guint32 n_matches;
};

/* Starts on the profile for `wanted`. */
void hv_run_remake_profile (HvRun *self);
void hv_run_start_analysis (HvRun *self);
void hv_run_clear_analysis (HvRun *self);
