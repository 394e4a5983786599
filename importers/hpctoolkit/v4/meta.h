/* meta.db: the metrics and the context tree. Reading it defines both in the writer. */
#pragma once

#include "importers/hpctoolkit/id-map.h"
#include "importers/hpctoolkit/scopes.h"

/* Which of a context's descendants a stored value includes. */
typedef enum {
  HV_V4_POINT,     /* none */
  HV_V4_EXECUTION, /* all */
  HV_V4_FUNCTION,  /* those reached without a call */
} HvV4Propagation;

/* A metric is stored once for each propagation, under an id of its own. */
typedef struct {
  HvMetricId metric;
  HvV4Propagation propagation; /* the one that own costs are worked out from */
  guint16 id;                  /* of that one */
  gint32 total_id;             /* of HV_V4_EXECUTION, or -1 */
} HvV4Metric;

typedef struct {
  guint32 parent; /* an index, or HV_NONE */
  HvScopeId scope;
  gboolean called;
} HvV4Context;

typedef struct {
  GPtrArray *id_kinds; /* "NODE", "RANK"... */
  GArray *metrics;     /* HvV4Metric */
  GArray *contexts;    /* HvV4Context */
  HvIdMap context_ids; /* to an index into `contexts` */
  HvScopes *scopes;
} HvV4Meta;

gboolean hv_v4_meta_read (HvV4Meta *self, const char *path, HvWriter *writer, GError **error);
void hv_v4_meta_clear (HvV4Meta *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvV4Meta, hv_v4_meta_clear)
