/* What the parts of the Cube importer share. A row has one value for each column, and the columns are the
 * report's locations in the order of their ids. */
#pragma once

#include "db/writer.h"
#include "importers/cube/archive.h"
#include "importers/cube/report.h"

typedef struct _HvCubeClusters HvCubeClusters;
typedef struct _HvCubeScript HvCubeScript;

typedef struct {
  guint32 place;
  gint32 rank;
  HvLocationId location;
} HvCubeColumn;

/* A call path's part in a context. Outside clustered iterations, that is the whole of it. */
typedef struct {
  HvContextId context; /* the writer's id until hv_cube_write_values() */
  guint32 call;
  guint32 iteration; /* HV_NONE when not clustered */
  guint32 cluster;
} HvCubeShare;

/* A metric of the database that gets values. */
typedef struct {
  HvMetricId id;
  guint32 metric;
  guint part; /* which number of a pair, for rates and complex values */
  HvAggregation aggregation;
} HvCubeOutput;

typedef struct {
  const char *path;
  HvWriter *writer;
  HvJob *job;
  HvCubeReport *report;
  HvCubeArchive *archive; /* NULL for Cube 3 */

  guint32 n_columns;
  HvCubeColumn *columns;
  GArray *shares;           /* HvCubeShare; without clusters, one for each call path, in order */
  HvCubeClusters *clusters; /* NULL unless they are expanded */
  guint32 *inclusive_order; /* the call path of each row number of an inclusive metric */
  HvCubeScript *script;
  GArray *outputs; /* HvCubeOutput */
} HvCubeImport;

/* system.c: nodes, locations and topologies. Sets `columns`. */
void hv_cube_define_system (HvCubeImport *self);
/* call-tree.c: functions and contexts. Sets `shares`, `clusters` and `inclusive_order`. */
void hv_cube_define_contexts (HvCubeImport *self);
/* metrics.c: sets `script` and `outputs`. */
gboolean hv_cube_define_metrics (HvCubeImport *self, GError **error);
/* values.c: the values of a .cubex. */
gboolean hv_cube_write_values (HvCubeImport *self, GError **error);
/* text-report.c: all of a Cube 3 file. */
gboolean hv_cube_import_text (HvCubeImport *self, GError **error);
