#include "db/charts/frames-private.h"

#include "base/error.h"

#include <math.h>

static void
add_up (HvFrames *self)
{
  const HvTree *tree = self->tree;

  self->caller[HV_ROOT] = HV_NONE;
  self->own[HV_ROOT] = self->inclusive[HV_ROOT] = self->size[HV_ROOT] = 0;
  for (HvContextId c = 1; c < tree->n; c++) {
    HvContextId parent = tree->parent[c];

    if (!hv_context_kind_is_frame (tree->kind[c]) || !isfinite (self->own[c]))
      self->own[c] = 0;
    self->inclusive[c] = self->own[c];
    self->size[c] = fabs (self->own[c]);
    self->caller[c] = hv_context_kind_is_frame (tree->kind[parent]) ? parent : self->caller[parent];
  }
  for (HvContextId c = tree->n - 1; c > HV_ROOT; c--) {
    self->inclusive[tree->parent[c]] += self->inclusive[c];
    self->size[tree->parent[c]] += self->size[c];
  }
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
  self->own = g_new (double, self->tree->n);
  self->inclusive = g_new (double, self->tree->n);
  self->size = g_new (double, self->tree->n);
  self->caller = g_new (HvContextId, self->tree->n);
  hv_db_get_functions (db, &self->n_functions);

  measure.flavour = HV_EXCLUSIVE;
  if (!hv_profile_read_contexts (profile, measure, NULL, self->tree->n, self->own, cancellable, error))
    return NULL;
  add_up (self);
  if (self->size[HV_ROOT] == 0 || !isfinite (self->size[HV_ROOT])) {
    hv_fail (error, HV_ERROR_INVALID, "\"%s\" is %s, so there is no %s", metric->title,
             self->size[HV_ROOT] == 0 ? "zero everywhere in this scope" : "too large to add up", chart);
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
hv_frames_free (HvFrames *self)
{
  g_free (self->own);
  g_free (self->inclusive);
  g_free (self->size);
  g_free (self->caller);
  g_free (self);
}
