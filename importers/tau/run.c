#include "importers/tau/run.h"

#include "base/error.h"
#include "base/numbering.h"
#include "db/given.h"
#include "importers/common/ranks.h"
#include "importers/common/scan.h"
#include "importers/common/text.h"
#include "importers/tau/events.h"
#include "importers/tau/timers.h"

#include <string.h>

typedef struct {
  char *host;
  HvLocationKind kind;
  guint32 first_metric; /* its calls and user events are taken from that sheet */
  HvLocationId location;
} Thread;

typedef struct {
  HvWriter *writer;
  HvTauCatalogue timer_names;
  HvTauCatalogue event_names;
  HvTauCatalogue metric_names;
  HvNumbering *thread_ids;
  GArray *threads;
  HvNumbering *sheet_ids; /* thread, metric */
  GArray *n_snapshots;    /* guint32, by sheet: those still to come */
  GByteArray *used_events;
  guint64 depth;
  HvTauTimers *timers;

  HvTauMetrics *metrics;
  HvTauEvents *events;
  HvValueSink *sink;
  gboolean has_changed;
} Run;

static void
run_clear (Run *self)
{
  g_clear_pointer (&self->sink, hv_value_sink_close);
  g_clear_pointer (&self->events, hv_tau_events_free);
  g_free (self->metrics);
  hv_tau_timers_free (self->timers);
  g_byte_array_unref (self->used_events);
  g_array_unref (self->n_snapshots);
  hv_numbering_free (self->sheet_ids);
  for (guint i = 0; i < self->threads->len; i++)
    g_free (g_array_index (self->threads, Thread, i).host);
  g_array_unref (self->threads);
  hv_numbering_free (self->thread_ids);
  hv_tau_catalogue_clear (&self->metric_names);
  hv_tau_catalogue_clear (&self->event_names);
  hv_tau_catalogue_clear (&self->timer_names);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

/* A process that never learned its rank is node -1. One more keeps the order of the keys. */
static guint32
number_thread (Run *self, HvTauThreadId id)
{
  return hv_numbering_add (self->thread_ids, (HvTuple){{(guint32) id.node + 1, (guint32) MAX (id.context, 0),
                                                        (guint32) MAX (id.thread, 0)}});
}

static const char *
get_metadata (const HvTauSheet *sheet, const char *name)
{
  const char *value = g_hash_table_lookup (sheet->metadata, name);

  return value == NULL && sheet->run_metadata != NULL ? g_hash_table_lookup (sheet->run_metadata, name)
                                                      : value;
}

static void
describe_run (Run *self, const HvTauSheet *sheet)
{
  const char *version = get_metadata (sheet, "TAU Version");
  const char *depth = get_metadata (sheet, "TAU_CALLPATH_DEPTH");
  g_autofree char *creator = version != NULL ? g_strconcat ("TAU ", version, NULL) : NULL;

  hv_writer_set_property (self->writer, "creator", creator);
  hv_writer_set_property (self->writer, "command", get_metadata (sheet, "Command Line"));
  if (depth != NULL)
    hv_scan_uint (&depth, &self->depth);
}

static void
add_thread (Run *self, const HvTauSheet *sheet, guint32 metric)
{
  gboolean is_gpu =
      get_metadata (sheet, "CUDA Stream") != NULL || get_metadata (sheet, "ROCM_QUEUE_ID") != NULL;
  Thread thread = {g_strdup (get_metadata (sheet, "Hostname")), is_gpu ? HV_LOCATION_GPU : HV_LOCATION_THREAD,
                   metric};

  g_array_append_val (self->threads, thread);
  if (self->depth == 0)
    describe_run (self, sheet);
}

static void
survey_sheet (const HvTauSheet *sheet, gpointer data)
{
  Run *self = data;
  guint32 metric = hv_tau_catalogue_add (&self->metric_names, sheet->metric, "");
  guint32 thread = number_thread (self, sheet->thread);
  guint32 number = hv_numbering_add (self->sheet_ids, (HvTuple){{thread, metric}});

  if (thread == self->threads->len)
    add_thread (self, sheet, metric);
  g_array_set_size (self->n_snapshots, hv_numbering_get_size (self->sheet_ids));
  g_array_index (self->n_snapshots, guint32, number)++;
  hv_tau_timers_survey (self->timers, sheet->rows, metric == 0);
  while (self->used_events->len < self->event_names.names->len)
    g_byte_array_append (self->used_events, &(guint8){FALSE}, 1);
  for (guint i = 0; i < sheet->event_rows->len; i++) {
    const HvTauEventRow *row = &g_array_index (sheet->event_rows, HvTauEventRow, i);

    self->used_events->data[row->event] |= row->count > 0;
  }
}

/* As ParaProf has it. */
static gboolean
is_time (const char *name)
{
  g_autofree char *upper = g_ascii_strup (name, -1);

  return strstr (upper, "TIME") != NULL && strpbrk (name, "/*") == NULL;
}

static HvMetricId
add_count (HvWriter *writer, const char *name, const char *description)
{
  return hv_writer_add_metric (writer, &(HvMetric){name, .description = description, .parent = HV_NONE});
}

static void
add_metrics (Run *self)
{
  const GPtrArray *names = self->metric_names.names;
  gboolean has_samples = hv_tau_timers_have_samples (self->timers);

  self->metrics = g_new0 (HvTauMetrics, names->len);
  for (int times = TRUE; times >= FALSE; times--)
    for (guint i = 0; i < names->len; i++)
      if (is_time (names->pdata[i]) == times)
        self->metrics[i].cost = hv_writer_add_metric_with_given (
            self->writer, &(HvMetric){names->pdata[i], .unit = times ? "us" : NULL, .parent = HV_NONE});

  HvMetricId visits = add_count (self->writer, "visits", "Number of calls");
  HvMetricId samples = has_samples ? add_count (self->writer, "samples", "Number of samples") : HV_NONE;

  for (guint i = 0; i < names->len; i++) {
    g_autofree char *name = g_strconcat ("sampled_", names->pdata[i], NULL);
    HvMetric sampled = {name, .unit = is_time (names->pdata[i]) ? "us" : NULL, .parent = HV_NONE,
                        .description = "A second measurement, by samples, of what the timers hold"};

    self->metrics[i] = (HvTauMetrics){self->metrics[i].cost,
                                      has_samples ? hv_writer_add_metric (self->writer, &sampled) : HV_NONE,
                                      visits, samples};
  }
}

static void
add_locations (Run *self)
{
  g_autofree guint32 *order = hv_numbering_dup_sorted (self->thread_ids);
  g_autoptr (HvRanks) ranks = hv_ranks_new (self->writer);
  gboolean has_ranks = hv_numbering_get_key (self->thread_ids, order[self->threads->len - 1])->parts[0] > 0;
  /* Other ranks leave out the metadata that equals that of the first. */
  const char *first_host = g_array_index (self->threads, Thread, order[0]).host;

  for (guint i = 0; i < self->threads->len; i++) {
    const guint32 *key = hv_numbering_get_key (self->thread_ids, order[i])->parts;
    Thread *thread = &g_array_index (self->threads, Thread, order[i]);

    thread->location = hv_ranks_add (ranks, &(HvRankThread){thread->host != NULL ? thread->host : first_host,
                                                            (gint32) (key[0] - has_ranks), (gint32) key[1],
                                                            (gint32) key[2], thread->kind});
  }
}

static void
note_sheets (Run *self)
{
  guint32 n = hv_numbering_get_size (self->sheet_ids);
  guint64 n_earlier = 0;

  for (guint32 i = 0; i < n; i++)
    n_earlier += g_array_index (self->n_snapshots, guint32, i) - 1;
  hv_writer_note (self->writer, HV_SEVERITY_INFO, "snapshots", n_earlier,
                  "Threads have earlier snapshots of their profiles; the last one is shown");
  hv_writer_note (self->writer, HV_SEVERITY_WARNING, "profile_missing",
                  (guint64) self->threads->len * self->metric_names.names->len - n,
                  "Some threads have no profile for some of the metrics");
  for (guint i = 0; i < self->metric_names.names->len; i++) {
    const char *name = self->metric_names.names->pdata[i];

    hv_writer_note (
        self->writer, HV_SEVERITY_WARNING, "derived_metric_summed",
        strstr (name, " / ") != NULL || strstr (name, " * ") != NULL,
        "Ratios and products that ParaProf stored are summed like costs, so only their values for "
        "one timer and thread hold. One is %s",
        name);
  }
}

static void
store_sheet (const HvTauSheet *sheet, gpointer data)
{
  Run *self = data;
  guint32 metric = hv_tau_catalogue_add (&self->metric_names, sheet->metric, "");
  guint32 index = number_thread (self, sheet->thread);
  guint32 number = hv_numbering_add (self->sheet_ids, (HvTuple){{index, metric}});

  self->has_changed |= number >= self->n_snapshots->len;
  if (self->has_changed || --g_array_index (self->n_snapshots, guint32, number) > 0)
    return;

  const Thread *thread = &g_array_index (self->threads, Thread, index);
  HvTauMetrics metrics = self->metrics[metric];

  if (metric == thread->first_metric)
    hv_tau_events_add_values (self->events, self->sink, thread->location, sheet->event_rows);
  else
    metrics.visits = metrics.samples = HV_NONE;
  self->has_changed =
      !hv_tau_timers_add_values (self->timers, self->sink, &metrics, thread->location, sheet->rows);
}

static gboolean
read_all (Run *self, const GPtrArray *paths, HvTauReadFunc read, gboolean surveys, GError **error)
{
  HvTauReceiver receiver = {&self->timer_names,
                            &self->event_names,
                            hv_writer_get_job (self->writer),
                            surveys,
                            surveys ? survey_sheet : store_sheet,
                            self};

  hv_job_begin (receiver.job, surveys ? "Reading timers" : "Reading values", hv_text_sum_sizes (paths));
  for (guint i = 0; i < paths->len; i++) {
    if (!read (paths->pdata[i], i, &receiver, error) || !hv_writer_check (self->writer, error))
      return FALSE;
    if (self->has_changed)
      return hv_fail_corrupt (error, paths->pdata[i], "it changed while it was being read");
  }
  return TRUE;
}

gboolean
hv_tau_import (const GPtrArray *paths, HvTauReadFunc read, HvWriter *writer, GError **error)
{
  g_auto (Run) self = {
      .writer = writer,
      .thread_ids = hv_numbering_new (),
      .threads = g_array_new (FALSE, FALSE, sizeof (Thread)),
      .sheet_ids = hv_numbering_new (),
      .n_snapshots = g_array_new (FALSE, TRUE, sizeof (guint32)),
      .used_events = g_byte_array_new (),
  };

  hv_tau_catalogue_init (&self.timer_names);
  hv_tau_catalogue_init (&self.event_names);
  hv_tau_catalogue_init (&self.metric_names);
  self.timers = hv_tau_timers_new (writer, &self.timer_names);
  hv_writer_set_property (writer, "format", "TAU");
  if (!read_all (&self, paths, read, TRUE, error))
    return FALSE;
  if (self.threads->len == 0)
    return hv_fail_corrupt (error, paths->pdata[0], "it has the profile of no thread");

  hv_tau_timers_unfold (self.timers, self.depth, self.n_snapshots->len);
  add_metrics (&self);
  add_locations (&self);
  note_sheets (&self);
  self.events = hv_tau_events_new (writer, &self.event_names, self.used_events);
  self.sink = hv_value_sink_new (writer);
  return read_all (&self, paths, read, FALSE, error);
}
