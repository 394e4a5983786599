/* The table of all that `hpcview render` draws is in render.c. Each entry is a family of views that share
 * their options. */
#pragma once

#include "cli/options.h"
#include "db/profile/profile.h"
#include "db/statistics/grouping.h"
#include "views/chart/chart.h"

typedef struct {
  const char *view;
  HvProfile *profile; /* its scope has the chosen locations and range */
  HvViewport viewport;
  gboolean is_sized; /* by --size; otherwise a chart may choose its height */
  const HvTheme *theme;
  const char *metric; /* these two may be NULL */
  const char *search;
  GStrv groups; /* these two are NULL without --group */
  HvGrouping *grouping;
  GCancellable *cancellable;
} HvRenderJob;

typedef struct {
  /* Appends each view's name, with a bar before it. */
  void (*list_views) (GString *names);
  /* The options are a struct that starts as zeros. Setting any for another family's view is an error. */
  gsize options_size;
  void (*add_options) (HvParser *parser, gpointer options);
  /* Called before the run is opened, so the job has no profile and no grouping yet. */
  gboolean (*check) (const HvRenderJob *job, gconstpointer options, GError **error);
  HvChart *(*make) (const HvRenderJob *job, gconstpointer options, GError **error);
} HvRenderFamily;

extern const HvRenderFamily hv_render_profile;
extern const HvRenderFamily hv_render_threads;
extern const HvRenderFamily hv_render_timeline;
extern const HvRenderFamily hv_render_statistics;
