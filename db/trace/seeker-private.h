/* Moves along one location's timeline, which it sees as stretches between changes. Each context has a label,
 * and the seeker goes from one label to the next without reading what lies between. */
#pragma once

#include "db/trace/reader-private.h"

typedef struct {
  HvTrace *trace;
  GCancellable *cancellable;
  HvLevels levels;
  HvChunk *paths;
  HvContextId *labels; /* by path; the caller fills them, and they start as HV_ROOT */

  HvChunk *piece; /* NULL when it has gone past either end, or its limit */
  guint32 chunk;
  guint index;
} HvSeeker;

/* `self` starts as zeros. It is nowhere until hv_seeker_go_to(). */
gboolean hv_seeker_open (HvSeeker *self, HvDb *db, HvLocationId location, GCancellable *cancellable,
                         GError **error);
void hv_seeker_clear (HvSeeker *self);

/* The time of the last change. */
gint64 hv_seeker_get_last (const HvSeeker *self);
/* To the first stretch that ends at or after `time`. */
gboolean hv_seeker_go_to (HvSeeker *self, gint64 time, GError **error);
/* In `direction` 1 or -1, to the nearest stretch whose label is not `label`, which for HV_NONE is the very
 * next. It gives up at a chunk that lies wholly beyond the time `limit`. */
gboolean hv_seeker_pass (HvSeeker *self, int direction, HvContextId label, gint64 limit, GError **error);

static inline gint64
hv_seeker_get_start (const HvSeeker *self)
{
  return self->piece->changes.time[self->index];
}

static inline gint64
hv_seeker_get_end (const HvSeeker *self)
{
  return self->piece->changes.time[self->index + 1];
}

/* These two are HV_ROOT when it is nowhere. */
static inline HvContextId
hv_seeker_get_label (const HvSeeker *self)
{
  return self->piece != NULL ? self->labels[self->piece->changes.path[self->index]] : HV_ROOT;
}

static inline HvContextId
hv_seeker_get_context (const HvSeeker *self)
{
  return self->piece != NULL ? hv_chunk_get_context (self->paths, self->piece->changes.path[self->index])
                             : HV_ROOT;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvSeeker, hv_seeker_clear)
