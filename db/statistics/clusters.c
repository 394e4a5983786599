/* Farthest-first seeding, which gives an outlier a cluster of its own, and then a few rounds of k-means. */
#include "db/statistics/clusters.h"

#include <math.h>
#include <string.h>

#define MAX_ROUNDS 4
/* Rounds are left out where they would take more multiplications than this. */
#define MAX_REFINING_WORK 2e8

typedef struct {
  const double *points;
  guint32 n, width;
  guint32 *clusters;
  double *distances; /* of each point from its centre */
  double *centres;
  guint32 n_centres;
} Clustering;

/* Moves to the centre the points that are nearer to it than to their own. */
static void
attract (Clustering *self, guint32 cluster)
{
  const double *centre = self->centres + (gsize) cluster * self->width;

  for (guint32 i = 0; i < self->n; i++) {
    const double *point = self->points + (gsize) i * self->width;
    double distance = 0;

    for (guint32 k = 0; k < self->width && distance < self->distances[i]; k++)
      distance += (point[k] - centre[k]) * (point[k] - centre[k]);
    if (distance < self->distances[i]) {
      self->distances[i] = distance;
      self->clusters[i] = cluster;
    }
  }
}

static void
forget_distances (Clustering *self)
{
  for (guint32 i = 0; i < self->n; i++)
    self->distances[i] = INFINITY;
}

static void
seed (Clustering *self, guint32 max_clusters, GCancellable *cancellable)
{
  guint32 farthest = 0;

  forget_distances (self);
  do {
    memcpy (self->centres + (gsize) self->n_centres * self->width,
            self->points + (gsize) farthest * self->width, self->width * sizeof (double));
    attract (self, self->n_centres++);
    for (guint32 i = 0; i < self->n; i++)
      if (self->distances[i] > self->distances[farthest])
        farthest = i;
  } while (self->n_centres < max_clusters && self->distances[farthest] > 0 &&
           !g_cancellable_is_cancelled (cancellable));
}

static void
refine (Clustering *self)
{
  g_autofree guint32 *sizes = g_new0 (guint32, self->n_centres);

  for (guint32 i = 0; i < self->n; i++) {
    double *centre = self->centres + (gsize) self->clusters[i] * self->width;
    guint32 size = ++sizes[self->clusters[i]];

    for (guint32 k = 0; k < self->width; k++)
      centre[k] += (self->points[(gsize) i * self->width + k] - centre[k]) / size;
  }
  forget_distances (self);
  for (guint32 cluster = 0; cluster < self->n_centres; cluster++)
    attract (self, cluster);
}

static guint32
renumber (Clustering *self)
{
  g_autofree guint32 *numbers = g_new0 (guint32, self->n_centres);
  guint32 n = 0;

  for (guint32 i = 0; i < self->n; i++) {
    if (numbers[self->clusters[i]] == 0)
      numbers[self->clusters[i]] = ++n;
    self->clusters[i] = numbers[self->clusters[i]] - 1;
  }
  return n;
}

guint32
hv_cluster_points (const double *points, guint32 n, guint32 width, guint32 max_clusters, guint32 *clusters,
                   GCancellable *cancellable)
{
  if (n <= max_clusters) {
    for (guint32 i = 0; i < n; i++)
      clusters[i] = i;
    return n;
  }

  g_autofree double *distances = g_new (double, n);
  g_autofree double *centres = g_new (double, (gsize) max_clusters *width + 1);
  Clustering self = {points, n, width, clusters, distances, centres};

  memset (clusters, 0, n * sizeof *clusters);
  seed (&self, max_clusters, cancellable);
  for (guint round = 1;
       round <= MAX_ROUNDS && (double) round * n * width * self.n_centres <= MAX_REFINING_WORK; round++)
    refine (&self);
  return renumber (&self);
}
