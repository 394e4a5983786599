#include "db/trace/totals-private.h"

#define PLUS G_GUINT64_CONSTANT (1)
#define MINUS G_MAXUINT64
#define EPOCH_SIZE (1U << HV_EPOCH_BITS)

gboolean
hv_totals_open (HvTotals *self, HvDb *db, HvLocationId location, GError **error)
{
  if ((self->trace = hv_trace_get (db, error)) == NULL ||
      (self->paths = hv_trace_load_paths (self->trace, location, error)) == NULL)
    return FALSE;
  self->time = g_new0 (guint64, self->paths->rows.n);
  self->visits = g_new0 (guint64, self->paths->rows.n);

  const HvTrack *track = hv_trace_find_track (self->trace, location, HV_TRACK_CHANGES, 0, 0);
  return track == NULL || (self->chunks = hv_trace_load_directory (self->trace, track, error)) != NULL;
}

void
hv_totals_clear (HvTotals *self)
{
  g_clear_pointer (&self->chunks, hv_directory_unref);
  g_clear_pointer (&self->marks, hv_directory_unref);
  g_clear_pointer (&self->paths, hv_chunk_unref);
  g_clear_pointer (&self->time, g_free);
  g_clear_pointer (&self->visits, g_free);
}

static void
add_changes (HvTotals *self, const HvChanges *changes, gint64 from, gint64 to, guint64 sign)
{
  const gint64 *time = changes->time;
  const HvPath *path = changes->path;
  const guint8 *kind = changes->kind;
  guint64 *times = self->time, *visits = self->visits;
  gsize i = hv_times_seek (time + 1, changes->n, 1, from) + 1,
        end = hv_times_seek (time + 1, changes->n, 1, to) + 1;
  gint64 now = MAX (time[i - 1], from);

  for (; i < end; now = time[i++]) {
    times[path[i - 1]] += sign * (guint64) (time[i] - now);
    visits[path[i]] += sign * (kind[i] == HV_CHANGE_ENTER);
  }
  if (end <= changes->n && now < to)
    times[path[end - 1]] += sign * (guint64) (to - now);
}

/* What the chunks `first` to `end` - 1 have of a range. */
static gboolean
add_chunks (HvTotals *self, guint32 first, guint32 end, gint64 from, gint64 to, guint64 sign, GError **error)
{
  for (; first < end; first++) {
    g_autoptr (HvChunk) chunk = hv_trace_skim_chunk (self->trace, self->chunks, first, from, to, error);

    if (chunk == NULL)
      return FALSE;
    add_changes (self, &chunk->changes, from, to, sign);
  }
  return TRUE;
}

static gboolean
add_summary (HvTotals *self, const HvDirectory *directory, guint32 index, guint64 sign, GError **error)
{
  g_autoptr (HvChunk) summary = hv_trace_read_chunk (self->trace, directory, index, error);

  if (summary == NULL)
    return FALSE;

  const HvTotalRow *rows = (const HvTotalRow *) summary->rows.values;
  for (gsize i = 0; i < summary->rows.n; i++) {
    self->time[rows[i].path] += sign * (guint64) rows[i].time;
    self->visits[rows[i].path] += sign * (guint64) rows[i].visits;
  }
  return TRUE;
}

static gboolean
fail_misfit (HvTotals *self, GError **error)
{
  return hv_store_fail_damaged (self->trace->store, "a summary does not fit its track", error);
}

static const HvTrack *
find_level (const HvTotals *self, guint level)
{
  return hv_trace_find_track (self->trace, self->chunks->track->location, HV_TRACK_TOTALS, 0, level);
}

/* The first mark at or after `place`, or their number. */
static guint32
seek_mark (const HvTotals *self, guint32 place)
{
  gsize stride = sizeof (HvChunkInfo) / sizeof (gint64);

  return self->marks != NULL
             ? (guint32) hv_times_seek (&self->marks->chunks->place, self->marks->n, stride, place)
             : 0;
}

gboolean
hv_totals_find_marks (HvTotals *self, guint32 place, guint32 *before, guint32 *after, GError **error)
{
  const HvTrack *track = self->marks == NULL ? find_level (self, 0) : NULL;

  if (track != NULL && (self->marks = hv_trace_load_directory (self->trace, track, error)) == NULL)
    return FALSE;

  guint32 next = seek_mark (self, place);
  gint64 low = place - place % EPOCH_SIZE, high = MIN (low + EPOCH_SIZE, self->chunks->n);

  if (next > 0)
    low = MAX (low, self->marks->chunks[next - 1].place);
  if (self->marks != NULL && next < self->marks->n)
    high = MIN (high, self->marks->chunks[next].place);
  if (low > place || high < place)
    return fail_misfit (self, error);
  *before = (guint32) (high == place ? high : low);
  *after = (guint32) (low == place ? low : high);
  return TRUE;
}

