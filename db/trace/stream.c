/* An event only lands in a buffer. All other work is done a chunk at a time, in tight loops. */
#include "db/trace/stream-private.h"

#include "base/error.h"
#include "db/trace/digest-private.h"
#include "db/trace/hooks-private.h"
#include "db/trace/ledger-private.h"

#define BUFFER_SIZE (HV_CHUNK_SIZE + 1)

HvStream *
hv_stream_new (HvWriter *writer, HvLocationId location)
{
  HvTraceWriter *trace = hv_trace_writer_get (writer);
  HvStream *self = g_new0 (HvStream, 1);

  self->ticks = g_new (guint64, BUFFER_SIZE);
  self->path = g_new (HvPath, BUFFER_SIZE);
  self->subject = g_new (HvPath, BUFFER_SIZE);
  self->kind = g_new (guint8, BUFFER_SIZE);
  self->ticks[0] = 0;
  self->path[0] = HV_PATH_IDLE;
  hv_paths_init (&self->paths, writer, location);

  self->bench = hv_trace_writer_take_bench (trace);
  hv_senders_begin_location (trace->senders);
  self->location = location;
  self->clock = trace->clock;
  self->costs = g_array_new (FALSE, TRUE, sizeof (HvPathCost));
  self->metrics = g_ptr_array_new ();
  self->directory = hv_directory_writer (self->bench, location, HV_TRACK_CHANGES, 0, 0);
  self->chunk_size = hv_directory_writer_plan_chunk (&self->directory);
  self->counters = g_ptr_array_new ();
  self->booked = g_ptr_array_new ();
  return self;
}

void
hv_stream_free (HvStream *self)
{
  hv_stream_free_records (self);
  g_clear_pointer (&self->post, hv_post_free);
  g_clear_pointer (&self->totals, hv_pyramid_free);
  g_clear_pointer (&self->sketch, hv_pyramid_free);
  hv_directory_writer_clear (&self->directory);
  hv_shares_clear (&self->shares);
  for (guint metric = 0; metric < self->metrics->len; metric++)
    if (self->metrics->pdata[metric] != NULL)
      g_array_unref (self->metrics->pdata[metric]);
  g_ptr_array_unref (self->metrics);
  g_array_unref (self->costs);
  hv_bench_release (self->bench);
  hv_paths_clear (&self->paths);
  g_free (self->calls);
  g_free (self->kind);
  g_free (self->subject);
  g_free (self->path);
  g_free (self->ticks);
  g_free (self);
}

HvPath
hv_stream_call (HvStream *self, HvPath parent, HvFunctionId function)
{
  return hv_paths_call (&self->paths, parent, function);
}

HvPath
hv_stream_call_from (HvStream *self, HvPath parent, HvFunctionId function, HvStringId file, guint32 line,
                     HvStringId label)
{
  return hv_paths_find (&self->paths,
                        &(HvContextSpec){parent, HV_CONTEXT_FUNCTION, function, file, line, label});
}

HvPath
hv_stream_adopt (HvStream *self, HvContextId context)
{
  return hv_paths_adopt (&self->paths, context);
}

HvContextId
hv_stream_get_context (HvStream *self, HvPath path)
{
  return hv_paths_get_context (&self->paths, path);
}

guint
hv_stream_count_ties (HvStream *self, gint64 time)
{
  guint i = self->n;

  while (i > self->counted && hv_clock_to_ns (&self->clock, self->ticks[i]) >= time)
    i--;
  self->n_ties =
      MIN (self->n - i + (i == self->counted && self->tie_time == time ? self->n_ties : 0), HV_MAX_TIE);
  self->counted = self->n;
  self->tie_time = time;
  return self->n_ties;
}

/* Turns the chunk's ticks into nanoseconds, in place, and books the time to its paths. Lists in `seen` the
 * paths that occur, and returns how many they are. */
static guint
book_changes (HvStream *self, HvPath *seen)
{
  const HvClock clock = self->clock;
  HvPathCost *costs = &g_array_index (self->costs, HvPathCost, 0);
  HvPathCost *cost = &costs[self->path[0]];
  const HvPath *path = self->path;
  const guint8 *kind = self->kind;
  guint64 *times = self->ticks;
  guint64 ticks_before = times[0];
  gint64 time_before = hv_clock_to_ns (&clock, ticks_before);
  guint n_seen = 0, n_samples = 0;

  times[0] = (guint64) time_before;
  seen[n_seen++] = path[0];
  cost->in_chunk = TRUE;
  for (guint i = 1, n = self->n; i <= n; i++) {
    guint64 ticks = MAX (times[i], ticks_before);
    gint64 time = hv_clock_to_ns (&clock, ticks);

    cost->ticks += ticks - ticks_before;
    cost->chunk_time += time - time_before;
    cost = &costs[path[i]];
    cost->chunk_visits += kind[i] == HV_CHANGE_ENTER;
    n_samples += kind[i] == HV_CHANGE_SAMPLE;
    seen[n_seen] = path[i];
    n_seen += !cost->in_chunk;
    cost->in_chunk = TRUE;

    times[i] = (guint64) time;
    ticks_before = ticks;
    time_before = time;
  }
  self->bench->tally.n_samples += n_samples;
  self->last_ticks = ticks_before;
  return n_seen;
}

