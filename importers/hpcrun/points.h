/* The distinct instructions of all call paths, each resolved once into the contexts that it stands for. */
#pragma once

#include "importers/hpcrun/call-paths.h"
#include "importers/importer.h"

typedef struct {
  guint32 first_spec, n_specs; /* a frame, then the loops and inlined calls in it */
  HvStringId file;
  guint32 line;
  gboolean has_line;
  gboolean idle;
} HvResolvedPoint;

typedef struct {
  HvResolvedPoint
      *points;       /* by the module's path, then by address: an order that does not depend on timing */
  guint32 *point_of; /* for each step of the call paths */
  GArray *specs;     /* HvContextSpec, without the parent or the first frame's call site */
} HvPoints;

/* Gives the writer the functions. `measured` is when the measurement ended, in seconds since 1970. */
gboolean hv_points_init (HvPoints *self, const HvHpcrunPaths *paths, const HvImportRequest *request,
                         double measured, HvWriter *writer, GError **error);
void hv_points_clear (HvPoints *self);