static gboolean
add_mark (HvTotals *self, guint32 place, guint64 sign, GError **error)
{
  guint32 index = seek_mark (self, place);

  if (place % EPOCH_SIZE == 0)
    return TRUE;
  /* A timeline of one chunk has no summaries. */
  if (self->chunks->n == 1)
    return add_chunks (self, 0, 1, G_MININT64, G_MAXINT64, sign, error);
  if (self->marks == NULL || index == self->marks->n || self->marks->chunks[index].place != place)
    return fail_misfit (self, error);
  return add_summary (self, self->marks, index, sign, error);
}

/* Epochs, by the fewest nodes. */
static gboolean
add_epochs (HvTotals *self, guint32 first, guint32 end, GError **error)
{
  for (guint level = HV_EPOCH_LEVEL; first < end; level++, first /= HV_FAN_OUT, end /= HV_FAN_OUT) {
    const HvTrack *track = find_level (self, level);

    if (track == NULL || track->n_chunks < end)
      return fail_misfit (self, error);

    g_autoptr (HvDirectory) nodes = hv_trace_load_directory (self->trace, track, error);
    gboolean ok = nodes != NULL;

    while (ok && first < end && first % HV_FAN_OUT != 0)
      ok = add_summary (self, nodes, first++, PLUS, error);
    while (ok && first < end && end % HV_FAN_OUT != 0)
      ok = add_summary (self, nodes, --end, PLUS, error);
    if (!ok)
      return FALSE;
  }
  return TRUE;
}

gboolean
hv_totals_add_marked (HvTotals *self, guint32 first, guint32 end, GError **error)
{
  return first == end || (add_mark (self, first, MINUS, error) && add_mark (self, end, PLUS, error) &&
                          add_epochs (self, first / EPOCH_SIZE, end / EPOCH_SIZE, error));
}

/* The way from the nearest mark to a moment. */
typedef struct {
  gint64 time;
  guint32 mark;
  guint32 first, end; /* the chunks in between */
} Approach;

static gboolean
plan_approach (HvTotals *self, gint64 time, Approach *approach, GError **error)
{
  guint32 chunk = hv_directory_seek_last (self->chunks, time), before, after, unused;

  if (chunk == self->chunks->n || self->chunks->chunks[chunk].first >= time) {
    *approach = (Approach){time, chunk, chunk, chunk};
    return hv_totals_find_marks (self, chunk, &before, &after, error);
  }
  if (!hv_totals_find_marks (self, chunk, &before, &unused, error) ||
      !hv_totals_find_marks (self, chunk + 1, &unused, &after, error))
    return FALSE;
  *approach = chunk + 1 - before <= after - chunk ? (Approach){time, before, before, chunk + 1}
                                                  : (Approach){time, after, chunk, after};
  return TRUE;
}

/* Adds what lies before the moment, less what lies before the mark. */
static gboolean
add_approach (HvTotals *self, Approach way, guint64 sign, GError **error)
{
  return way.mark == way.first ? add_chunks (self, way.first, way.end, G_MININT64, way.time, sign, error)
                               : add_chunks (self, way.first, way.end, way.time, G_MAXINT64, -sign, error);
}

gboolean
hv_totals_add_range (HvTotals *self, gint64 from, gint64 to, GError **error)
{
  if (self->chunks == NULL || from >= to)
    return TRUE;

  guint32 first = hv_directory_seek_last (self->chunks, from),
          end = hv_directory_seek_first (self->chunks, to);
  Approach start, stop;

  if (end <= first + 2)
    return add_chunks (self, first, end, from, to, PLUS, error);
  if (!plan_approach (self, from, &start, error) || !plan_approach (self, to, &stop, error))
    return FALSE;
  if (end - first <= start.end - start.first + stop.end - stop.first)
    return add_chunks (self, first, end, from, to, PLUS, error);
  return add_approach (self, start, MINUS, error) && add_approach (self, stop, PLUS, error) &&
         hv_totals_add_marked (self, start.mark, stop.mark, error);
}
