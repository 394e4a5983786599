/* Puts similar points together. Private to db/statistics/. */
#pragma once

#include <gio/gio.h>

/* Gives each of `n` points, `width` numbers each, one of at most `max_clusters` numbers, in the order of
 * their first points. Returns how many there are. The same points always give the same answer. */
guint32 hv_cluster_points (const double *points, guint32 n, guint32 width, guint32 max_clusters,
                           guint32 *clusters, GCancellable *cancellable);
