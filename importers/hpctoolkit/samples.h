/* Traces of both generations: for each thread, an array of (64-bit time, 32-bit id). */
#pragma once

#include "base/file.h"
#include "importers/hpctoolkit/id-map.h"
#include "importers/hpctoolkit/scopes.h"

#define HV_SAMPLE_SIZE 12
#define HV_TRACE_MAGIC "HPCRUN-trace______"

typedef struct {
  const char *path;
  guint64 offset;
  guint64 n_samples;
  gsize record_size; /* at least HV_SAMPLE_SIZE */
  HvLocationId location;
  guint64 tick; /* its unit of time, in the ticks of the whole trace */
} HvSampleLine;

/* Sets all but the location from the .hpctrace file that takes `size` bytes from the line's `offset` on.
 * `names_functions`, which may be NULL, tells whether its records mean whole functions, as a GPU's do. */
gboolean hv_sample_line_read_header (HvSampleLine *line, const HvFile *file, guint64 size,
                                     gboolean *names_functions, GError **error);

typedef struct {
  const GArray *lines; /* HvSampleLine, no two of one location */
  gboolean big_endian;
  guint64 ticks_per_second;

  /* The frame that an id names in the worker's line: HV_ROOT for idle, HV_NONE when it is unknown. */
  HvContextId (*find_frame) (guint32 id, guint worker, gpointer data);
  gpointer data;
  /* May be NULL. The worker is about to read that line. */
  HvJobFunc begin_line;
  /* Told of a line that is left out for its impossible times. When NULL, such a line is an error. */
  void (*skip_line) (gsize line, gpointer data);
} HvSamples;

/* In a database, all lines share their ids. */
typedef struct {
  const HvIdMap *ids; /* to HvScopeId */
  const HvScopes *scopes;
} HvSampleScopes;

/* A `find_frame` whose data is an HvSampleScopes. */
HvContextId hv_sample_scopes_find_frame (guint32 id, guint worker, gpointer data);

gboolean hv_hpctoolkit_add_samples (HvWriter *writer, const HvSamples *samples, GError **error);
