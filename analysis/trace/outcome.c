/* An outcome is stored as one table of numbers, and the same functions write and read it. */
#include "analysis/trace/replay-private.h"

#include "base/error.h"
#include "db/trace/offsets.h"

/* Puts `item` in its place among the best HV_N_WORST, if it has one. */
static void
rank (gpointer items, guint *n, gsize size, gconstpointer item,
      gboolean (*beats) (gconstpointer, gconstpointer))
{
  guint8 *bytes = items;
  guint at = *n;

  while (at > 0 && beats (item, bytes + (at - 1) * size))
    at--;
  if (at == HV_N_WORST)
    return;
  *n = MIN (*n + 1, HV_N_WORST);
  memmove (bytes + (at + 1) * size, bytes + at * size, (*n - at - 1) * size);
  memcpy (bytes + at * size, item, size);
}

static gboolean
is_longer_wait (gconstpointer first, gconstpointer second)
{
  const HvWaitInstance *a = first, *b = second;

  if (a->waited != b->waited)
    return a->waited > b->waited;
  return a->start != b->start ? a->start < b->start : a->location < b->location;
}

static double
get_excess (const HvSlowTransfer *transfer)
{
  return (double) (transfer->range.to - transfer->range.from) - (double) transfer->bytes;
}

static gboolean
is_slower_transfer (gconstpointer first, gconstpointer second)
{
  const HvSlowTransfer *a = first, *b = second;

  if (get_excess (a) != get_excess (b))
    return get_excess (a) > get_excess (b);
  return a->range.to != b->range.to ? a->range.to < b->range.to : a->receiver < b->receiver;
}

void
hv_outcome_rank_wait (HvWaitTotal *total, const HvWaitInstance *wait)
{
  rank (total->worst, &total->n_worst, sizeof *wait, wait, is_longer_wait);
}

void
hv_outcome_rank_transfer (HvOutcome *self, const HvSlowTransfer *transfer)
{
  if (transfer->range.to > transfer->range.from)
    rank (self->transfers, &self->n_transfers, sizeof *transfer, transfer, is_slower_transfer);
}

void
hv_outcome_merge (HvOutcome *self, const HvOutcome *other)
{
  for (HvWait wait = 0; wait < HV_N_WAITS; wait++) {
    self->waits[wait].waited += other->waits[wait].waited;
    self->waits[wait].count += other->waits[wait].count;
    for (guint i = 0; i < other->waits[wait].n_worst; i++)
      hv_outcome_rank_wait (&self->waits[wait], &other->waits[wait].worst[i]);
  }
  for (guint i = 0; i < other->n_transfers; i++)
    hv_outcome_rank_transfer (self, &other->transfers[i]);
  self->n_message_violations += other->n_message_violations;
  self->n_collective_violations += other->n_collective_violations;
  self->n_recorded_violations += other->n_recorded_violations;
  self->path_length += other->path_length;
}

void
hv_outcome_free (HvOutcome *self)
{
  g_free (self->segments);
  g_free (self->useful);
  g_free (self->in_mpi);
  g_free (self->regions);
  g_free (self);
}

typedef struct {
  GArray *numbers;
  gboolean reads;
  guint next;
  gboolean damaged;
  guint32 n_locations, n_contexts;
} Coder;

static void
code (Coder *self, gint64 *number)
{
  if (!self->reads)
    g_array_append_val (self->numbers, *number);
  else if (self->next < self->numbers->len)
    *number = g_array_index (self->numbers, gint64, self->next++);
  else
    self->damaged = TRUE;
}

/* One that is below `end`. */
static void
code_id (Coder *self, guint32 *id, gint64 end)
{
  gint64 number = *id;

  code (self, &number);
  self->damaged |= number < 0 || number >= end;
  if (self->reads)
    *id = self->damaged ? 0 : (guint32) number;
}

/* The difference of two must not overflow. */
static void
code_time (Coder *self, gint64 *time)
{
  code (self, time);
  self->damaged |= *time < G_MININT64 / 2 || *time > G_MAXINT64 / 2;
}

static void
code_wait (Coder *self, HvWaitInstance *wait)
{
  guint32 pattern = wait->pattern, cause = wait->cause + 1;

  code_id (self, &pattern, HV_N_WAITS);
  code_id (self, &cause, (gint64) self->n_locations + 1);
  code_id (self, &wait->location, self->n_locations);
  code_id (self, &wait->context, self->n_contexts);
  code_time (self, &wait->start);
  code_time (self, &wait->end);
  code (self, &wait->waited);
  wait->pattern = pattern;
  wait->cause = cause - 1;
}

static void
code_transfer (Coder *self, HvSlowTransfer *transfer)
{
  code_id (self, &transfer->sender, self->n_locations);
  code_id (self, &transfer->receiver, self->n_locations);
  code_id (self, &transfer->context, self->n_contexts);
  code_time (self, &transfer->range.from);
  code_time (self, &transfer->range.to);
  code (self, &transfer->bytes);
}

static void
code_segment (Coder *self, HvPathSegment *segment)
{
  code_id (self, &segment->from, self->n_contexts);
  code_id (self, &segment->to, self->n_contexts);
  code_id (self, &segment->location, self->n_locations);
  code (self, &segment->count);
  code (self, &segment->time);
  code_time (self, &segment->longest.from);
  code_time (self, &segment->longest.to);
}

