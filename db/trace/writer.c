#include "db/trace/writer-private.h"

#include "db/sharing.h"
#include "db/trace/hooks-private.h"
#include "db/trace/ledger-private.h"
#include "db/trace/ranges.h"
#include "db/trace/track-writer-private.h"

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define STASH_MEMORY ((gsize) 4 << 10) /* so that small inputs fill it */
#else
#define STASH_MEMORY ((gsize) 96 << 20)
#endif

const char hv_trace_schema[] =
    "CREATE TABLE trace (start_ns INTEGER, end_ns INTEGER, ticks_per_second INTEGER, changes INTEGER,"
    " slices INTEGER, samples INTEGER, messages INTEGER, unmatched_sends INTEGER, unmatched_receives INTEGER,"
    " counter_readings INTEGER, collectives INTEGER, io INTEGER, transfers INTEGER, markers INTEGER,"
    " attributes INTEGER);"
    "CREATE TABLE trace_tracks (location_id INTEGER, kind INTEGER, key INTEGER, level INTEGER, chunks "
    "INTEGER,"
    " heap_offset INTEGER, heap_size INTEGER, PRIMARY KEY (location_id, kind, key, level)) WITHOUT ROWID;"
    "CREATE TABLE trace_metrics (metric_id INTEGER PRIMARY KEY, source INTEGER, whole_id INTEGER);"
    "CREATE TABLE communicators (id INTEGER PRIMARY KEY, name TEXT, size INTEGER, first_group_size INTEGER);"
    "CREATE TABLE communicator_ranges (communicator INTEGER, position INTEGER, rank INTEGER, stride INTEGER,"
    " count INTEGER, PRIMARY KEY (communicator, position)) WITHOUT ROWID;"
    "CREATE TABLE counter_definitions (id INTEGER PRIMARY KEY, name TEXT, unit TEXT, description TEXT,"
    " accumulates INTEGER);";

HvTraceWriter *
hv_trace_writer_get (HvWriter *writer)
{
  HvTraceWriter *self = hv_writer_get_trace_part (writer)->data;

  g_assert (self != NULL);
  return self;
}

static void
find_processes (HvProcesses *self, HvWriter *writer)
{
  const HvLocation *locations = hv_writer_get_locations (writer, &self->n_locations);

  hv_map_init (&self->by_rank);
  self->first = g_new (HvLocationId, (gsize) self->n_locations + 1);
  self->last = g_new0 (HvLocationId, (gsize) self->n_locations + 1);
  self->of_location = g_new (guint32, self->n_locations);
  for (HvLocationId id = 0; id < self->n_locations; id++) {
    guint32 process = hv_processes_find (self, locations[id].rank);

    if (process == self->n) {
      hv_map_insert (&self->by_rank, (guint32) locations[id].rank, process);
      self->first[self->n++] = id;
      self->n_plain += process == self->n_plain && (guint32) locations[id].rank == process;
    } else if (locations[self->first[process]].kind == HV_LOCATION_SENSOR) {
      self->first[process] = id;
    }
    self->last[process] = id;
    self->of_location[id] = process;
  }
  self->first[self->n] = HV_NONE;
}

static HvBench *
bench_new (HvTraceWriter *trace)
{
  HvBench *self = g_new0 (HvBench, 1);

  self->trace = trace;
  self->encoder = (HvEncoder){trace->store, hv_packer_new (), hv_noise_new ()};
  hv_packer_make_quick (self->encoder.packer);
  self->symbols = hv_symbols_new ();
  self->per_process = g_new0 (guint32, (gsize) trace->processes.n + 1);
  self->tally.first = G_MAXINT64;
  self->tracks = g_array_new (FALSE, FALSE, sizeof (HvTrack));
  self->paths = g_array_new (FALSE, FALSE, sizeof (HvParkedPaths));
  self->runs = g_array_new (FALSE, FALSE, sizeof (HvEntryRun));
  return self;
}

static void
bench_free (gpointer data)
{
  HvBench *self = data;

  g_clear_pointer (&self->sink, hv_value_sink_close);
  hv_packer_free (self->encoder.packer);
  hv_noise_free (self->encoder.noise);
  hv_symbols_free (self->symbols);
  g_free (self->per_process);
  g_array_unref (self->tracks);
  g_array_unref (self->paths);
  g_array_unref (self->runs);
  g_free (self);
}

