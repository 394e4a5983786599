#include "db/waits/tape.h"

#include "base/error.h"
#include "db/trace/totals-private.h"

#define N_REELS 6
/* The most changes that are searched for either end of a call. */
#define MAX_SEARCH (2 * HV_CHUNK_SIZE)

/* A decoded chunk. Its entries are numbered as in HvChanges. */
typedef struct {
  guint32 index;
  guint n;
  HvChunk *chunk;
  const gint64 *time;
  const guint8 *kind;
  HvContextId context[HV_CHUNK_SIZE + 1];
  gint64 timed[HV_CHUNK_SIZE + 1];
} Reel;

/* Just after a change. Entry 0 occurs only in the first chunk, before all changes. */
typedef struct {
  const Reel *reel;
  guint i;
} Place;

struct _HvTape {
  HvDb *db;
  HvLocationId location;
  const guint8 *timed;
  GError *error;

  HvTrace *trace;
  HvDirectory *directory;
  HvChunk *paths;
  guint32 n_chunks;     /* 0 after a failure */
  gint64 *positions;    /* at the start of each chunk */
  gint64 *timed_before; /* the same, known up to `n_timed` */
  guint32 n_timed;
  Reel *reels[N_REELS];
  guint32 hint_chunk; /* where the last search ended */
  guint hint;

  guint32 next_chunk; /* for hv_tape_next_call() */
  guint next;
  guint32 depth;
  GArray *open;
};

static gboolean
open_track (HvTape *self)
{
  if ((self->trace = hv_trace_get (self->db, &self->error)) == NULL)
    return FALSE;

  const HvTrack *track = hv_trace_find_track (self->trace, self->location, HV_TRACK_CHANGES, 0, 0);
  return track != NULL && (self->directory = hv_trace_load_directory (self->trace, track, &self->error)) &&
         (self->paths = hv_trace_load_paths (self->trace, self->location, &self->error));
}

HvTape *
hv_tape_new (HvDb *db, HvLocationId location, const guint8 *timed)
{
  HvTape *self = g_new (HvTape, 1);

  *self = (HvTape){db, location, timed, .next = 1, .open = g_array_new (FALSE, FALSE, sizeof (HvTapeCall))};
  self->n_chunks = open_track (self) ? self->directory->n : 0;
  self->positions = g_new0 (gint64, (gsize) self->n_chunks + 1);
  self->timed_before = g_new0 (gint64, (gsize) self->n_chunks + 1);
  for (guint32 i = 0; i < self->n_chunks; i++)
    self->positions[i + 1] = self->positions[i] + self->directory->chunks[i].count;
  return self;
}

void
hv_tape_free (HvTape *self)
{
  for (guint i = 0; i < N_REELS; i++) {
    if (self->reels[i] != NULL)
      hv_chunk_unref (self->reels[i]->chunk);
    g_free (self->reels[i]);
  }
  g_clear_pointer (&self->directory, hv_directory_unref);
  g_clear_pointer (&self->paths, hv_chunk_unref);
  g_clear_error (&self->error);
  g_array_unref (self->open);
  g_free (self->positions);
  g_free (self->timed_before);
  g_free (self);
}

gboolean
hv_tape_check (HvTape *self, GError **error)
{
  return hv_check_kept (self->error, error);
}

HvTimeRange
hv_tape_get_extent (const HvTape *self)
{
  if (self->n_chunks == 0)
    return (HvTimeRange){0};
  return (HvTimeRange){self->directory->chunks[0].first, self->directory->chunks[self->n_chunks - 1].last};
}

static void
add_up_timed (HvTape *self, Reel *reel)
{
  const guint8 *timed = self->timed;
  gint64 sum = reel->timed[0] = self->timed_before[reel->index];

#pragma GCC unroll 4
  for (gsize i = 0, n = reel->n; i < n; i++)
    reel->timed[i + 1] = sum += timed[reel->context[i]] * (reel->time[i + 1] - reel->time[i]);
  self->timed_before[reel->index + 1] = sum;
  self->n_timed = MAX (self->n_timed, reel->index + 1);
}

static void
find_contexts (const HvChunk *paths, const HvChanges *changes, HvContextId *restrict out)
{
#pragma GCC unroll 4
  for (gsize i = 0, n = changes->n; i <= n; i++)
    out[i] = hv_chunk_get_context (paths, changes->path[i]);
}

static const Reel *
decode (HvTape *self, guint32 index)
{
  HvChunk *chunk = hv_trace_read_chunk (self->trace, self->directory, index, &self->error);
  Reel *reel = self->reels[index % N_REELS];

  if (chunk == NULL) {
    self->n_chunks = 0;
    return NULL;
  }
  if (reel == NULL)
    reel = self->reels[index % N_REELS] = g_new (Reel, 1);
  else
    hv_chunk_unref (reel->chunk);
  reel->index = index;
  reel->n = chunk->changes.n;
  reel->chunk = chunk;
  reel->time = chunk->changes.time;
  reel->kind = chunk->changes.kind;
  find_contexts (self->paths, &chunk->changes, reel->context);
  if (self->timed != NULL)
    add_up_timed (self, reel);
  return reel;
}

