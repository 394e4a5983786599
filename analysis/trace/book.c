/* Turns what was found on each location into metrics. */
#include "analysis/trace/replay-private.h"

#include "db/profile/profile.h"

#define NS_PER_SECOND 1e9

/* The key is the context and the location. */
typedef struct {
  HvSortKey key;
  double value;
} CellMail;

void
hv_post_sync (HvWorker *self, HvLocationId location, const HvSyncMail *sync)
{
  HvSyncMail mail = *sync;

  /* Times that are not used take no room when they equal the key's. */
  if (!(sync->flags & HV_SYNC_WAITS))
    mail.end = mail.peer_time = mail.peer_enter = sync->key.time;
  hv_post (self, HV_MAIL_SYNCS, location, &mail, sizeof mail);
}

void
hv_post_wait (HvWorker *self, const HvWaitInstance *wait, gboolean is_second)
{
  HvWaitMail mail = {{wait->start, wait->end},
                     wait->end - wait->start - wait->waited,
                     wait->pattern,
                     wait->context,
                     wait->cause,
                     is_second};

  if (wait->waited > 0 && wait->context != HV_ROOT)
    hv_post (self, HV_MAIL_WAITS, wait->location, &mail, sizeof mail);
}

double *
hv_book_add_row (HvBook *self, HvContextId context)
{
  g_array_append_val (self->contexts, context);
  self->rows[context] = self->contexts->len;
  g_array_set_size (self->values, self->contexts->len * HV_N_RESULTS);
  return &g_array_index (self->values, double, self->values->len - HV_N_RESULTS);
}

void
hv_post_book (HvWorker *self, HvLocationId location)
{
  HvBook *book = &self->book;

  for (guint i = 0; i < book->contexts->len; i++) {
    HvContextId context = g_array_index (book->contexts, HvContextId, i);
    const double *row = hv_book_get_row (book, context);

    for (guint result = 0; result < HV_N_RESULTS; result++)
      if (row[result] != 0)
        hv_post (self, HV_MAIL_CELLS, result, &(CellMail){{context, location}, row[result] / NS_PER_SECOND},
                 sizeof (CellMail));
    book->rows[context] = 0;
  }
  g_array_set_size (book->contexts, 0);
  g_array_set_size (book->values, 0);
}

static void
book_wait (HvWorker *self, const HvWaitInstance *wait, gboolean is_second)
{
  double *row = hv_book_get_row (&self->book, wait->context);

  for (HvWait pattern = wait->pattern, before = HV_N_WAITS; pattern != before;
       before = pattern, pattern = hv_wait_get_pattern (pattern)->whole) {
    HvWaitTotal *total = &self->outcome.waits[pattern];

    row[pattern] += (double) wait->waited;
    total->waited += wait->waited;
    total->count++;
    if (!is_second)
      hv_outcome_rank_wait (total, wait);
  }
  if (!hv_wait_get_pattern (wait->pattern)->is_completion)
    hv_tally_add (&self->other, wait->context, wait->waited);
}

/* Between a master's calls lies code that was not instrumented; between a worker's, idleness. */
static gboolean
measure_window (HvWorker *self, HvLocationId location, GError **error)
{
  const HvReplay *replay = self->replay;
  const HvLocationFacts *facts = &replay->facts[location];
  HvOutcome *outcome = replay->outcome;
  g_autoptr (HvTape) tape = hv_tape_new (replay->db, location, NULL);
  gint64 from = MAX (outcome->window.from, facts->extent.from),
         to = MIN (outcome->window.to, facts->extent.to);
  gint64 between = facts->master == location && facts->uses_mpi ? MAX (to - from, 0) : 0;
  gint64 in_calls = 0;

  hv_tally_reset (&self->own);
  hv_tape_sum (tape, from, to, &self->own);
  for (guint32 i = 0; i < self->own.n; i++) {
    HvContextId context = self->own.contexts[i];

    in_calls += self->own.values[context];
    outcome->useful[location] += replay->is_useful[context] * self->own.values[context];
    outcome->in_mpi[location] += replay->in_mpi[context] * self->own.values[context];
  }
  outcome->useful[location] += MAX (between - in_calls, 0);
  return hv_tape_check (tape, error);
}

