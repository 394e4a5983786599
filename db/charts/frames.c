#include "db/charts/frames-private.h"

#include "base/error.h"
#include "db/profile/given.h"

#include <math.h>

/* The sums of `own`, or of its magnitudes, over the frames of each subtree. */
static void
add_up (const HvFrames *self, gboolean magnitudes, double *sums)
{
  const HvTree *tree = self->tree;

  for (HvContextId c = 0; c < tree->n; c++) {
    double own = hv_context_kind_is_frame (tree->kind[c]) ? self->own[c] : 0;

    sums[c] = magnitudes ? fabs (own) : own;
  }
  for (HvContextId c = tree->n - 1; c > HV_ROOT; c--)
    sums[tree->parent[c]] += sums[c];
}

/* A stored metric is used where it lies: copying it would take longer than drawing the chart. */
static gboolean
read_costs (HvFrames *self, HvProfile *profile, HvMeasure measure, GCancellable *cancellable, GError **error)
{
  gsize n = self->tree->n;

  if (!measure.own && hv_db_get_metrics (hv_profile_get_db (profile), NULL)[measure.metric].formula == NULL &&
      !hv_profile_gives_contexts (profile)) {
    self->costs = hv_profile_read_costs (profile, measure.metric, cancellable, error);
    if (self->costs == NULL)
      return FALSE;
    self->own = self->costs->exclusive;
    self->inclusive = self->costs->inclusive;
    return TRUE;
  }

  self->derived = g_new (double, 2 * n);
  self->own = self->derived;
  self->inclusive = self->derived + n;
  measure.flavour = HV_EXCLUSIVE;
  if (!hv_profile_read_contexts (profile, measure, NULL, n, self->derived, cancellable, error))
    return FALSE;
  add_up (self, FALSE, self->derived + n);
  return TRUE;
}

static void
find_sizes (HvFrames *self)
{
  HvContextId c = 0;

  while (c < self->tree->n && self->own[c] >= 0)
    c++;
  self->size = self->inclusive;
  if (c == self->tree->n)
    return;

  self->magnitudes = g_new (double, self->tree->n);
  self->size = self->magnitudes;
  add_up (self, TRUE, self->magnitudes);
  /* Costs that were stored as differences are often negative by a rounding error. */
  self->has_negative = self->size[HV_ROOT] - self->inclusive[HV_ROOT] > self->size[HV_ROOT] * 1e-6;
}

HvFrames *
hv_frames_read (HvProfile *profile, HvMeasure measure, const char *chart, GCancellable *cancellable,
                GError **error)
{
  HvDb *db = hv_profile_get_db (profile);
  const HvMetric *metric = &hv_db_get_metrics (db, NULL)[measure.metric];

  if (metric->aggregation != HV_AGGREGATE_SUM) {
    hv_fail (error, HV_ERROR_INVALID,
             "\"%s\" is not a sum, so it has no %s: choose a metric whose values add up", metric->title,
             chart);
    return NULL;
  }

  g_autoptr (HvFrames) self = g_new0 (HvFrames, 1);
  self->tree = hv_profile_get_tree (profile);
  hv_db_get_functions (db, &self->n_functions);
  if (!read_costs (self, profile, measure, cancellable, error))
    return NULL;
  find_sizes (self);

  double size = self->size[HV_ROOT];
  if (size == 0 || !isfinite (size)) {
    hv_fail (error, HV_ERROR_INVALID, "\"%s\" is %s, so there is no %s", metric->title,
             size == 0      ? "zero everywhere in this scope"
             : isnan (size) ? "not known in this scope"
                            : "too large to add up",
             chart);
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
hv_frames_free (HvFrames *self)
{
  g_clear_pointer (&self->costs, hv_costs_unref);
  g_free (self->derived);
  g_free (self->magnitudes);
  g_free (self);
}