static void
code_region (Coder *self, HvBarrierRegion *region)
{
  code_id (self, &region->barrier, self->n_contexts);
  code_id (self, &region->parallel, self->n_contexts);
  code_id (self, &region->max_threads, (gint64) self->n_locations + 1);
  code (self, &region->count);
  code (self, &region->elapsed);
  code (self, &region->thread_time);
  code (self, &region->waited);
}

static void
code_lists (Coder *self, HvOutcome *outcome)
{
  gint64 most = self->reads ? self->numbers->len : HV_NONE;

  code_id (self, &outcome->n_transfers, HV_N_WORST + 1);
  code_id (self, &outcome->n_segments, most);
  code_id (self, &outcome->n_regions, most);
  if (self->reads) {
    outcome->segments = g_new0 (HvPathSegment, outcome->n_segments);
    outcome->regions = g_new0 (HvBarrierRegion, outcome->n_regions);
    outcome->useful = g_new0 (gint64, self->n_locations);
    outcome->in_mpi = g_new0 (gint64, self->n_locations);
  }
  for (guint i = 0; i < outcome->n_transfers; i++)
    code_transfer (self, &outcome->transfers[i]);
  for (guint i = 0; i < outcome->n_segments; i++)
    code_segment (self, &outcome->segments[i]);
  for (guint i = 0; i < outcome->n_regions; i++)
    code_region (self, &outcome->regions[i]);
  for (HvLocationId l = 0; l < self->n_locations; l++) {
    code (self, &outcome->useful[l]);
    code (self, &outcome->in_mpi[l]);
  }
}

static void
code_outcome (Coder *self, HvOutcome *outcome, guint32 *gaps)
{
  gint64 *const numbers[] = {&outcome->n_message_violations, &outcome->n_collective_violations,
                             &outcome->n_recorded_violations, &outcome->path_length};

  code_id (self, gaps, HV_NONE);
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    code (self, numbers[i]);
  code_time (self, &outcome->window.from);
  code_time (self, &outcome->window.to);
  code (self, &outcome->ideal);
  for (HvWaitTotal *total = outcome->waits; total < outcome->waits + HV_N_WAITS; total++) {
    code (self, &total->waited);
    code (self, &total->count);
    code_id (self, &total->n_worst, HV_N_WORST + 1);
    for (guint i = 0; i < total->n_worst; i++)
      code_wait (self, &total->worst[i]);
  }
  code_lists (self, outcome);
}

void
hv_outcome_write (HvOutcome *self, guint32 n_locations, HvGaps gaps, HvResultWriter *results)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (gint64));

  code_outcome (&(Coder){numbers, .n_locations = n_locations}, self, &(guint32){gaps});
  hv_result_writer_add_table (results, "outcome", numbers->data, numbers->len * sizeof (gint64));
}

static double
get_total (HvDb *db, guint result)
{
  HvMetricId id = hv_plan_find_metric (db, result);

  return id != HV_NONE ? hv_db_get_metrics (db, NULL)[id].total : 0;
}

/* Adds what follows from the rest of the database. */
static gboolean
complete (HvOutcome *self, HvDb *db, guint32 n_locations, HvGaps gaps, GError **error)
{
  const gint64 *offsets;
  HvPlan plan;

  if (!hv_plan_make (db, gaps, &plan, error) || !hv_trace_get_offsets (db, &offsets, error))
    return FALSE;
  for (HvWait wait = 0; wait < HV_N_WAITS; wait++)
    self->waits[wait].availability = plan.waits[wait];
  self->path_availability = plan.path;
  if (plan.path.unavailable != NULL)
    self->path_length = self->ideal = self->n_segments = 0;
  for (HvDelay kind = 0; kind < HV_N_DELAYS; kind++) {
    self->short_term[kind] = get_total (db, HV_RESULT_SHORT_TERM + kind);
    self->long_term[kind] = get_total (db, HV_RESULT_LONG_TERM + kind);
  }
  self->aligned = offsets != NULL;
  for (HvLocationId l = 0; offsets != NULL && l < n_locations; l++)
    self->largest_shift = MAX (self->largest_shift, offsets[l]);
  return TRUE;
}

HvOutcome *
hv_outcome_read (HvDb *db, GError **error)
{
  g_autoptr (HvOutcome) self = g_new0 (HvOutcome, 1);
  g_autoptr (GArray) numbers = hv_results_read_table (db, "outcome", error);
  Coder coder = {numbers, TRUE, .n_contexts = hv_db_get_tree (db)->n};
  guint32 gaps = 0;

  if (numbers == NULL)
    return NULL;
  hv_db_get_locations (db, &coder.n_locations);
  if (numbers->len > 0)
    code_outcome (&coder, self, &gaps);
  if (coder.damaged) {
    hv_fail_corrupt (error, hv_db_get_path (db), "damaged database: the results of its analysis are wrong");
    return NULL;
  }
  return complete (self, db, coder.n_locations, gaps, error) ? g_steal_pointer (&self) : NULL;
}
