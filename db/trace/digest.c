#include "db/trace/digest-private.h"

#include "db/trace/bursts-private.h"
#include "db/trace/map.h"

#include <math.h>
#include <stdlib.h>

/* A digest has between half this many cells and this many, and a node HV_FAN_OUT times that: about one for
 * each pixel of a screen, so that a row is never drawn from much more than one node's worth of chunks. */
#define MAX_CELLS 384
#define EXTREMES_PER_DIGEST 128
#define ALIKE_BITS 7

/* Sizes and times come from the input, and may be absurd. */
static inline gint64
add_wrapping (gint64 a, gint64 b)
{
  return (gint64) ((guint64) a + (guint64) b);
}

HvTraffic
hv_traffic_of_message (const HvMessageRow *message)
{
  gint64 time = message->received - message->sent;

  return (HvTraffic){message->receiver,
                     1,
                     message->bytes,
                     message->bytes,
                     message->bytes,
                     message->flags & HV_MESSAGE_MATCHED,
                     time,
                     time,
                     time,
                     message->flags & HV_MESSAGE_MATCHED ? message->bytes : 0};
}

static inline void
add_to_traffic (HvTraffic *self, const HvTraffic *other)
{
  self->count = add_wrapping (self->count, other->count);
  self->bytes = add_wrapping (self->bytes, other->bytes);
  self->min_bytes = MIN (self->min_bytes, other->min_bytes);
  self->max_bytes = MAX (self->max_bytes, other->max_bytes);
  if (other->n_matched == 0)
    return;
  self->min_time = self->n_matched > 0 ? MIN (self->min_time, other->min_time) : other->min_time;
  self->max_time = self->n_matched > 0 ? MAX (self->max_time, other->max_time) : other->max_time;
  self->n_matched = add_wrapping (self->n_matched, other->n_matched);
  self->time = add_wrapping (self->time, other->time);
  self->matched_bytes = add_wrapping (self->matched_bytes, other->matched_bytes);
}

static inline void
add_traffic (HvRows *digest, HvMap *by_key, const HvTraffic *traffic)
{
  guint32 row = hv_map_lookup (by_key, (guint64) traffic->receiver);

  if (row != HV_NONE) {
    add_to_traffic ((HvTraffic *) hv_rows_get (digest, row), traffic);
  } else {
    hv_map_insert (by_key, (guint64) traffic->receiver, (guint32) digest->n);
    *(HvTraffic *) hv_rows_add (digest) = *traffic;
  }
}

gint64
hv_message_get_class (const HvMessageRow *message, HvClassKind kind)
{
  guint32 value = (guint32) (kind == HV_CLASS_TAG ? message->tag : message->communicator);

  if (kind == HV_CLASS_SIZE)
    value = message->bytes != 0 ? 64 - (guint32) __builtin_clzll ((guint64) message->bytes) : 0;
  return (gint64) kind << 32 | value;
}

/* Messages that have the same receiver and the same classes, and are all matched or all not. */
typedef struct {
  const HvMessageRow *example; /* NULL when there are none */
  gint64 count;
  gint64 bytes, min_bytes, max_bytes;
  gint64 time, min_time, max_time;
} Alike;

typedef struct {
  HvRows *traffic, *classes;
  HvMap by_receiver, by_class;
} MessageDigests;

static inline gboolean
is_like (const Alike *alike, const HvMessageRow *b)
{
  const HvMessageRow *a = alike->example;

  /* The sizes have the same highest bit. */
  return a != NULL &&
         ((a->receiver ^ b->receiver) | (a->tag ^ b->tag) | (a->communicator ^ b->communicator) |
          ((a->flags ^ b->flags) & HV_MESSAGE_MATCHED)) == 0 &&
         (guint64) (a->bytes ^ b->bytes) <= (guint64) (a->bytes & b->bytes);
}