/* NULL past the end. It stays valid while no chunk N_REELS away is read. */
static const Reel *
get_reel (HvTape *self, guint32 index)
{
  const Reel *reel = self->reels[index % N_REELS];

  if (G_LIKELY (index < self->n_chunks && reel != NULL && reel->index == index))
    return reel;
  while (self->timed != NULL && index < self->n_chunks && self->n_timed < index)
    decode (self, self->n_timed);
  return index < self->n_chunks ? decode (self, index) : NULL;
}

/* The first chunk whose last change is at or after `time`, or else the last. */
static guint32
find_chunk (const HvTape *self, gint64 time)
{
  const HvChunkInfo *chunks = self->directory->chunks;
  guint32 hint = self->hint_chunk;

  if (chunks[hint].first < time && time <= chunks[hint].last)
    return hint;
  return MIN (hv_directory_seek_last (self->directory, time), self->n_chunks - 1);
}

/* After the last change before `time`. The search widens from where the last one ended. */
static Place
seek (HvTape *self, gint64 time)
{
  const Reel *reel = self->n_chunks > 0 ? get_reel (self, find_chunk (self, time)) : NULL;

  if (reel == NULL)
    return (Place){NULL};

  guint low = MIN (self->hint, reel->n), high = low + 1;
  for (guint step = 2; low > 0 && reel->time[low] >= time; step *= 4) {
    high = low;
    low -= MIN (low, step);
  }
  for (guint step = 2; high <= reel->n && reel->time[high] < time; step *= 4) {
    low = high;
    high = MIN (high + step, reel->n + 1);
  }
  self->hint_chunk = reel->index;
  self->hint = low + (guint) hv_times_seek (reel->time + low + 1, high - low - 1, 1, time);
  return (Place){reel, self->hint};
}

static gboolean
step_on (HvTape *self, Place *place)
{
  if (place->i == place->reel->n) {
    const Reel *reel = get_reel (self, place->reel->index + 1);

    if (reel == NULL)
      return FALSE;
    *place = (Place){reel, 0};
  }
  place->i++;
  return TRUE;
}

/* Entry 0 of a later chunk becomes the last of the one before, which has its kind. */
static gboolean
settle (HvTape *self, Place *place)
{
  const Reel *reel = place->i == 0 && place->reel->index > 0 ? get_reel (self, place->reel->index - 1) : NULL;

  if (reel != NULL)
    *place = (Place){reel, reel->n};
  return place->i > 0;
}

static inline gint64
get_position (const HvTape *self, Place place)
{
  return self->positions[place.reel->index] + place.i;
}

static inline int
get_depth_change (Place place)
{
  return hv_change_get_depth_step (place.reel->kind[place.i]);
}

static HvTapeCall
begin_call (const HvTape *self, Place place)
{
  return (HvTapeCall){.context = place.reel->context[place.i],
                      .enter = place.reel->time[place.i],
                      .first = get_position (self, place),
                      .timed_before = self->timed != NULL ? place.reel->timed[place.i] : 0};
}

/* Each looks at up to `limit` changes. */
static gboolean
find_enter (HvTape *self, Place place, guint limit, HvTapeCall *call)
{
  for (int depth = 0; limit-- > 0 && settle (self, &place); place.i--)
    if ((depth += get_depth_change (place)) > 0) {
      *call = begin_call (self, place);
      return TRUE;
    }
  return FALSE;
}

static gboolean
find_leave (HvTape *self, Place place, guint limit, HvTapeCall *call)
{
  for (int depth = 0; limit-- > 0 && step_on (self, &place);)
    if ((depth += get_depth_change (place)) < 0) {
      call->leave = place.reel->time[place.i];
      call->last = get_position (self, place) - 1;
      return TRUE;
    }
  return FALSE;
}

HvTapeCall
hv_tape_find_call (HvTape *self, HvStamp stamp, gint64 *position)
{
  Place place = seek (self, stamp.time);
  HvTapeCall call;

  *position = 0;
  if (place.reel == NULL)
    return (HvTapeCall){HV_ROOT, stamp.time, stamp.time};
  for (guint tie = stamp.tie; tie > 0 && step_on (self, &place);)
    tie--;

  HvTapeCall instant = begin_call (self, place);
  gboolean is_timed = self->timed != NULL && self->timed[instant.context];
  guint limit = is_timed ? MAX_SEARCH : 1;

  *position = instant.first;
  if (find_enter (self, place, limit, &call) && find_leave (self, place, limit, &call))
    return call;
  instant.timed_before += is_timed * (stamp.time - instant.enter);
  instant.enter = instant.leave = stamp.time;
  instant.last = instant.first;
  return instant;
}

