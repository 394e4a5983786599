/* Score-P can store the iterations of a loop as a few clusters, each the sum of similar iterations. The
 * report's attributes say, for each iteration and rank, which cluster stands for it. */
#pragma once

#include "importers/cube/import-private.h"

struct _HvCubeClusters {
  guint32 root; /* the call path whose children the clusters are */
  guint32 n_iterations;
  guint32 n_ranks;
  GArray *mapping;          /* guint32, iterations x ranks: a cluster */
  GArray *calls;            /* guint32: each cluster's call path */
  GArray *first_iterations; /* guint32, for each cluster */
  GHashTable *of_call;      /* for hv_cube_find() */
  GArray *uses;             /* HvCubeShare without a context: each cluster of each iteration, in order */
  guint32 *counts;          /* clusters x ranks: the number of iterations */
};

/* NULL when the report has none, or, with a note, when they cannot be expanded. */
HvCubeClusters *hv_cube_clusters_new (const HvCubeImport *import);
void hv_cube_clusters_free (HvCubeClusters *self);

/* How much of a rank's value in the share's cluster falls to its iteration. Over all iterations it adds up
 * to 1. */
double hv_cube_clusters_get_weight (const HvCubeClusters *self, const HvCubeShare *share, gint32 rank);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvCubeClusters, hv_cube_clusters_free)