static void
add_alike (MessageDigests *self, const Alike *alike)
{
  gint64 matched = alike->example->flags & HV_MESSAGE_MATCHED ? -1 : 0;
  HvTraffic sum = {alike->example->receiver, alike->count,           alike->bytes, alike->min_bytes,
                   alike->max_bytes,         alike->count & matched, alike->time,  alike->min_time,
                   alike->max_time,          alike->bytes & matched};

  add_traffic (self->traffic, &self->by_receiver, &sum);
  for (guint kind = 0; self->classes != NULL && kind < HV_N_CLASS_KINDS; kind++) {
    sum.receiver = hv_message_get_class (alike->example, kind);
    add_traffic (self->classes, &self->by_class, &sum);
  }
}

/* Programs repeat a few kinds of message, so each is summed once before it is filed four times. */
void
hv_digest_messages (HvRows *traffic, HvRows *classes, const HvMessageRow *messages, gsize n)
{
  MessageDigests self = {traffic, classes};
  Alike recent[1 << ALIKE_BITS];

  hv_map_init (&self.by_receiver);
  hv_map_init (&self.by_class);
  for (gsize i = 0; i < G_N_ELEMENTS (recent); i++)
    recent[i].example = NULL;
  for (const HvMessageRow *message = messages; message < messages + n; message++) {
    guint slot =
        ((guint32) message->receiver + (guint32) message->tag * 7919U) * 0x9e3779b1U >> (32 - ALIKE_BITS);
    gint64 bytes = message->bytes, time = message->received - message->sent;
    Alike *alike = &recent[slot];

    /* With a second slot, two kinds that collide do not push each other out. */
    if (G_LIKELY (is_like (alike, message)) ||
        (alike->example != NULL && is_like (alike = &recent[slot ^ 1], message))) {
      alike->count++;
      alike->bytes = add_wrapping (alike->bytes, bytes);
      alike->min_bytes = MIN (alike->min_bytes, bytes);
      alike->max_bytes = MAX (alike->max_bytes, bytes);
      alike->time = add_wrapping (alike->time, time);
      alike->min_time = MIN (alike->min_time, time);
      alike->max_time = MAX (alike->max_time, time);
      continue;
    }
    if (alike->example != NULL)
      add_alike (&self, alike);
    *alike = (Alike){message, 1, bytes, bytes, bytes, time, time, time};
  }
  for (gsize i = 0; i < G_N_ELEMENTS (recent); i++)
    if (recent[i].example != NULL)
      add_alike (&self, &recent[i]);
  hv_map_clear (&self.by_receiver);
  hv_map_clear (&self.by_class);
}

void
hv_digest_costs (HvRows *digest, const HvCostRow *costs, gsize n)
{
  for (gsize i = 0; i < n; i++)
    *(HvCostSumRow *) hv_rows_add (digest) = costs[i].cost;
  hv_digest_join (HV_TRACK_COST_SUMS, digest);
}

HvExtremesRow
hv_extremes_of_reading (const HvCounterRow *reading)
{
  gboolean finite = isfinite (hv_real_from_bits (reading->value)) != 0;
  gint64 value = finite ? reading->value : 0;

  return (HvExtremesRow){reading->time, reading->time, finite, value, value, value};
}

static void
add_to_extremes (HvExtremesRow *self, const HvExtremesRow *later)
{
  self->last = later->last;
  if (later->count == 0)
    return;
  if (self->count == 0 || hv_real_from_bits (later->min) < hv_real_from_bits (self->min))
    self->min = later->min;
  if (self->count == 0 || hv_real_from_bits (later->max) > hv_real_from_bits (self->max))
    self->max = later->max;
  self->sum = hv_real_to_bits (hv_real_from_bits (self->sum) + hv_real_from_bits (later->sum));
  self->count = add_wrapping (self->count, later->count);
}

static gint64
find_longest_group (const HvRows *rows)
{
  const HvExtremesRow *groups = (const HvExtremesRow *) rows->values;
  gint64 longest = 0;

  for (gsize i = 0; i < rows->n; i++)
    longest = MAX (longest, groups[i].last - groups[i].first);
  return longest;
}

gint64
hv_digest_readings (HvRows *digest, const HvCounterRow *readings, gsize n)
{
  for (gsize i = 0; i < n; i++) {
    HvExtremesRow extremes = hv_extremes_of_reading (&readings[i]);

    if (i % (HV_CHUNK_SIZE / EXTREMES_PER_DIGEST) == 0)
      *(HvExtremesRow *) hv_rows_add (digest) = extremes;
    else
      add_to_extremes ((HvExtremesRow *) hv_rows_get (digest, digest->n - 1), &extremes);
  }
  return find_longest_group (digest);
}