static void
take_totals (HvStream *self, const HvPath *seen, guint n_seen, HvRows *totals)
{
  hv_rows_reserve (totals, n_seen);
  for (guint i = 0; i < n_seen; i++) {
    HvPathCost *cost = &g_array_index (self->costs, HvPathCost, seen[i]);

    *(HvTotalRow *) hv_rows_add (totals) = (HvTotalRow){seen[i], cost->chunk_time, cost->chunk_visits};
    self->bench->tally.n_calls += cost->chunk_visits;
    *cost = (HvPathCost){.ticks = cost->ticks, .visits = cost->visits + cost->chunk_visits};
  }
}

static void
summarise (HvStream *self, const HvChanges *changes, const HvRows *totals, HvChunkInfo info)
{
  g_auto (HvRows) sketch = hv_rows_for_layout (hv_track_kind_get_layout (HV_TRACK_SKETCH));

  if (self->totals == NULL) {
    self->totals = hv_pyramid_new (self->bench, self->location, HV_TRACK_TOTALS, 0);
    self->sketch = hv_pyramid_new_sketch (self->bench, self->location, &self->shares);
  }
  hv_pyramid_add (self->totals, totals, &info);
  while (self->shares.n < hv_paths_count (&self->paths))
    hv_shares_add_path (&self->shares, hv_paths_get_group (&self->paths, (HvPath) self->shares.n));
  info.grain = hv_digest_changes (&sketch, changes, &self->shares);
  hv_pyramid_add (self->sketch, &sketch, &info);
}

static G_GNUC_NO_INLINE void
store_chunk (HvStream *self, gboolean last)
{
  gboolean first = self->directory.chunks.n == 0;
  guint32 n_paths = hv_paths_count (&self->paths);
  HvChanges changes = {self->n, (gint64 *) self->ticks, self->path, self->kind};
  g_auto (HvRows) totals = hv_rows_for_layout (hv_track_kind_get_layout (HV_TRACK_TOTALS));
  HvPath seen[BUFFER_SIZE + 1];
  HvChunkInfo info = {.count = self->n, .depth = (gint64) self->depth, .lowest = (gint64) self->lowest};

  if (first)
    self->ticks[0] = self->ticks[1];
  if (self->counted < self->n)
    hv_stream_count_ties (self, hv_clock_to_ns (&self->clock, self->ticks[self->n]));
  g_array_set_size (self->costs, n_paths);
  take_totals (self, seen, book_changes (self, seen), &totals);

  info.first = info.earliest = changes.time[0];
  info.last = info.latest = changes.time[changes.n];
  hv_directory_writer_add (
      &self->directory,
      hv_changes_store (&changes, self->subject, n_paths, self->bench->symbols, &self->bench->encoder), info);
  if (!first || !last)
    summarise (self, &changes, &totals, info);

  self->ticks[0] = self->last_ticks;
  self->path[0] = self->path[self->n];
  self->n = self->counted = 0;
  self->lowest = self->depth;
  self->chunk_size = hv_directory_writer_plan_chunk (&self->directory);
}

static inline void
add_change (HvStream *self, guint64 time, HvChangeKind kind, HvPath path, HvPath subject)
{
  guint i = ++self->n;

  self->ticks[i] = time;
  self->path[i] = path;
  self->subject[i] = subject;
  self->kind[i] = kind;
  if (G_UNLIKELY (i == self->chunk_size))
    store_chunk (self, FALSE);
}

static G_GNUC_NO_INLINE void
grow_stack (HvStream *self)
{
  self->max_depth = MAX (32, self->max_depth * 2);
  self->calls = g_renew (HvEnteredCall, self->calls, self->max_depth);
}

void
hv_stream_enter (HvStream *self, guint64 time, HvPath path)
{
  if (G_UNLIKELY (self->depth == self->max_depth))
    grow_stack (self);
  self->calls[self->depth++] = (HvEnteredCall){time, path};
  add_change (self, time, HV_CHANGE_ENTER, path, path);
}

void
hv_stream_leave (HvStream *self, guint64 time, HvPath now)
{
  if (G_UNLIKELY (self->depth == 0)) {
    hv_stream_move (self, time, now);
    return;
  }
  self->depth--;
  self->lowest = MIN (self->lowest, self->depth);
  add_change (self, time, HV_CHANGE_LEAVE, now, self->calls[self->depth].path);
}

/* The chunk has room for them, and the stack for as many calls. A step is first written above the top of the
 * stack, so that its subject is there or just below, and no branch depends on its kind. */
