#include "db/trace/trace.h"

#include "db/trace/cover-private.h"
#include "db/trace/digest-private.h"

GArray *
hv_trace_sum_traffic (HvDb *db, HvLocationId sender, gint64 from, gint64 to, GError **error)
{
  g_auto (HvCover) cover = {0};
  g_auto (HvRows) sums = hv_rows_for_layout (hv_track_kind_get_layout (HV_TRACK_TRAFFIC));
  gsize first, end;

  if (!hv_cover_start (&cover, db, &(HvTrack){sender, HV_TRACK_MESSAGES}, HV_TRACK_TRAFFIC, from, to, error))
    return NULL;
  while (hv_cover_has_more (&cover)) {
    if (!hv_cover_step (&cover, error))
      return NULL;
    hv_cover_find_rows (&cover, &first, &end);
    if (cover.is_summary)
      hv_rows_append (&sums,
                      &(HvRows){hv_rows_get (&cover.piece->rows, first), end - first, .width = sums.width});
    else
      hv_digest_messages (&sums, NULL, (const HvMessageRow *) hv_rows_get (&cover.piece->rows, first),
                          end - first);
  }
  hv_digest_join (HV_TRACK_TRAFFIC, &sums);
  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (HvTraffic)), sums.values, (guint) sums.n);
}