static void
coarsen_extremes (HvRows *rows, HvChunkInfo *span)
{
  HvExtremesRow *extremes = (HvExtremesRow *) rows->values;

  for (gsize i = 0; i < rows->n; i++)
    if (i % HV_FAN_OUT == 0)
      extremes[i / HV_FAN_OUT] = extremes[i];
    else
      add_to_extremes (&extremes[i / HV_FAN_OUT], &extremes[i]);
  rows->n = (rows->n + HV_FAN_OUT - 1) / HV_FAN_OUT;
  span->grain = find_longest_group (rows);
}

/* Cells lie on a grid of a power of two, so those of a coarser sketch are made of whole finer ones. */
gint64
hv_digest_changes (HvRows *digest, const HvChanges *changes, HvShares *shares)
{
  gint64 first = changes->time[0], last = changes->time[changes->n];
  gint64 edges[MAX_CELLS + 1];
  HvPixelSpan spans[MAX_CELLS + 1];
  guint shift = 0, n;

  while ((last >> shift) - (first >> shift) >= MAX_CELLS)
    shift++;
  n = (guint) ((last >> shift) - (first >> shift)) + 1;
  for (guint i = 0; i <= n; i++)
    edges[i] = ((first >> shift) + i) << shift;

  HvRaster raster = hv_raster (shares, edges, spans, n);
  hv_raster_add (&raster, changes->time, changes->path, changes->n);

  guint n_spans = hv_raster_finish (&raster);
  for (guint i = 0, start = 0; start + 1 < n; start = spans[i++].end)
    *(HvSketchRow *) hv_rows_add (digest) =
        (HvSketchRow){shift, MIN (spans[i].end, n - 1) - start, spans[i].value};
  /* The last cell is cut off where the chunk ends. */
  *(HvSketchRow *) hv_rows_add (digest) =
      (HvSketchRow){0, last - MAX (edges[n - 1], first), spans[n_spans - 1].value};
  return G_GINT64_CONSTANT (1) << shift;
}

gboolean
hv_sketch_expand (const HvRows *rows, const HvChunkInfo *span, gint64 *time, HvPath *path)
{
  const HvSketchRow *sketch = (const HvSketchRow *) rows->values;

  time[0] = span->first;
  for (gsize i = 0; i < rows->n; i++) {
    guint64 shift = (guint64) sketch[i].shift;

    if (shift > 62 || sketch[i].cells < (shift > 0) ||
        sketch[i].cells > (span->last >> shift) - (time[i] >> shift))
      return FALSE;
    time[i + 1] = ((time[i] >> shift) + sketch[i].cells) << shift;
    path[i] = (HvPath) sketch[i].path;
  }
  return time[rows->n] == span->last;
}

static void
coarsen_sketch (HvRows *rows, HvChunkInfo *span, const HvShares *groups)
{
  g_autofree gint64 *time = g_new (gint64, rows->n + 1);
  g_autofree HvPath *path = g_new (HvPath, rows->n);
  HvChanges stretches = {.n = (guint) rows->n, .time = time, .path = path};
  g_autofree HvPath *original = g_new (HvPath, rows->n + 1);
  g_auto (HvShares) shares = {0};
  g_auto (HvMap) numbers;

  if (!hv_sketch_expand (rows, span, time, path))
    g_assert_not_reached ();

  /* Numbered afresh, so that the work does not depend on how many paths the location has. */
  hv_map_init (&numbers);
  hv_map_insert (&numbers, HV_PATH_IDLE, HV_PATH_IDLE);
  original[HV_PATH_IDLE] = HV_PATH_IDLE;
  for (gsize i = 0; i < rows->n; i++) {
    if (hv_map_lookup (&numbers, path[i]) == HV_NONE) {
      original[numbers.n] = path[i];
      hv_map_insert (&numbers, path[i], (guint32) numbers.n);
    }
    path[i] = hv_map_lookup (&numbers, path[i]);
  }
  for (gsize i = 0; i < numbers.n; i++)
    hv_shares_add_path (&shares, groups->shares[original[i]].group);

  rows->n = 0;
  span->grain = hv_digest_changes (rows, &stretches, &shares);
  for (gsize i = 0; i < rows->n; i++) {
    HvSketchRow *row = (HvSketchRow *) hv_rows_get (rows, i);

    row->path = original[row->path];
  }
}

