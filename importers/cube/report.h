/* The definitions of a Cube report, as its XML gives them. Arrays are in document order, and a `parent` is an
 * index into the same array or HV_NONE. An `id` is the file's own number. Absent text is NULL. */
#pragma once

#include "db/model.h"
#include "importers/common/xml.h"

#define HV_CUBE_PROGRAM_ARGUMENTS "Score-P::ProgramArguments::numberOfArguments"

typedef enum {
  HV_CUBE_EXCLUSIVE,
  HV_CUBE_INCLUSIVE,
  HV_CUBE_PREDERIVED_EXCLUSIVE,
  HV_CUBE_PREDERIVED_INCLUSIVE,
  HV_CUBE_POSTDERIVED,
  HV_CUBE_UNKNOWN_KIND,
} HvCubeMetricKind;

typedef struct {
  guint32 id;
  guint32 parent;
  HvCubeMetricKind kind;
  gboolean ghost;
  const char *name;
  const char *title;
  const char *dtype;
  const char *unit;
  const char *description;
  const char *value; /* "VOID": the metric does not apply to this run */
  const char *formula;
  const char *init;
  const char *aggregation; /* a formula that replaces addition */
} HvCubeMetric;

typedef struct {
  guint32 id;
  guint32 line;
  guint32 end_line;
  const char *name;
  const char *mangled_name;
  const char *mod; /* a file, or a tag such as "MPI" */
  const char *paradigm;
  const char *role;
  const char *description;
} HvCubeRegion;

/* A call path. Its subtree is the range up to `end`. */
typedef struct {
  guint32 id;
  guint32 parent;
  guint32 end;
  guint32 region;
  guint32 line;
  const char *mod;
  const char *parameters; /* "n=3, kind=full" */
} HvCubeCall;

typedef enum {
  HV_CUBE_NODE,
  HV_CUBE_GROUP, /* a process or a device */
  HV_CUBE_LOCATION,
} HvCubeLevel;

/* An item of the system tree. A location's parent is a group, and a group's a node. */
typedef struct {
  guint32 id;
  guint32 parent;
  HvCubeLevel level;
  const char *name;
  const char *type; /* for a node, its class */
  const char *rank;
  const char *creator; /* of a device: the process that uses it */
} HvCubePlace;

typedef struct {
  const char *name;
  GArray *dimensions;  /* HvDimension */
  GArray *places;      /* guint32: a location's id for each point, or HV_NONE */
  GArray *coordinates; /* guint32, points x dimensions; HV_NONE where one is unreadable */
} HvCubeTopology;

typedef struct {
  const char *version;
  GHashTable *attributes;
  GArray *metrics;
  GArray *regions;
  GArray *calls;
  GArray *places;
  GArray *topologies;

  /* For hv_cube_find(): from ids to indexes. */
  GHashTable *metric_ids;
  GHashTable *region_ids;
  GHashTable *call_ids;
  GHashTable *location_ids;
  GHashTable *metric_names;
  GStringChunk *strings;
} HvCubeReport;

HvCubeReport *hv_cube_report_new (void);
void hv_cube_report_free (HvCubeReport *self);

/* `severity`, which may be NULL, gets the <severity> element of Cube 3 and all inside it. */
gboolean hv_cube_report_read (HvCubeReport *self, const HvFile *file, guint64 offset, guint64 size,
                              const HvXmlHandler *severity, gpointer data, HvJob *job, GError **error);

/* These give an index, or HV_NONE. */
guint32 hv_cube_find (GHashTable *ids, guint64 id);
guint32 hv_cube_find_metric (const HvCubeReport *self, const char *name);

static inline HvCubeMetric *
hv_cube_metric (const HvCubeReport *self, guint32 index)
{
  return &g_array_index (self->metrics, HvCubeMetric, index);
}

static inline HvCubeRegion *
hv_cube_region (const HvCubeReport *self, guint32 index)
{
  return &g_array_index (self->regions, HvCubeRegion, index);
}

static inline HvCubeCall *
hv_cube_call (const HvCubeReport *self, guint32 index)
{
  return &g_array_index (self->calls, HvCubeCall, index);
}

static inline HvCubePlace *
hv_cube_place (const HvCubeReport *self, guint32 index)
{
  return &g_array_index (self->places, HvCubePlace, index);
}

static inline gboolean
hv_cube_metric_is_derived (const HvCubeMetric *metric)
{
  return metric->kind >= HV_CUBE_PREDERIVED_EXCLUSIVE && metric->kind <= HV_CUBE_POSTDERIVED;
}

static inline gboolean
hv_cube_metric_is_void (const HvCubeMetric *metric)
{
  return g_strcmp0 (metric->value, "VOID") == 0;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCubeReport, hv_cube_report_free)
