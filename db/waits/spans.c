#include "db/waits/results-private.h"

#include "db/trace/clock-private.h"
#include "db/trace/hooks-private.h"
#include "db/waits/tape.h"

static gboolean
find_table (HvStore *store, const char *name, HvBlob *blob, GError **error)
{
  g_autoptr (HvStatement) rows =
      hv_statement_new (store, "SELECT offset, size FROM parts WHERE name = 'analysis ' || ?");

  *blob = (HvBlob){0};
  hv_statement_bind (rows, "s", name);
  return hv_statement_next (rows, "b", blob) || hv_statement_check (rows, error);
}

GArray *
hv_results_read_table (HvDb *db, const char *name, GError **error)
{
  HvDb *results = hv_db_get_results (db);
  g_autoptr (GArray) numbers = g_array_new (FALSE, TRUE, sizeof (gint64));
  g_autoptr (HvUnpacker) unpacker = hv_unpacker_new ();
  HvBlob blob = {0};

  if (results != NULL && !find_table (hv_db_get_store (results), name, &blob, error))
    return NULL;
  if (blob.size == 0)
    return g_steal_pointer (&numbers);
  if (!hv_unpacker_load (unpacker, hv_db_get_store (results), blob, error))
    return NULL;
  for (HvCursor *cursor = hv_unpacker_get_cursor (unpacker);
       cursor->pos < cursor->size && !cursor->overrun;) {
    gint64 number = hv_unzigzag (hv_cursor_read_varint (cursor));

    g_array_append_val (numbers, number);
  }
  return hv_unpacker_check (unpacker, error) ? g_steal_pointer (&numbers) : NULL;
}

/* The index and the chunks are cached as these. */
typedef HvRows Shared;

static void
clear_shared (gpointer self)
{
  hv_rows_clear (self);
}

static void
shared_unref (gpointer self)
{
  g_atomic_rc_box_release_full (self, clear_shared);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Shared, shared_unref)

static Shared *
share (HvDb *results, guint64 key, HvRows *rows)
{
  Shared *shared = g_atomic_rc_box_dup (sizeof *rows, rows);

  *rows = (HvRows){0};
  hv_cache_insert (hv_db_get_chunk_cache (results), key, shared,
                   sizeof *shared + shared->n * shared->width * sizeof (gint64), shared_unref);
  return shared;
}

static Shared *
load_index (HvDb *results, GError **error)
{
  Shared *index =
      hv_cache_lookup (hv_db_get_chunk_cache (results), hv_chunk_cache_key (HV_CACHED_SPAN_INDEX, 0));
  GArray *numbers = index == NULL ? hv_results_read_table (results, HV_SPAN_INDEX, error) : NULL;

  if (numbers == NULL)
    return index;

  HvRows rows = {.width = sizeof (HvSpanEntry) / sizeof (gint64)};
  rows.n = numbers->len / rows.width;
  rows.values = (gint64 *) (gpointer) g_array_free (numbers, FALSE);
  return share (results, hv_chunk_cache_key (HV_CACHED_SPAN_INDEX, 0), &rows);
}

static gboolean
are_valid (HvDb *db, const HvRows *rows)
{
  guint32 n_locations;

  hv_db_get_locations (db, &n_locations);
  for (gsize i = 0; i < rows->n; i++) {
    const HvSpan *span = (const HvSpan *) hv_rows_get (rows, i);

    if (span->start < 0 || span->end < span->start || span->end > HV_MAX_TIME || span->slack < 0 ||
        span->slack > span->end - span->start || (guint64) span->pattern >= HV_N_WAITS ||
        (guint64) span->context >= hv_db_get_tree (db)->n ||
        ((guint64) span->cause >= n_locations && span->cause != HV_NONE))
      return FALSE;
  }
  return TRUE;
}

