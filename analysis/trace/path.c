/* Books the stretches of the critical path on their call paths, and cuts them at MPI calls. */
#include "analysis/trace/replay-private.h"

#define MAX_SEGMENTS 100

/* The key is the two contexts. */
typedef struct {
  HvSortKey key;
  gint64 location, start, length;
} SegmentMail;

typedef struct {
  HvWorker *worker;
  HvLocationId location;
  gint64 from; /* the context before the segment in hand */
  gint64 start;
} Walker;

static void
end_segment (Walker *self, gint64 to, gint64 end)
{
  if (end > self->start)
    hv_post (self->worker, HV_MAIL_SEGMENTS, 0,
             &(SegmentMail){{self->from, to}, self->location, self->start, end - self->start},
             sizeof (SegmentMail));
}

static void
add_stretch (HvContextId context, gint64 from, gint64 to, gpointer data)
{
  Walker *self = data;

  hv_tally_add (&self->worker->own, context, to - from);
  if (self->worker->replay->in_mpi[context]) {
    end_segment (self, context, from);
    self->from = context;
    self->start = to;
  }
}

static void
book_path (HvWorker *worker, HvLocationId location)
{
  const HvTally *tally = &worker->own;

  for (guint32 i = 0; i < tally->n; i++) {
    HvContextId context = tally->contexts[i];

    if (context == HV_ROOT)
      continue;
    hv_book_get_row (&worker->book, context)[HV_RESULT_PATH] = (double) tally->values[context];
    worker->replay->on_path[context] += tally->values[context];
    worker->outcome.path_length += tally->values[context];
  }
  hv_post_book (worker, location);
}

gboolean
hv_step_path (HvWorker *worker, guint32 location, GError **error)
{
  const HvReplay *replay = worker->replay;

  if (!hv_has_mail (worker, HV_MAIL_PATH, location))
    return TRUE;

  g_autoptr (HvTape) tape = hv_tape_new (replay->db, location, NULL);
  g_autoptr (HvSorted) mail = hv_open_mail (worker, HV_MAIL_PATH, location);
  g_autoptr (HvSpanWriter) spans = hv_span_writer_new (
      replay->results, HV_SPANS_PATH, location, hv_mailbox_count (replay->mail[HV_MAIL_PATH], location));
  guint rounds = 0;

  hv_tally_reset (&worker->own);
  for (const HvPathMail *stretch; !hv_is_stopped (worker, &rounds) && (stretch = hv_sorted_next (mail));) {
    gint64 start = stretch->key.time, end = stretch->key.rest;
    Walker walker = {worker, location, stretch->context, start};

    hv_span_writer_add (spans, &(HvSpan){start, end, stretch->lead, 0, stretch->context, stretch->cause});
    hv_tally_add (&worker->own, (HvContextId) stretch->context, stretch->lead);
    hv_tape_walk (tape, start + stretch->lead, end, add_stretch, &walker);
    end_segment (&walker, stretch->next_context, end);
  }
  book_path (worker, location);
  return hv_tape_check (tape, error);
}

static int
compare_segments (gconstpointer first, gconstpointer second)
{
  const HvPathSegment *a = first, *b = second;

  return (a->time < b->time) - (a->time > b->time);
}

static void
add_to_segment (HvPathSegment *segment, const SegmentMail *one)
{
  gint64 longest = segment->longest.to - segment->longest.from;

  segment->count++;
  segment->time += one->length;
  if (one->length > longest || (one->length == longest && one->start < segment->longest.from)) {
    segment->location = (HvLocationId) one->location;
    segment->longest = (HvTimeRange){one->start, one->start + one->length};
  }
}

gboolean
hv_step_segments (HvWorker *worker, G_GNUC_UNUSED guint32 once, GError **error G_GNUC_UNUSED)
{
  HvOutcome *outcome = worker->replay->outcome;
  g_autoptr (HvSorted) mail = hv_open_mail (worker, HV_MAIL_SEGMENTS, 0);
  GArray *segments = g_array_new (FALSE, FALSE, sizeof (HvPathSegment));

  for (const SegmentMail *next = hv_sorted_next (mail); next != NULL;) {
    HvPathSegment segment = {(HvContextId) next->key.time, (HvContextId) next->key.rest};

    for (; next != NULL && next->key.time == segment.from && next->key.rest == segment.to;
         next = hv_sorted_next (mail))
      add_to_segment (&segment, next);
    g_array_append_val (segments, segment);
  }
  g_array_sort (segments, compare_segments);
  outcome->n_segments = MIN (segments->len, MAX_SEGMENTS);
  outcome->segments = (HvPathSegment *) (gpointer) g_array_free (segments, FALSE);
  return TRUE;
}
