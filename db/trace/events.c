#include "db/trace/events.h"

#include "db/trace/bursts-private.h"
#include "db/trace/cover-private.h"
#include "db/trace/pixels-private.h"

/* Events that cross a range are looked for in this many chunks on each side, the nearest first. */
#define MAX_CROSSING_CHUNKS 4

static const HvTrackKind track_kinds[HV_N_EVENT_KINDS] = {
    [HV_EVENT_MESSAGE] = HV_TRACK_MESSAGES,
    [HV_EVENT_COLLECTIVE] = HV_TRACK_COLLECTIVES,
    [HV_EVENT_IO] = HV_TRACK_IO,
    [HV_EVENT_TRANSFER] = HV_TRACK_TRANSFERS,
    [HV_EVENT_MARKER] = HV_TRACK_MARKERS,
};

static void
read_message (const HvMessageRow *row, HvEvent *event)
{
  event->peer = (HvLocationId) row->receiver;
  event->begin = row->sent;
  event->end = row->received;
  event->number = row->tag;
  event->communicator = (guint32) row->communicator;
  event->unmatched = (row->flags & HV_MESSAGE_MATCHED) == 0;
  event->begin_tie = (guint16) row->ties;
  event->end_tie = (guint16) ((guint64) row->ties >> 32);
}

static HvEvent
read_event (HvEventKind kind, HvLocationId location, const gint64 *row)
{
  HvEvent event = {kind, location, HV_NONE, row[1], row[0], hv_row_get_bytes (track_kinds[kind], row)};

  switch (kind) {
  case HV_EVENT_MESSAGE:
    read_message ((const HvMessageRow *) row, &event);
    break;
  case HV_EVENT_COLLECTIVE:
    event.name = (HvStringId) ((const HvCollectiveRow *) row)->operation;
    event.communicator = (guint32) ((const HvCollectiveRow *) row)->communicator;
    event.number = ((const HvCollectiveRow *) row)->root - 1;
    break;
  case HV_EVENT_IO:
    event.name = (HvStringId) ((const HvIoRow *) row)->operation;
    event.subject = (HvStringId) ((const HvIoRow *) row)->file;
    break;
  case HV_EVENT_TRANSFER:
    event.name = (HvStringId) ((const HvTransferRow *) row)->operation;
    event.subject = (HvStringId) ((const HvTransferRow *) row)->window;
    event.peer = (HvLocationId) ((const HvTransferRow *) row)->target;
    break;
  default:
    event.begin = event.end;
    event.name = (HvStringId) ((const HvMarkerRow *) row)->name;
    event.subject = (HvStringId) ((const HvMarkerRow *) row)->text;
    event.number = ((const HvMarkerRow *) row)->value;
  }
  return event;
}

gint64
hv_trace_count_events (const HvTraceInfo *info, HvEventKind kind)
{
  const gint64 counts[HV_N_EVENT_KINDS] = {
      [HV_EVENT_MESSAGE] =
          MAX (info->n_messages, 0) + MIN (info->n_unmatched_sends, G_MAXINT64 - MAX (info->n_messages, 0)),
      [HV_EVENT_COLLECTIVE] = info->n_collectives,
      [HV_EVENT_IO] = info->n_io,
      [HV_EVENT_TRANSFER] = info->n_transfers,
      [HV_EVENT_MARKER] = info->n_markers,
  };

  return counts[kind];
}

/* `kind` is that of the rows: a track of events, or their bursts. */
static void
add_rows (const HvRows *rows, HvTrackKind kind, const gint64 *edges, guint n, HvBurst *bursts)
{
  gboolean is_summary = kind == HV_TRACK_BURSTS;
  gsize i = hv_times_seek (rows->values + is_summary, rows->n, rows->width, edges[0]);

  for (guint pixel = 0; i < rows->n && *hv_rows_get (rows, i) < edges[n]; i++) {
    const gint64 *row = hv_rows_get (rows, i);
    HvBurst burst = is_summary ? *(const HvBurst *) row : hv_burst_of_row (kind, row);

    while (edges[pixel + 1] <= burst.first)
      pixel++;
    hv_burst_add (&bursts[pixel], &burst);
  }
}

