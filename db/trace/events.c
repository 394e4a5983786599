#include "db/trace/events.h"

#include "db/trace/bursts-private.h"
#include "db/trace/pixels-private.h"
#include "db/trace/reader-private.h"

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

/* With no such track, `levels` stays empty. */
static HvTrace *
load_levels (HvDb *db, HvLocationId location, HvEventKind kind, HvTrackKind summary, HvLevels *levels,
             GError **error)
{
  HvTrace *trace = hv_trace_get (db, error);

  return trace != NULL &&
                 hv_trace_load_levels (trace, hv_trace_find_track (trace, location, track_kinds[kind], 0, 0),
                                       summary, levels, error)
             ? trace
             : NULL;
}

/* The chunks with an event that counts within the range. */
static void
find_chunks (const HvLevels *levels, HvTimeRange range, guint32 *first, guint32 *end)
{
  const HvDirectory *directory = levels->levels[0];
  gsize stride = sizeof (HvChunkInfo) / sizeof (gint64);

  *first = *end = 0;
  if (levels->n_levels == 0)
    return;
  *first = (guint32) hv_times_seek (&directory->chunks->last, directory->n, stride, range.from);
  *end = (guint32) hv_times_seek (&directory->chunks->first, directory->n, stride, range.to);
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
  g_auto (HvLevels) levels = {0};
  HvTrace *trace = load_levels (db, location, kind, HV_TRACK_BURSTS, &levels, error);
  guint32 first, end;

  if (trace == NULL || levels.n_levels == 0 || pixels->n == 0)
    return trace != NULL;

  g_autofree gint64 *edges = hv_pixels_dup_edges (pixels);
  find_chunks (&levels, (HvTimeRange){edges[0], edges[pixels->n]}, &first, &end);
  for (guint64 next = first; next < end;) {
    guint level = levels.n_levels - 1;

    while (level > 0 &&
           levels.levels[level]->chunks[next >> (level * HV_FAN_OUT_BITS)].grain > edges[1] - edges[0])
      level--;

    guint64 index = next >> (level * HV_FAN_OUT_BITS);
    g_autoptr (HvChunk) piece = hv_trace_load_chunk (trace, levels.levels[level], (guint32) index, error);
    if (piece == NULL)
      return FALSE;
    add_rows (&piece->rows, levels.levels[level]->track->kind, edges, pixels->n, bursts);
    next = (index + 1) << (level * HV_FAN_OUT_BITS);
  }
  return TRUE;
}

gboolean
hv_trace_list_events (HvDb *db, HvLocationId location, HvEventKind kind, HvTimeRange range, guint limit,
                      GArray *events, GError **error)
{
  g_auto (HvLevels) levels = {0};
  HvTrace *trace = load_levels (db, location, kind, HV_N_TRACK_KINDS, &levels, error);
  guint32 first, end;

  if (trace == NULL)
    return FALSE;
  for (find_chunks (&levels, range, &first, &end); first < end && events->len < limit; first++) {
    g_autoptr (HvChunk) chunk = hv_trace_load_chunk (trace, levels.levels[0], first, error);

    if (chunk == NULL)
      return FALSE;

    const HvRows *rows = &chunk->rows;
    for (gsize i = hv_times_seek (rows->values, rows->n, rows->width, range.from);
         i < rows->n && *hv_rows_get (rows, i) < range.to && events->len < limit; i++) {
      HvEvent event = read_event (kind, location, hv_rows_get (rows, i));

      g_array_append_val (events, event);
    }
  }
  return TRUE;
}

/* Of those that count before the range, or after it. */
static void
add_crossing (const HvRows *rows, HvEventKind kind, HvLocationId location, HvTimeRange range, gboolean before,
              guint limit, GArray *events)
{
  gsize middle = hv_times_seek (rows->values, rows->n, rows->width, before ? range.from : range.to);

  for (gsize i = before ? 0 : middle; i < (before ? middle : rows->n) && events->len < limit; i++) {
    HvEvent event = read_event (kind, location, hv_rows_get (rows, i));

    if (MIN (event.begin, event.end) < range.to && MAX (event.begin, event.end) >= range.from)
      g_array_append_val (events, event);
  }
}

gboolean
hv_trace_list_crossing_events (HvDb *db, HvLocationId location, HvEventKind kind, HvTimeRange range,
                               guint limit, GArray *events, GError **error)
{
  g_auto (HvLevels) levels = {0};
  HvTrace *trace = load_levels (db, location, kind, HV_N_TRACK_KINDS, &levels, error);
  guint32 first, end, inner_first, inner_end;

  if (trace == NULL || levels.n_levels == 0)
    return trace != NULL;

  const HvDirectory *directory = levels.levels[0];
  hv_directory_find (directory, range.from, range.to - 1, &first, &end);
  find_chunks (&levels, range, &inner_first, &inner_end);
  for (gint64 direction = -1; direction <= 1; direction += 2) {
    gint64 i = direction < 0 ? MIN ((gint64) inner_first, (gint64) end - 1)
                             : MAX ((gint64) inner_end - 1, (gint64) first);

    for (guint n_read = 0; i >= first && i < end && n_read < MAX_CROSSING_CHUNKS; i += direction) {
      const HvChunkInfo *info = &directory->chunks[i];
      g_autoptr (HvChunk) chunk = NULL;

      if (direction < 0 ? info->first >= range.from || info->latest < range.from
                        : info->last < range.to || info->earliest >= range.to)
        continue;
      chunk = hv_trace_load_chunk (trace, directory, (guint32) i, error);
      if (chunk == NULL)
        return FALSE;
      add_crossing (&chunk->rows, kind, location, range, direction < 0, limit, events);
      n_read++;
    }
  }
  return TRUE;
}
