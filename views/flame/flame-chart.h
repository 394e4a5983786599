/* A flame graph, with the whole run at the top. */
#pragma once

#include "db/charts/flame.h"
#include "db/outline/outline.h"
#include "views/chart/chart.h"

typedef struct {
  HvMeasure measure;
  gboolean inverted;
  HvFlamePlace zoom;
  const char *search;       /* may be NULL */
  const HvTarget *selected; /* its boxes are outlined; may be NULL */
} HvFlameOptions;

HvChart *hv_flame_chart_new (HvProfile *profile, const HvFlameOptions *options, HvViewport viewport,
                             GCancellable *cancellable, GError **error);

/* The chart's items are the flame's boxes. */
const HvFlame *hv_flame_chart_get_flame (const HvChart *chart);
HvProfile *hv_flame_chart_get_profile (const HvChart *chart);
/* What a box stands for in the other views; NULL for gathered boxes. */
HvTarget *hv_flame_chart_dup_target (const HvChart *chart, guint item);