gboolean
hv_trace_sample_events (HvDb *db, HvLocationId location, HvEventKind kind, const HvPixels *pixels,
                        HvBurst *bursts, GError **error)
{
  if (pixels->n == 0)
    return TRUE;

  g_autofree gint64 *edges = hv_pixels_dup_edges (pixels);
  g_auto (HvCover) cover = {0};

  if (!hv_cover_start (&cover, db, &(HvTrack){location, track_kinds[kind]}, HV_TRACK_BURSTS, edges[0],
                       edges[pixels->n], error))
    return FALSE;
  while (hv_cover_has_more (&cover)) {
    if (!hv_cover_step_finely (&cover, edges[1] - edges[0], TRUE, error))
      return FALSE;
    add_rows (&cover.piece->rows, cover.is_summary ? HV_TRACK_BURSTS : track_kinds[kind], edges, pixels->n,
              bursts);
  }
  return TRUE;
}

typedef struct {
  HvCover cover;
  HvEventKind kind;
  guint limit;
  GArray *within, *crossing;
} Listing;

static void
add_crossing (const Listing *self, const HvRows *rows, gsize first, gsize end)
{
  HvLocationId location = self->cover.levels.levels[0]->track->location;
  guint other_end = self->kind == HV_EVENT_MESSAGE ? offsetof (HvMessageRow, received) / sizeof (gint64)
                                                   : self->kind != HV_EVENT_MARKER;

  for (; self->crossing != NULL && first < end && self->crossing->len < self->limit; first++) {
    const gint64 *row = hv_rows_get (rows, first);

    if (MIN (row[0], row[other_end]) < self->cover.to && MAX (row[0], row[other_end]) >= self->cover.from) {
      HvEvent event = read_event (self->kind, location, row);

      g_array_append_val (self->crossing, event);
    }
  }
}

static gboolean
list_chunk (Listing *self, gint64 index, GError **error)
{
  const HvCover *cover = &self->cover;
  g_autoptr (HvChunk) chunk = hv_trace_skim_chunk (cover->trace, cover->levels.levels[0], (guint32) index,
                                                   self->crossing != NULL ? G_MININT64 : cover->from,
                                                   self->crossing != NULL ? G_MAXINT64 : cover->to, error);

  if (chunk == NULL)
    return FALSE;

  const HvRows *rows = &chunk->rows;
  gsize first = hv_times_seek (rows->values, rows->n, rows->width, cover->from);
  gsize end = hv_times_seek (rows->values, rows->n, rows->width, MAX (cover->from, cover->to));

  add_crossing (self, rows, 0, first);
  add_crossing (self, rows, end, rows->n);
  for (; first < end && self->within->len < self->limit; first++) {
    HvEvent event =
        read_event (self->kind, self->cover.levels.levels[0]->track->location, hv_rows_get (rows, first));

    g_array_append_val (self->within, event);
  }
  return TRUE;
}

/* From the chunk `index` on, away from the range. */
static gboolean
list_outer_chunks (Listing *self, gint64 index, int direction, GError **error)
{
  const HvDirectory *directory = self->cover.levels.levels[0];
  guint32 first, end;

  hv_directory_find (directory, self->cover.from, self->cover.to - 1, &first, &end);
  for (guint n_read = 0; index >= first && index < end && n_read < MAX_CROSSING_CHUNKS; index += direction) {
    const HvChunkInfo *info = &directory->chunks[index];

    if (info->latest < self->cover.from || info->earliest >= self->cover.to)
      continue;
    if (!list_chunk (self, index, error))
      return FALSE;
    n_read++;
  }
  return TRUE;
}

gboolean
hv_trace_list_events (HvDb *db, HvLocationId location, HvEventKind kind, HvTimeRange range, guint limit,
                      GArray *within, GArray *crossing, GError **error)
{
  Listing self = {.kind = kind, limit, within, crossing};
  gboolean ok = hv_cover_start (&self.cover, db, &(HvTrack){location, track_kinds[kind]}, HV_N_TRACK_KINDS,
                                range.from, range.to, error);
  gint64 first = (gint64) self.cover.next, end = MAX (first, (gint64) self.cover.end);

  for (gint64 i = first; ok && i < end && within->len < limit; i++)
    ok = list_chunk (&self, i, error);
  if (ok && crossing != NULL && within->len < limit && self.cover.levels.n_levels > 0 &&
      range.from < range.to)
    ok = list_outer_chunks (&self, first - 1, -1, error) && list_outer_chunks (&self, end, 1, error);
  hv_cover_clear (&self.cover);
  return ok;
}