static void
add_steps (HvStream *self, const HvCallStep *steps, gsize n)
{
  static const guint8 kinds[] = {HV_CHANGE_ENTER, HV_CHANGE_MOVE, HV_CHANGE_LEAVE};
  guint64 *ticks = self->ticks + self->n + 1;
  HvPath *path = self->path + self->n + 1, *subject = self->subject + self->n + 1;
  guint8 *kind = self->kind + self->n + 1;
  HvEnteredCall *calls = self->calls;
  gsize depth = self->depth, lowest = self->lowest;

  for (gsize i = 0; i < n; i++) {
    HvCallStep step = steps[i];
    gsize ends = step.is_leave & (depth > 0);

    calls[depth] = (HvEnteredCall){step.time, step.path};
    ticks[i] = step.time;
    path[i] = step.path;
    subject[i] = calls[depth - ends].path;
    kind[i] = kinds[step.is_leave + ends];
    depth += 1 - step.is_leave - ends;
    lowest = MIN (lowest, depth);
  }
  self->depth = depth;
  self->lowest = lowest;
  self->n += (guint) n;
}

void
hv_stream_add_steps (HvStream *self, const HvCallStep *steps, gsize n)
{
  for (gsize part; n > 0; steps += part, n -= part) {
    part = MIN (n, self->chunk_size - self->n);
    while (self->depth + part > self->max_depth)
      grow_stack (self);
    add_steps (self, steps, part);
    if (self->n == self->chunk_size)
      store_chunk (self, FALSE);
  }
}

void
hv_stream_move (HvStream *self, guint64 time, HvPath now)
{
  add_change (self, time, HV_CHANGE_MOVE, now, now);
}

void
hv_stream_sample (HvStream *self, guint64 time, HvPath now)
{
  add_change (self, time, HV_CHANGE_SAMPLE, now, now);
}

void
hv_stream_add_cost (HvStream *self, HvPath path, HvMetricId metric, double value)
{
  GArray *costs;

  if (G_UNLIKELY (metric >= self->metrics->len))
    g_ptr_array_set_size (self->metrics, (gint) metric + 1);
  costs = self->metrics->pdata[metric];
  if (G_UNLIKELY (costs == NULL))
    costs = self->metrics->pdata[metric] = g_array_new (FALSE, TRUE, sizeof (double));
  if (G_UNLIKELY (path >= costs->len))
    g_array_set_size (costs, path + 1);
  g_array_index (costs, double, path) += value;
}

static void
add_value (HvStream *self, HvMetricId metric, HvPath path, double value)
{
  HvBench *bench = self->bench;
  HvContextId context = hv_paths_get_context (&self->paths, path);

  if (metric == HV_NONE || value == 0 || context == HV_ROOT)
    return;
  if (bench->sink == NULL)
    bench->sink = hv_value_sink_new (bench->trace->writer);
  hv_value_sink_add (bench->sink, metric, context, self->location, value);
}

static void
store_profile (HvStream *self)
{
  const HvTraceSpec *spec = &self->bench->trace->spec;

  for (HvPath path = 0; path < self->costs->len; path++) {
    const HvPathCost *cost = &g_array_index (self->costs, HvPathCost, path);

    add_value (self, spec->time, path, (double) cost->ticks / (double) spec->ticks_per_second);
    add_value (self, spec->visits, path, (double) cost->visits);
  }
  for (HvMetricId metric = 0; metric < self->metrics->len; metric++) {
    GArray *costs = self->metrics->pdata[metric];

    for (HvPath path = 0; costs != NULL && path < costs->len; path++)
      add_value (self, metric, path, g_array_index (costs, double, path));
  }
}

static void
park_paths (HvStream *self)
{
  HvParkedPaths parked = {self->location, hv_paths_count (&self->paths)};

  if (parked.n == 1)
    return;
  for (HvPath path = 0; path < parked.n; path++)
    hv_paths_get_context (&self->paths, path);
  parked.offset = hv_spill_append (self->bench->trace->spill, self->paths.contexts->data,
                                   parked.n * sizeof (HvContextId));
  g_array_append_val (self->bench->paths, parked);
}

static void
finish_timeline (HvStream *self, guint64 end)
{
  while (self->depth > 0)
    hv_stream_leave (self, end, self->depth > 1 ? self->calls[self->depth - 2].path : HV_PATH_IDLE);
  if (self->path[self->n] != HV_PATH_IDLE)
    hv_stream_move (self, end, HV_PATH_IDLE);
  if (self->n > 0)
    store_chunk (self, TRUE);

  hv_directory_writer_finish (&self->directory);
  if (self->totals != NULL) {
    hv_pyramid_finish (self->totals);
    hv_pyramid_finish (self->sketch);
  }
}

gboolean
hv_stream_finish (HvStream *self, guint64 end, GError **error)
{
  HvWriter *writer = self->bench->trace->writer;

  finish_timeline (self, end);
  if (MAX (self->last_ticks, self->latest) > self->clock.max_ticks)
    return hv_fail (error, HV_ERROR_UNSUPPORTED, "the trace has a time more than 146 years after its start");

  hv_stream_finish_records (self);
  if (self->directory.chunks.n > 0)
    hv_writer_mark_location (writer, self->location);
  park_paths (self);
  store_profile (self);
  return hv_senders_end_location (self->bench, self->location,
                                  self->post != NULL ? hv_post_finish (self->post) : 0, error) &&
         hv_writer_check (writer, error);
}