static Shared *
load_chunk (HvDb *db, const HvSpanEntry *entry, GError **error)
{
  HvDb *results = hv_db_get_results (db);
  guint64 key = hv_chunk_cache_key (HV_CACHED_SPANS, (guint64) entry->offset);
  Shared *chunk = hv_cache_lookup (hv_db_get_chunk_cache (results), key);

  if (chunk != NULL)
    return chunk;

  g_autoptr (HvUnpacker) unpacker = hv_unpacker_new ();
  g_auto (HvRows) rows = hv_rows_for_layout (HV_SPAN_LAYOUT);
  if (!hv_unpacker_load (unpacker, hv_db_get_store (results),
                         (HvBlob){(guint64) entry->offset, (guint64) entry->size}, error))
    return NULL;

  HvDecoder decoder = {unpacker, hv_noise_new ()};
  hv_rows_unpack (&rows, HV_SPAN_LAYOUT, (gsize) CLAMP (entry->count, 0, HV_SPAN_CHUNK_SIZE), &decoder);
  hv_noise_free (decoder.noise);
  if (!are_valid (db, &rows))
    hv_decoder_set_damaged (&decoder);
  return hv_unpacker_check (unpacker, error) ? share (results, key, &rows) : NULL;
}

/* NULL when it is not of the cursor's track. */
static const HvSpanEntry *
get_entry (const HvSpanCursor *self, const Shared *index, gsize i)
{
  const HvSpanEntry *entry = i < index->n ? (const HvSpanEntry *) hv_rows_get (index, i) : NULL;

  return entry != NULL && entry->kind == self->kind && entry->location == self->location &&
                 entry->level == self->level
             ? entry
             : NULL;
}