/* Takes in one change. TRUE when it ends a wanted call. */
static inline gboolean
follow (HvTape *self, Place place, const guint8 *wanted, HvTapeCall *call)
{
  GArray *open = self->open;
  int change = get_depth_change (place);

  self->depth += (guint32) change;
  if (G_UNLIKELY (wanted[place.reel->context[place.i]]) && change > 0) {
    HvTapeCall begun = begin_call (self, place);

    begun.depth = self->depth - 1;
    g_array_append_val (open, begun);
  }
  if (open->len == 0 || g_array_index (open, HvTapeCall, open->len - 1).depth != self->depth)
    return FALSE;
  *call = g_array_index (open, HvTapeCall, open->len - 1);
  call->leave = place.reel->time[place.i];
  call->last = get_position (self, place) - 1;
  g_array_set_size (open, open->len - 1);
  return TRUE;
}

static gboolean
has_wanted (const Reel *reel, const guint8 *wanted)
{
  guint8 any = 0;

#pragma GCC unroll 4
  for (guint i = 1; i <= reel->n; i++)
    any |= wanted[reel->context[i]];
  return any != 0;
}

/* Whether no call of the chunk is wanted, and none that is open ends in it. */
static gboolean
may_skip (const HvTape *self, const Reel *reel, const guint8 *wanted)
{
  const GArray *open = self->open;

  return (open->len == 0 || g_array_index (open, HvTapeCall, open->len - 1).depth <
                                self->directory->chunks[reel->index].lowest) &&
         !has_wanted (reel, wanted);
}

gboolean
hv_tape_next_call (HvTape *self, const guint8 *wanted, gint64 until, HvTapeCall *call)
{
  for (const Reel *reel; (reel = get_reel (self, self->next_chunk)) != NULL; self->next_chunk++) {
    if (self->next == 1 && reel->time[1] <= until && may_skip (self, reel, wanted)) {
      self->next = reel->n + 1;
      self->depth = (guint32) self->directory->chunks[reel->index].depth;
    }
    /* Skipping stops at `until`, or the tape's other users would have to decode these chunks again. */
    if (self->next > reel->n && reel->time[reel->n] > until)
      return FALSE;
    while (self->next <= reel->n) {
      if (reel->time[self->next] > until)
        return FALSE;
      if (follow (self, (Place){reel, self->next++}, wanted, call))
        return TRUE;
    }
    self->next = 1;
  }
  return FALSE;
}

gint64
hv_tape_get_timed (HvTape *self)
{
  get_reel (self, self->n_chunks - 1);
  return self->timed_before[self->n_chunks];
}

static gboolean
sum_summaries (HvTape *self, gint64 from, gint64 to, HvTally *tally)
{
  g_auto (HvTotals) totals = {0};

  if (!hv_totals_open (&totals, self->db, self->location, &self->error) ||
      !hv_totals_add_range (&totals, from, to, &self->error))
    return FALSE;
  for (HvPath path = 0; path < totals.paths->rows.n; path++)
    if (totals.time[path] != 0 && hv_chunk_get_context (totals.paths, path) != HV_ROOT)
      hv_tally_add (tally, hv_chunk_get_context (totals.paths, path), (gint64) totals.time[path]);
  return TRUE;
}

void
hv_tape_sum (HvTape *self, gint64 from, gint64 to, HvTally *tally)
{
  if (self->n_chunks == 0 || to <= from)
    return;
  if (find_chunk (self, to) - find_chunk (self, from) >= N_REELS - 1) {
    if (!sum_summaries (self, from, to, tally))
      self->n_chunks = 0;
    return;
  }

  HvTally sums = *tally;
  for (Place at = seek (self, from); at.reel != NULL; at = (Place){get_reel (self, at.reel->index + 1)}) {
    const gint64 *time = at.reel->time;

    for (guint i = at.i, n = at.reel->n; i < n && time[i] < to; i++)
      if (at.reel->context[i] != HV_ROOT)
        hv_tally_add (&sums, at.reel->context[i], MIN (time[i + 1], to) - MAX (time[i], from));
    if (time[at.reel->n] >= to)
      break;
  }
  *tally = sums;
}

void
hv_tape_walk (HvTape *self, gint64 from, gint64 to, HvStretchFunc func, gpointer data)
{
  for (Place at = seek (self, from); at.reel != NULL; at = (Place){get_reel (self, at.reel->index + 1)})
    for (guint i = at.i; i < at.reel->n; i++) {
      if (at.reel->time[i] > to)
        return;
      func (at.reel->context[i], MAX (at.reel->time[i], from), MIN (at.reel->time[i + 1], to), data);
    }
}
