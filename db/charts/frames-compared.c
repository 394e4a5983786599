#include "db/charts/frames-private.h"

#include <math.h>

static void
combine (HvFrames *self, const HvFrames *before, const HvFrames *after)
{
  gsize n = self->tree->n;
  double *values = self->derived = g_new (double, 4 * n);
  double *sizes = self->magnitudes = g_new (double, 2 * n);

  for (gsize c = 0; c < n; c++) {
    values[c] = after->own[c] - before->own[c];
    values[n + c] = after->inclusive[c] - before->inclusive[c];
    values[2 * n + c] = before->own[c];
    values[3 * n + c] = before->inclusive[c];
    sizes[c] = fabs (before->own[c]) + fabs (after->own[c]);
    sizes[n + c] = before->size[c] + after->size[c];
  }
  self->own = values;
  self->inclusive = values + n;
  self->own_baseline = values + 2 * n;
  self->baseline = values + 3 * n;
  self->own_size = sizes;
  self->size = sizes + n;
  self->has_negative = before->has_negative || after->has_negative;
}

HvFrames *
hv_frames_read_change (HvProfile *profile, const HvChange *change, gboolean own, const char *chart,
                       GCancellable *cancellable, GError **error)
{
  g_autoptr (HvFrames) before =
      hv_frames_read (profile, (HvMeasure){change->before, .own = own}, chart, cancellable, error);
  g_autoptr (HvFrames) after =
      before != NULL
          ? hv_frames_read (profile, (HvMeasure){change->after, .own = own}, chart, cancellable, error)
          : NULL;
  if (after == NULL)
    return NULL;

  HvFrames *self = g_new0 (HvFrames, 1);
  self->tree = before->tree;
  self->n_functions = before->n_functions;
  combine (self, before, after);
  return self;
}