/* The first chunk of the track that reaches the range. */
static gsize
seek_entry (const HvSpanCursor *self, const Shared *index)
{
  const HvSpanEntry start = {self->kind, self->location, self->level};
  gsize low = 0, high = index->n;

  while (low < high) {
    gsize middle = low + (high - low) / 2;
    const HvSpanEntry *own = get_entry (self, index, middle);

    if (own != NULL ? own->last < self->range.from
                    : hv_span_entry_compare (hv_rows_get (index, middle), &start) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Leaves no chunk after the last. */
static gboolean
next_chunk (HvSpanCursor *self, GError **error)
{
  HvDb *results = hv_db_get_results (self->db);
  g_autoptr (Shared) index = results != NULL ? load_index (results, error) : NULL;

  hv_span_cursor_clear (self);
  if (index == NULL)
    return results == NULL;
  self->entry = self->started ? self->entry + 1 : seek_entry (self, index);
  self->started = TRUE;
  self->row = 0;

  const HvSpanEntry *entry = get_entry (self, index, self->entry);
  return entry == NULL || entry->first >= self->range.to ||
         (self->chunk = load_chunk (self->db, entry, error)) != NULL;
}

gboolean
hv_span_cursor_next (HvSpanCursor *self, GError **error)
{
  do {
    for (const Shared *rows = self->chunk; rows != NULL && self->row < rows->n;) {
      self->serial = (gint64) (self->entry * HV_SPAN_CHUNK_SIZE + self->row);
      self->span = (const HvSpan *) hv_rows_get (rows, self->row++);
      if (self->span->end > self->range.from && self->span->start < self->range.to)
        return TRUE;
    }
    self->span = NULL;
    if (!next_chunk (self, error))
      return FALSE;
  } while (self->chunk != NULL);
  return TRUE;
}

void
hv_span_cursor_clear (HvSpanCursor *self)
{
  g_clear_pointer (&self->chunk, shared_unref);
}

static gboolean
choose_level (HvSpanCursor *cursor, double pixel, GError **error)
{
  HvDb *results = hv_db_get_results (cursor->db);
  g_autoptr (Shared) index = results != NULL ? load_index (results, error) : NULL;

  for (cursor->level = 1; index != NULL && cursor->level < HV_SPAN_LEVELS; cursor->level++) {
    const HvSpanEntry *entry = get_entry (cursor, index, seek_entry (cursor, index));

    if (entry != NULL && (double) entry->cell <= pixel)
      return TRUE;
  }
  cursor->level = 0;
  return index != NULL || results == NULL;
}

gboolean
hv_spans_sample (HvDb *db, HvSpanKind kind, HvLocationId location, guint32 patterns, const HvPixels *pixels,
                 HvSpanPixel *out, GError **error)
{
  g_auto (HvSpanCursor) cursor = {db, kind, location, {pixels->from, pixels->to}};
  g_autofree float *shares = g_new0 (float, (gsize) pixels->n *HV_N_WAITS);
  double pixel = (double) (pixels->to - pixels->from) / pixels->n;
  gboolean ok = choose_level (&cursor, pixel, error);

  memset (out, 0, pixels->n * sizeof *out);
  while (ok && (ok = hv_span_cursor_next (&cursor, error)) && cursor.span != NULL) {
    const HvSpan *span = cursor.span;
    double left = (double) MAX (span->start - pixels->from, 0) / pixel;
    double right = MIN ((double) (span->end - pixels->from) / pixel, pixels->n);

    for (gsize x = (gsize) left; (patterns >> span->pattern & 1) && (double) x < right; x++) {
      float *own = &shares[x * HV_N_WAITS];
      float more =
          (float) (hv_span_get_share (span) * (MIN (right, (double) x + 1) - MAX (left, (double) x)));

      own[span->pattern] += more;
      out[x].share = MIN (out[x].share + more, 1);
      if (own[span->pattern] > own[out[x].pattern])
        out[x].pattern = (guint8) span->pattern;
    }
  }
  return ok;
}

gboolean
hv_spans_resolve (const HvMetric *metric)
{
  return metric->origin == HV_ORIGIN_TRACE &&
         (hv_wait_find (metric->name) < HV_N_WAITS || g_str_equal (metric->name, HV_METRIC_CRITICAL_PATH));
}

static gboolean
sum_waits (HvSpanCursor *cursor, HvWait pattern, HvTally *tally, GError **error)
{
  guint32 patterns = hv_wait_get_mask (pattern);

  while (hv_span_cursor_next (cursor, error)) {
    const HvSpan *span = cursor->span;

    if (span == NULL)
      return TRUE;

    gint64 within = MIN (span->end, cursor->range.to) - MAX (span->start, cursor->range.from);
    if (patterns >> span->pattern & 1)
      hv_tally_add (tally, (HvContextId) span->context,
                    (gint64) (hv_span_get_share (span) * (double) within + 0.5));
  }
  return FALSE;
}

static gboolean
sum_path (HvSpanCursor *cursor, HvTally *tally, GError **error)
{
  g_autoptr (HvTape) tape = hv_tape_new (cursor->db, cursor->location, NULL);

  while (hv_span_cursor_next (cursor, error)) {
    const HvSpan *span = cursor->span;

    if (span == NULL)
      return hv_tape_check (tape, error);

    gint64 from = MAX (span->start, cursor->range.from), to = MIN (span->end, cursor->range.to);
    gint64 running = CLAMP (span->start + span->slack, from, to);

    hv_tally_add (tally, (HvContextId) span->context, running - from);
    hv_tape_sum (tape, running, to, tally);
  }
  return FALSE;
}

gboolean
hv_spans_sum_totals (HvDb *db, const HvLocationSet *locations, HvMetricId metric, HvTimeRange range,
                     HvTotalFunc func, gpointer data, GCancellable *cancellable, GError **error)
{
  HvWait pattern = hv_wait_find (hv_db_get_metrics (db, NULL)[metric].name);
  g_auto (HvTally) tally = hv_tally_for_contexts (hv_db_get_tree (db)->n);

  for (const HvLocationId *location = locations->ids; location < locations->ids + locations->n; location++) {
    g_auto (HvSpanCursor) cursor = {db, pattern < HV_N_WAITS ? HV_SPANS_WAITS : HV_SPANS_PATH, *location,
                                    range};

    hv_tally_reset (&tally);
    if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
        (pattern < HV_N_WAITS ? !sum_waits (&cursor, pattern, &tally, error)
                              : !sum_path (&cursor, &tally, error)))
      return FALSE;
    for (const HvContextId *context = tally.contexts; context < tally.contexts + tally.n; context++)
      if (*context != HV_ROOT)
        func (&(HvTotal){*location, *context, .cost = (double) tally.values[*context] / 1e9}, data);
  }
  return TRUE;
}