static int
compare_first_column (const void *a, const void *b)
{
  gint64 left = *(const gint64 *) a, right = *(const gint64 *) b;

  return (left > right) - (left < right);
}

static inline void
add_row (HvTrackKind kind, gint64 *sum, const gint64 *row)
{
  if (kind == HV_TRACK_TRAFFIC || kind == HV_TRACK_CLASSES) {
    add_to_traffic ((HvTraffic *) sum, (const HvTraffic *) row);
  } else if (kind == HV_TRACK_COST_SUMS) {
    HvCostSumRow *cost = (HvCostSumRow *) sum;

    cost->value = hv_real_to_bits (hv_real_from_bits (cost->value) +
                                   hv_real_from_bits (((const HvCostSumRow *) row)->value));
  } else {
    ((HvTotalRow *) sum)->time += ((const HvTotalRow *) row)->time;
    ((HvTotalRow *) sum)->visits += ((const HvTotalRow *) row)->visits;
  }
}

/* For keys from `min` on, of which there can be only `n_keys`. */
static void
join_close_keys (HvTrackKind kind, HvRows *rows, gint64 min, gsize n_keys)
{
  g_autofree gint64 **sums = g_new0 (gint64 *, n_keys);
  g_autofree gint64 *values = rows->values;
  gsize width = rows->width;

  for (gint64 *row = values, *end = row + rows->n * width; row < end; row += width) {
    gint64 **sum = &sums[row[0] - min];

    if (*sum != NULL)
      add_row (kind, *sum, row);
    else
      *sum = row;
  }
  rows->values = g_new (gint64, rows->capacity * width);
  rows->n = 0;
  for (gsize key = 0; key < n_keys; key++)
    if (sums[key] != NULL)
      memcpy (hv_rows_get (rows, rows->n++), sums[key], width * sizeof (gint64));
}

static void
join_any_keys (HvTrackKind kind, HvRows *rows)
{
  g_auto (HvMap) by_key = {0};
  gsize row_size = rows->width * sizeof (gint64);
  gboolean ascends = TRUE;

  hv_map_init (&by_key);
  for (gsize i = 0; i < rows->n; i++) {
    const gint64 *row = hv_rows_get (rows, i);
    guint64 key = (guint64) row[0];
    guint32 known = hv_map_lookup (&by_key, key);

    if (known != HV_NONE) {
      add_row (kind, hv_rows_get (rows, known), row);
    } else {
      ascends &= by_key.n == 0 || *hv_rows_get (rows, by_key.n - 1) < row[0];
      memmove (hv_rows_get (rows, by_key.n), row, row_size);
      hv_map_insert (&by_key, key, (guint32) by_key.n);
    }
  }
  rows->n = by_key.n;
  if (!ascends)
    qsort (rows->values, rows->n, row_size, compare_first_column);
}

void
hv_digest_join (HvTrackKind kind, HvRows *rows)
{
  gint64 min = G_MAXINT64, max = G_MININT64;

  if (!hv_track_kind_is_keyed (kind) || rows->n == 0)
    return;
  for (gsize i = 0; i < rows->n; i++) {
    min = MIN (min, *hv_rows_get (rows, i));
    max = MAX (max, *hv_rows_get (rows, i));
  }
  if ((guint64) max - (guint64) min < 4 * rows->n)
    join_close_keys (kind, rows, min, (gsize) (max - min) + 1);
  else
    join_any_keys (kind, rows);
}

void
hv_digest_coarsen (HvTrackKind kind, HvRows *rows, HvChunkInfo *span, const HvShares *groups)
{
  if (kind == HV_TRACK_SKETCH)
    coarsen_sketch (rows, span, groups);
  else if (kind == HV_TRACK_BURSTS)
    span->grain = hv_coarsen_bursts (rows);
  else if (kind == HV_TRACK_EXTREMES)
    coarsen_extremes (rows, span);
}
