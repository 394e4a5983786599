/* Functions by thread, as ParaProf shows them: a stacked bar for each thread, or a heat map. */
#pragma once

#include "db/statistics/threads.h"
#include "views/chart/chart.h"

typedef enum {
  HV_THREAD_BARS,
  HV_THREAD_MAP,
} HvThreadDisplay;

typedef struct {
  HvThreadDisplay display;
  HvMeasure measure;
  HvMetricId second;        /* of the map, or HV_NONE */
  gboolean second_is_color; /* and the first is the size; otherwise the other way round */
  gboolean normalised;      /* each bar fills the width; each function of the map has its own scale */
  HvFunctionId selected;    /* or HV_NONE */
} HvThreadOptions;

/* `earlier` may be NULL, or a chart of the same profile, whose figures are used again if they fit. */
HvChart *hv_thread_chart_new (HvProfile *profile, const HvThreadOptions *options, const HvChart *earlier,
                              HvViewport viewport, GCancellable *cancellable, GError **error);

/* HV_NONE for the name of a thread, and for the part of all other functions. */
HvFunctionId hv_thread_chart_get_function (const HvChart *chart, guint item);
/* The threads that an item names; NULL for any other item. */
HvLocationSet *hv_thread_chart_dup_locations (const HvChart *chart, guint item);