HvBench *
hv_trace_writer_take_bench (HvTraceWriter *self)
{
  HvBench *bench;

  g_mutex_lock (&self->lock);
  if (self->processes.first == NULL) {
    find_processes (&self->processes, self->writer);
    self->senders = hv_senders_new (&self->processes);
  }
  if (self->idle_benches->len > 0) {
    bench = g_ptr_array_steal_index (self->idle_benches, self->idle_benches->len - 1);
  } else {
    bench = bench_new (self);
    g_ptr_array_add (self->benches, bench);
  }
  g_mutex_unlock (&self->lock);
  return bench;
}

void
hv_bench_release (HvBench *self)
{
  g_mutex_lock (&self->trace->lock);
  g_ptr_array_add (self->trace->idle_benches, self);
  g_mutex_unlock (&self->trace->lock);
}

typedef struct {
  HvTraceWriter *trace;
  GArray *parked;
} PathsJob;

static gboolean
store_paths (gsize item, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  PathsJob *job = data;
  const HvParkedPaths *parked = &g_array_index (job->parked, HvParkedPaths, item);
  g_autoptr (HvBench) bench = hv_trace_writer_take_bench (job->trace);
  g_autofree HvContextId *contexts = g_new (HvContextId, parked->n);
  g_auto (HvRows) rows = hv_rows_for_layout (hv_track_kind_get_layout (HV_TRACK_PATHS));
  g_auto (HvDirectoryWriter) directory = hv_directory_writer (bench, parked->location, HV_TRACK_PATHS, 0, 0);

  if (!hv_spill_read (job->trace->spill, parked->offset, contexts, parked->n * sizeof *contexts, error))
    return FALSE;
  hv_rows_reserve (&rows, parked->n);
  for (guint32 path = 0; path < parked->n; path++)
    *hv_rows_add (&rows) = hv_writer_get_final_context (job->trace->writer, contexts[path]);
  hv_directory_writer_add_rows (&directory, &rows, (HvChunkInfo){0});
  hv_directory_writer_finish (&directory);
  return TRUE;
}

static gboolean
store_all_paths (HvTraceWriter *self, GError **error)
{
  g_autoptr (GArray) parked = g_array_new (FALSE, FALSE, sizeof (HvParkedPaths));
  PathsJob job = {self, parked};

  for (guint i = 0; i < self->benches->len; i++) {
    HvBench *bench = self->benches->pdata[i];

    g_array_append_vals (parked, bench->paths->data, bench->paths->len);
  }
  return hv_job_parallel (hv_writer_get_job (self->writer), parked->len, store_paths, &job, error);
}

static void
keep_failure (HvTraceWriter *self, HvStatement *statement)
{
  GError *error = NULL;

  if (!hv_statement_check (statement, &error))
    hv_store_keep_error (self->store, error);
}

static void
add_traced_metric (HvTraceWriter *self, HvMetricId metric, HvMetricSource source, HvMetricId whole)
{
  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT INTO trace_metrics VALUES (?, ?, ?)");

  if (metric != HV_NONE)
    hv_statement_run (insert, "uuu", metric, (guint32) source, whole);
  keep_failure (self, insert);
}

void
hv_writer_trace_metric_part (HvWriter *self, HvMetricId part, HvMetricId whole)
{
  if (hv_writer_get_trace_part (self)->data != NULL)
    add_traced_metric (hv_trace_writer_get (self), part, HV_SOURCE_NONE, whole);
}

static void
store_traced_metrics (HvTraceWriter *self)
{
  g_autoptr (HvStatement) insert = hv_statement_new (
      self->store, "INSERT INTO trace_metrics SELECT DISTINCT key, ?, key FROM trace_tracks WHERE kind = ?");

  add_traced_metric (self, self->spec.time, HV_SOURCE_TIME, self->spec.time);
  add_traced_metric (self, self->spec.visits, HV_SOURCE_VISITS, self->spec.visits);
  hv_statement_run (insert, "uu", (guint32) HV_SOURCE_COSTS, (guint32) HV_TRACK_COSTS);
  keep_failure (self, insert);
}

static int
compare_tracks (gconstpointer a, gconstpointer b)
{
  return hv_track_compare (a, b);
}

