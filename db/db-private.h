/* What an open database holds, for the rest of db/. */
#pragma once

#include "db/metric-set.h"
#include "db/trace/hooks-private.h"

typedef struct {
  HvBlob sums;  /* each context's own cost */
  HvBlob cells; /* the directory of its per-location chunks */
} HvMetricParts;

/* All that is read when a file is opened. */
typedef struct {
  GStringChunk *text;
  GPtrArray *strings;
  GHashTable *properties;
  GPtrArray *property_keys;
  GArray *functions;
  GArray *metrics;
  GArray *metric_parts;
  GArray *nodes;
  GArray *locations;
  GArray *topologies;
  GArray *notes;
  HvTree *tree;
} HvDefinitions;

/* Checks every id, so that no other code has to. */
HvDefinitions *hv_definitions_load (HvStore *store, GError **error);
void hv_definitions_free (HvDefinitions *self);
/* Where a chunk that a database has one of lies. */
gboolean hv_definitions_find_part (HvStore *store, const char *name, HvBlob *blob, GError **error);

HvDb *hv_db_new_for_store (HvStore *store, GError **error);
HvMetricParts hv_db_get_metric_parts (HvDb *self, HvMetricId stored);
/* For each context: whether it has a cost of its own in any metric. g_free() it. */
guint8 *hv_db_read_has_cost (HvDb *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvDefinitions, hv_definitions_free)
