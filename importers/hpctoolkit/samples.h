/* Traces of both generations: for each thread, an array of (64-bit time, 32-bit id). */
#pragma once

#include "importers/hpctoolkit/id-map.h"
#include "importers/hpctoolkit/scopes.h"

#define HV_SAMPLE_SIZE 12

typedef struct {
  const char *path;
  guint64 offset;
  guint64 n_samples;
  gsize record_size; /* at least HV_SAMPLE_SIZE */
  HvLocationId location;
} HvSampleLine;

typedef struct {
  const GArray *lines; /* HvSampleLine, no two of one location */
  gboolean big_endian;
  guint64 ticks_per_second;
  const HvIdMap *ids; /* to HvScope */
  const HvScopes *scopes;
} HvSamples;

gboolean hv_hpctoolkit_add_samples (HvWriter *writer, const HvSamples *samples, GError **error);