static gboolean
store_tracks (HvTraceWriter *self, GError **error)
{
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (HvTrack));
  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT INTO trace_tracks VALUES (?, ?, ?, ?, ?, ?, ?)");

  for (guint i = 0; i < self->benches->len; i++) {
    HvBench *bench = self->benches->pdata[i];

    g_array_append_vals (tracks, bench->tracks->data, bench->tracks->len);
  }
  g_array_sort (tracks, compare_tracks);
  for (guint i = 0; i < tracks->len; i++) {
    const HvTrack *track = &g_array_index (tracks, HvTrack, i);

    hv_statement_run (insert, "uuuuib", track->location, track->kind, track->key, track->level,
                      track->n_chunks, track->directory);
  }
  return hv_statement_check (insert, error);
}

void
hv_census_add (HvCensus *self, const HvCensus *other)
{
  self->first = MIN (self->first, other->first);
  self->last = MAX (self->last, other->last);
  for (guint kind = 0; kind < HV_N_TRACK_KINDS; kind++)
    self->n_records[kind] += other->n_records[kind];
  self->n_calls += other->n_calls;
  self->n_samples += other->n_samples;
  self->n_matched += other->n_matched;
  self->n_early += other->n_early;
  self->n_incomplete += other->n_incomplete;
  self->n_unposted += other->n_unposted;
}

static HvCensus
sum_tallies (HvTraceWriter *self)
{
  HvCensus sum = {.first = G_MAXINT64};

  for (guint i = 0; i < self->benches->len; i++)
    hv_census_add (&sum, &((HvBench *) self->benches->pdata[i])->tally);
  sum.first = MIN (sum.first, sum.last);
  return sum;
}