gboolean
hv_step_book_waits (HvWorker *self, guint32 location, GError **error)
{
  HvReplay *replay = self->replay;
  g_autoptr (HvSorted) mail = hv_open_mail (self, HV_MAIL_WAITS, location);
  g_autoptr (HvSpanWriter) spans = hv_span_writer_new (
      replay->results, HV_SPANS_WAITS, location, hv_mailbox_count (replay->mail[HV_MAIL_WAITS], location));
  guint rounds = 0;

  hv_tally_reset (&self->other);
  for (const HvWaitMail *wait; !hv_is_stopped (self, &rounds) && (wait = hv_sorted_next (mail));) {
    gint64 start = wait->key.time, end = wait->key.rest;

    if (replay->metrics[wait->pattern] == HV_NONE)
      continue;
    hv_span_writer_add (spans, &(HvSpan){start, end, wait->slack, wait->pattern, wait->context, wait->cause});
    book_wait (self,
               &(HvWaitInstance){(HvWait) wait->pattern, location, (HvContextId) wait->context, start, end,
                                 end - start - wait->slack, (HvLocationId) wait->cause},
               (gboolean) wait->is_second);
  }
  for (guint32 i = 0; i < self->other.n; i++)
    replay->waited[self->other.contexts[i]] += self->other.values[self->other.contexts[i]];
  hv_post_book (self, location);
  return measure_window (self, location, error);
}

/* For each context, the share of its time on the path that is more than its mean time without waits. */
static double *
find_imbalance (const HvReplay *replay, GError **error)
{
  g_autoptr (HvProfile) profile = hv_profile_new (replay->db, NULL, error);
  g_autoptr (HvCosts) time =
      profile != NULL ? hv_profile_read_costs (profile, hv_profile_get_time_metric (profile), NULL, error)
                      : NULL;

  if (time == NULL)
    return NULL;

  guint32 n = hv_db_get_tree (replay->db)->n;
  double *shares = g_new0 (double, n);
  for (HvContextId c = 0; c < n; c++) {
    double work = MAX (time->self[c] * NS_PER_SECOND - (double) replay->waited[c], 0);
    double excess = (double) replay->on_path[c] - work / hv_profile_get_locations (profile)->n;

    /* The profile is summed before times are rounded to nanoseconds. */
    shares[c] = excess > 1e-6 * (double) replay->on_path[c] ? excess / (double) replay->on_path[c] : 0;
  }
  return shares;
}

gboolean
hv_step_store (HvWorker *self, guint32 result, GError **error)
{
  const HvReplay *replay = self->replay;
  gboolean is_imbalance = result == HV_RESULT_IMBALANCE;
  g_autofree double *shares = NULL;

  if (replay->metrics[result] == HV_NONE)
    return TRUE;
  if (is_imbalance && (shares = find_imbalance (replay, error)) == NULL)
    return FALSE;

  g_autoptr (HvSorted) mail = hv_open_mail (self, HV_MAIL_CELLS, is_imbalance ? HV_RESULT_PATH : result);
  g_autoptr (HvRowWriter) rows = hv_row_writer_new (replay->writer, replay->metrics[result]);
  g_autofree HvLocationId *locations = g_new (HvLocationId, replay->n_locations);
  g_autofree double *values = g_new (double, replay->n_locations);

  for (const CellMail *cell = hv_sorted_next (mail); cell != NULL;) {
    HvContextId context = (HvContextId) cell->key.time;
    guint32 n = 0;

    for (; cell != NULL && cell->key.time == context; cell = hv_sorted_next (mail)) {
      locations[n] = (HvLocationId) cell->key.rest;
      values[n++] = cell->value * (is_imbalance ? shares[context] : 1);
    }
    hv_row_writer_add (rows, context, n, locations, values);
  }
  return TRUE;
}
