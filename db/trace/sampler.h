/* Reads the rows of one picture, location after location. One for each thread. */
#pragma once

#include "db/trace/trace.h"

typedef struct _HvSampler HvSampler;

/* There must be pixels. Where they cover dozens of changes each, cells of up to `blur` pixels will do, which
 * divides the most that a row costs by as much. */
HvSampler *hv_sampler_new (HvDb *db, const HvPixels *pixels, guint blur);
void hv_sampler_free (HvSampler *self);

/* What hv_trace_sample_contexts() gives, as spans whose values are contexts, at a cost that depends on their
 * number and not on that of the pixels. The caller may change them; they last until the next call. */
HvPixelSpan *hv_sampler_read (HvSampler *self, HvLocationId location, guint *n_spans, GError **error);

/* Caches what the first picture of all locations needs to find its chunks, unless they are too many. A
 * failure is left for that picture to report. */
void hv_sampler_prepare (HvDb *db, GCancellable *cancellable);

/* Writes each pixel's value. */
void hv_pixel_spans_expand (const HvPixelSpan *spans, guint n, guint32 *values);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvSampler, hv_sampler_free)