static void
add_notes (HvTraceWriter *self, const HvCensus *tally)
{
  const struct {
    const char *name;
    gint64 count;
    const char *message;
  } notes[] = {
      {"unmatched_send", tally->n_records[HV_TRACK_MESSAGES] - tally->n_matched,
       "Messages were sent that the trace has no receive for; they are in the table unmatched_messages"},
      {"unmatched_receive", tally->n_records[HV_TRACK_RECEIVES],
       "Messages were received that the trace has no send for; they are in the table unmatched_messages"},
      {"received_before_sent", tally->n_early,
       "Messages were received before they were sent, so the clocks of the processes disagree"},
      {"incomplete_receive", tally->n_incomplete,
       "Non-blocking receives were posted, and the trace does not record their completion"},
      {"unposted_receive", tally->n_unposted,
       "Non-blocking receives completed with no known posting; they are matched in the order of completion"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS (notes); i++)
    if (notes[i].count > 0)
      hv_writer_note (self->writer, HV_SEVERITY_WARNING, notes[i].name, (guint64) notes[i].count, "%s",
                      notes[i].message);
}

static gboolean
store_tally (HvTraceWriter *self, const HvCensus *tally, GError **error)
{
  const gint64 *n = tally->n_records;
  g_autoptr (HvStatement) insert = hv_statement_new (
      self->store, "INSERT INTO trace VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");

  hv_statement_run (insert, "iiiiiiiiiiiiiii", tally->first, tally->last,
                    (gint64) self->spec.ticks_per_second, n[HV_TRACK_CHANGES], tally->n_calls,
                    tally->n_samples, tally->n_matched, n[HV_TRACK_MESSAGES] - tally->n_matched,
                    n[HV_TRACK_RECEIVES], n[HV_TRACK_COUNTER], n[HV_TRACK_COLLECTIVES], n[HV_TRACK_IO],
                    n[HV_TRACK_TRANSFERS], n[HV_TRACK_MARKERS], n[HV_TRACK_ATTRIBUTES]);
  return hv_statement_check (insert, error);
}

static gboolean
finish (gpointer data, GError **error)
{
  HvTraceWriter *self = data;
  HvCensus tally;

  for (guint i = 0; i < self->benches->len; i++)
    g_clear_pointer (&((HvBench *) self->benches->pdata[i])->sink, hv_value_sink_close);
  if (!hv_trace_writer_match (self, error))
    return FALSE;
  g_clear_pointer (&self->stash, hv_stash_free);
  if (!store_all_paths (self, error) || !hv_trace_writer_gather_tracks (self, error))
    return FALSE;
  if (!hv_team_leads (hv_writer_get_team (self->writer)))
    return TRUE;
  if (!store_tracks (self, error))
    return FALSE;

  store_traced_metrics (self);
  tally = sum_tallies (self);
  add_notes (self, &tally);
  g_ptr_array_set_size (self->idle_benches, 0);
  g_ptr_array_set_size (self->benches, 0);
  return store_tally (self, &tally, error);
}

static void
trace_writer_free (gpointer data)
{
  HvTraceWriter *self = data;

  g_ptr_array_unref (self->idle_benches);
  g_ptr_array_unref (self->benches);
  g_clear_pointer (&self->senders, hv_senders_free);
  g_clear_pointer (&self->stash, hv_stash_free);
  hv_map_clear (&self->processes.by_rank);
  g_free (self->processes.last);
  g_free (self->processes.first);
  g_free (self->processes.of_location);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
hv_writer_begin_trace (HvWriter *self, const HvTraceSpec *spec)
{
  HvWriterPart *part = hv_writer_get_trace_part (self);
  HvTraceWriter *trace = g_new0 (HvTraceWriter, 1);

  g_assert (part->data == NULL && spec->ticks_per_second > 0);
  trace->writer = self;
  trace->store = hv_writer_get_store (self);
  trace->spill = hv_writer_get_spill (self);
  trace->stash = hv_stash_new (trace->spill, STASH_MEMORY);
  trace->spec = *spec;
  trace->clock = hv_clock_for_rate (spec->ticks_per_second);
  g_mutex_init (&trace->lock);
  trace->benches = g_ptr_array_new_with_free_func (bench_free);
  trace->idle_benches = g_ptr_array_new ();
  *part = (HvWriterPart){trace, finish, trace_writer_free};
}

/* Members are stored as evenly spaced ranges, so that copies of a large world take one row each. */
static void
add_members (HvTraceWriter *self, HvCommunicatorId id, const gint32 *ranks, guint32 n_ranks)
{
  g_autoptr (HvStatement) insert =
      hv_statement_new (self->store, "INSERT INTO communicator_ranges VALUES (?, ?, ?, ?, ?)");

  for (guint32 first = 0, end; first < n_ranks; first = end) {
    gint64 stride = first + 1 < n_ranks ? (gint64) ranks[first + 1] - ranks[first] : 1;

    for (end = first + 1; end < n_ranks && (gint64) ranks[end] - ranks[end - 1] == stride;)
      end++;
    hv_statement_run (insert, "uuiiu", id, first, (gint64) ranks[first], stride, end - first);
  }
  keep_failure (self, insert);
}

HvCommunicatorId
hv_writer_add_communicator (HvWriter *self, const char *name, const gint32 *ranks, guint32 n_ranks,
                            guint32 n_first)
{
  HvTraceWriter *trace = hv_trace_writer_get (self);
  HvCommunicatorId id = trace->n_communicators++;
  g_autofree char *valid_name = g_utf8_make_valid (name != NULL ? name : "", -1);
  g_autoptr (HvStatement) insert =
      hv_statement_new (trace->store, "INSERT INTO communicators VALUES (?, ?, ?, ?)");

  hv_statement_run (insert, "usun", id, valid_name, MAX (n_ranks, 1), n_first > 0 ? n_first : HV_NONE);
  keep_failure (trace, insert);
  add_members (trace, id, ranks, n_ranks);
  return id;
}

HvCounterId
hv_writer_add_counter (HvWriter *self, const HvCounter *counter)
{
  HvTraceWriter *trace = hv_trace_writer_get (self);
  g_autofree char *name = g_utf8_make_valid (counter->name != NULL ? counter->name : "", -1);
  g_autofree char *unit = g_utf8_make_valid (counter->unit != NULL ? counter->unit : "", -1);
  g_autofree char *description =
      g_utf8_make_valid (counter->description != NULL ? counter->description : "", -1);
  g_autoptr (HvStatement) insert =
      hv_statement_new (trace->store, "INSERT INTO counter_definitions VALUES (?, ?, ?, ?, ?)");

  hv_statement_run (insert, "usssu", trace->n_counters, name, unit, description,
                    (guint32) (counter->accumulates != FALSE));
  keep_failure (trace, insert);
  return trace->n_counters++;
}
