/* Goes through a range of a track by the fewest pieces: summaries where they will do, and chunks elsewhere.
 */
#pragma once

#include "db/trace/reader-private.h"

typedef struct {
  HvTrace *trace;
  HvLevels levels;
  gint64 from, to;
  guint64 next, end; /* chunks */

  /* The last that was read at each level. */
  HvChunk *held[HV_MAX_LEVELS + 1];
  guint32 held_index[HV_MAX_LEVELS + 1];

  const HvChunk *piece;
  gboolean is_summary;
  gsize first_row, end_row; /* of a summary, those that count */
} HvCover;

/* `self` starts as zeros. Of `track`, the location, kind and key count; there need not be such a track. With
 * HV_N_TRACK_KINDS for `summary`, there are only chunks. */
gboolean hv_cover_start (HvCover *self, HvDb *db, const HvTrack *track, HvTrackKind summary, gint64 from,
                         gint64 to, GError **error);
void hv_cover_clear (HvCover *self);

static inline gboolean
hv_cover_has_more (const HvCover *self)
{
  return self->next < self->end;
}

/* These load the next piece: a chunk, skimmed for the range; or, of a parted summary, the longest run of sums
 * that lies within the range; or the highest node whose grain is at most `grain`, and that unless
 * `may_overhang` lies within it.
 */
gboolean hv_cover_step_to_chunk (HvCover *self, GError **error);
gboolean hv_cover_step (HvCover *self, GError **error);
gboolean hv_cover_step_finely (HvCover *self, gint64 grain, gboolean may_overhang, GError **error);

/* Passes over the chunks ahead for which `wants` refuses the sums of a parted summary, at any level. */
gboolean hv_cover_skip (HvCover *self, gboolean (*wants) (const HvRows *summary, gpointer data),
                        gpointer data, GError **error);
/* Passes over the chunks ahead that hv_cover_step() would load. */
void hv_cover_skip_to_sums (HvCover *self);
/* Makes the range end sooner. */
void hv_cover_shorten (HvCover *self, gint64 to);
/* The rows of the piece that count. In a chunk, they are those whose time is within the range. */
void hv_cover_find_rows (const HvCover *self, gsize *first, gsize *end);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvCover, hv_cover_clear)
