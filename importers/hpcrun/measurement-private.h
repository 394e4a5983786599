/* The state of an import, which the passes over the profiles and over the traces share. */
#pragma once

#include "db/sharing.h"
#include "importers/hpcrun/contexts.h"
#include "importers/hpcrun/metric-tables.h"

/* What is kept of a profile between the passes. */
typedef struct {
  char *path;
  guint folder;
  GError *fault; /* why it is skipped; the rest is then not set */
  guint version;
  char *program;
  double end_time; /* in seconds since 1970 */
  HvThread thread;
  HvMetricTable *metrics;
} HvHpcrunMember;

/* One thread's. */
typedef struct {
  HvProfileFile *profile;
  GArray *steps; /* the number in the call paths for each of the profile's */
  HvValueSink *sink;
} HvWorkspace;

typedef struct {
  HvWriter *writer;
  HvJob *job;
  GArray *members;
  HvTeamShare share; /* those of them that this process reads */
  GPtrArray *traces; /* paths */
  HvWorkspace *workspaces;
  HvMetricTables *metrics;
  HvHpcrunPaths paths;
  HvContexts contexts;
} HvMeasurement;

/* Reads a profile into the worker's space once more, after the call paths are complete. */
HvWorkspace *hv_measurement_read_again (HvMeasurement *self, const HvHpcrunMember *member, guint worker,
                                        GError **error);
gboolean hv_measurement_add_traces (HvMeasurement *measurement, GError **error);

/* 02.00 counts microseconds, until development versions changed to nanoseconds without saying so. */
static inline guint64
hv_measurement_get_ns_per_tick (guint version, guint64 time)
{
  return version == 2 && time < G_GUINT64_CONSTANT (10000000000000000) ? 1000 : 1;
}
