/* Goes through a range of a track by the fewest pieces: summaries where they lie wholly within it, and the
 * chunks at its two ends. */
#pragma once

#include "db/trace/reader-private.h"

typedef struct {
  HvTrace *trace;
  HvLevels levels;
  HvDirectory *digests; /* a summary of each chunk, or NULL */
  gint64 from, to;
  guint64 next, end; /* chunks */

  HvChunk *piece;
  gboolean is_summary;
} HvCover;

/* `self` starts as zeros. Of `track`, the location, kind and key count; there need not be such a track. */
gboolean hv_cover_start (HvCover *self, HvDb *db, const HvTrack *track, HvTrackKind summary, gint64 from,
                         gint64 to, GError **error);
void hv_cover_clear (HvCover *self);

static inline gboolean
hv_cover_has_more (const HvCover *self)
{
  return self->next < self->end;
}

/* These two load the next piece. */
gboolean hv_cover_step (HvCover *self, GError **error);
gboolean hv_cover_step_to_chunk (HvCover *self, GError **error);

/* The same as these, with a summary of at most that level; and with one of just that level, or for 0 the
 * chunk. */
gboolean hv_cover_step_up_to (HvCover *self, guint top, GError **error);
gboolean hv_cover_step_at (HvCover *self, guint level, GError **error);

/* Passes over the chunks ahead for which `wants` refuses a summary, at any level. */
gboolean hv_cover_skip (HvCover *self, gboolean (*wants) (const HvRows *summary, gpointer data),
                        gpointer data, GError **error);
/* Makes the range end sooner. */
void hv_cover_shorten (HvCover *self, gint64 to);
/* The rows of the piece that count: all of a summary, and of a chunk those whose time is within the range. */
void hv_cover_find_rows (const HvCover *self, gsize *first, gsize *end);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvCover, hv_cover_clear)
