/* Sums the own time and the visits of one location's paths. What lies before a moment is a mark's totals,
 * give or take a part of a chunk, so a range costs two marks and two chunks however long it is. */
#pragma once

#include "db/trace/reader-private.h"

typedef struct {
  HvTrace *trace;
  HvDirectory *chunks; /* NULL when the location has no timeline */
  HvDirectory *marks;  /* NULL until one is needed, or when it has none */
  HvChunk *paths;
  guint64 *time, *visits; /* by path; they wrap, since they are also subtracted from */
} HvTotals;

/* `self` starts as zeros. */
gboolean hv_totals_open (HvTotals *self, HvDb *db, HvLocationId location, GError **error);
void hv_totals_clear (HvTotals *self);

gboolean hv_totals_add_range (HvTotals *self, gint64 from, gint64 to, GError **error);

/* A place is a number of chunks. Sets `before` and `after` to the nearest that have a mark, start an epoch or
 * end the timeline; they are `place` if it does. */
gboolean hv_totals_find_marks (HvTotals *self, guint32 place, guint32 *before, guint32 *after,
                               GError **error);
/* The chunks between two such places. */
gboolean hv_totals_add_marked (HvTotals *self, guint32 first, guint32 end, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvTotals, hv_totals_clear)
