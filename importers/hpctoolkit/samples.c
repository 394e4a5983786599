#include "importers/hpctoolkit/samples.h"

#include "base/error.h"
#include "base/order.h"
#include "db/sharing.h"
#include "db/trace/stream.h"
#include "importers/hpctoolkit/records.h"

#define MAX_SECONDS ((guint64) 10 * 365 * 24 * 3600)

#define VERSION_OFFSET 18
#define OLD_HEADER_SIZE 24
#define HEADER_SIZE 32
#define FLAG_HAS_METRIC 1
#define FLAG_NAMES_FUNCTIONS 4

typedef struct {
  guint64 time;
  guint32 id;
} Sample;

typedef struct {
  guint64 first, last;
  guint64 n_unsorted;
} Span;

typedef struct {
  HvWriter *writer;
  const HvSamples *samples;
  Span *spans; /* for each line */
  guint64 start;
} Trace;

/* One line on its way into a stream. */
typedef struct {
  const Trace *trace;
  HvStream *stream;
  guint worker;
  guint64 now;
  guint64 n_unknown;
} Output;

typedef void (*SampleFunc) (Sample sample, gpointer data);

gboolean
hv_sample_line_read_header (HvSampleLine *line, const HvFile *file, guint64 size, gboolean *names_functions,
                            GError **error)
{
  guint8 header[HEADER_SIZE] = {0};

  if (!hv_file_read (file, line->offset, header, MIN (size, sizeof header), error))
    return FALSE;

  gboolean has_flags = memcmp (header + VERSION_OFFSET, "01.00", strlen ("01.00")) != 0;
  gsize header_size = has_flags ? HEADER_SIZE : OLD_HEADER_SIZE;
  guint flags = has_flags ? header[HEADER_SIZE - 1] : 0;

  if (size < header_size || memcmp (header, HV_TRACE_MAGIC, strlen (HV_TRACE_MAGIC)) != 0)
    return hv_fail_corrupt (error, hv_file_get_path (file), "truncated or damaged in a trace's header");
  line->record_size = HV_SAMPLE_SIZE + (flags & FLAG_HAS_METRIC ? sizeof (guint32) : 0);
  line->offset += header_size;
  line->n_samples = (size - header_size) / line->record_size;
  line->tick = 1;
  if (names_functions != NULL)
    *names_functions = (flags & FLAG_NAMES_FUNCTIONS) != 0;
  return TRUE;
}

HvContextId
hv_sample_scopes_find_frame (guint32 id, G_GNUC_UNUSED guint worker, gpointer data)
{
  const HvSampleScopes *self = data;
  HvScopeId scope = hv_id_map_get (self->ids, id);

  return scope != HV_NONE ? hv_scopes_get_frame (self->scopes, scope) : HV_NONE;
}

static const HvSampleLine *
get_line (const Trace *self, gsize index)
{
  return &g_array_index (self->samples->lines, HvSampleLine, index);
}

static inline gboolean
read_line (const Trace *self, const HvSampleLine *line, SampleFunc func, gpointer data, GError **error)
{
  g_autoptr (HvFile) file = hv_file_open (line->path, error);
  g_auto (HvRecordReader) records = {0};

  if (file == NULL || !hv_record_reader_init (&records, file, line->offset, line->n_samples,
                                              line->record_size, self->samples->big_endian, error))
    return FALSE;
  while (records.n_left > 0) {
    if (!hv_writer_check (self->writer, error) || !hv_record_reader_read_block (&records, error))
      return FALSE;
    for (HvCursor block = records.block; hv_cursor_get_remaining (&block) > 0;) {
      Sample sample = {.time = hv_cursor_read_u64 (&block) * line->tick};

      sample.id = hv_cursor_read_u32 (&block);
      hv_cursor_take (&block, line->record_size - HV_SAMPLE_SIZE);
      func (sample, data);
    }
    hv_job_advance (hv_writer_get_job (self->writer), records.block.size / line->record_size);
  }
  return TRUE;
}

static gboolean
is_empty (const Span *span)
{
  return span->first > span->last;
}

static void
widen_span (Sample sample, gpointer data)
{
  Span *span = data;

  span->n_unsorted += sample.time < span->last;
  span->first = MIN (span->first, sample.time);
  span->last = MAX (span->last, sample.time);
}

/* The range that the files state is not to be trusted, and only a whole line tells whether it is sorted. */
static gboolean
measure_line (gsize index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
  Trace *self = data;
  Span span = {.first = G_MAXUINT64};
  gboolean ok = read_line (self, get_line (self, index), widen_span, &span, error);

  self->spans[index] = span;
  return ok;
}

static void
write_sample (Sample sample, gpointer data)
{
  Output *output = data;
  const HvSamples *samples = output->trace->samples;
  HvContextId frame = samples->find_frame (sample.id, output->worker, samples->data);

  output->n_unknown += frame == HV_NONE && sample.id != 0;
  /* Holds even when the file changed since it was measured. */
  output->now = MAX (output->now, sample.time);
  hv_stream_sample (output->stream, output->now - output->trace->start,
                    frame != HV_ROOT && frame != HV_NONE ? hv_stream_adopt (output->stream, frame)
                                                         : HV_PATH_IDLE);
}

static void
keep_sample (Sample sample, gpointer data)
{
  g_array_append_vals (data, &sample, 1);
}

static gboolean
write_unsorted_line (const Trace *self, const HvSampleLine *line, Output *output, GError **error)
{
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (Sample));

  if (!read_line (self, line, keep_sample, samples, error))
    return FALSE;
  g_array_sort (samples, hv_compare_u64);
  for (guint i = 0; i < samples->len; i++)
    write_sample (g_array_index (samples, Sample, i), output);
  return TRUE;
}

static gboolean
write_line (gsize index, guint worker, gpointer data, GError **error)
{
  const Trace *self = data;
  const HvSampleLine *line = get_line (self, index);
  guint64 n_unsorted = self->spans[index].n_unsorted;

  if (is_empty (&self->spans[index]))
    return TRUE;
  if (self->samples->begin_line != NULL &&
      !self->samples->begin_line (index, worker, self->samples->data, error))
    return FALSE;

  g_autoptr (HvStream) stream = hv_stream_new (self->writer, line->location);
  Output output = {.trace = self, .stream = stream, .worker = worker, .now = self->start};

  if (n_unsorted > 0 ? !write_unsorted_line (self, line, &output, error)
                     : !read_line (self, line, write_sample, &output, error))
    return FALSE;
  if (n_unsorted > 0)
    hv_writer_note (self->writer, HV_SEVERITY_INFO, "unsorted_samples", n_unsorted,
                    "trace samples were out of order, and were sorted by time");
  if (output.n_unknown > 0)
    hv_writer_note (self->writer, HV_SEVERITY_WARNING, "unknown_sample_context", output.n_unknown,
                    "trace samples name a context that the input does not list, and are shown as idle");
  return hv_stream_finish (stream, output.now - self->start, error);
}

/* Empties the spans that reach far from where most lines start. FALSE when no line is left. */
static gboolean
skip_stray_lines (Trace *self)
{
  const HvSamples *samples = self->samples;
  g_autoptr (GArray) starts = g_array_new (FALSE, FALSE, sizeof (Sample));
  guint64 reach = MAX_SECONDS / 2 * samples->ticks_per_second;
  gboolean any_left = FALSE;

  for (gsize i = 0; i < samples->lines->len; i++)
    keep_sample ((Sample){.time = self->spans[i].first}, starts);
  g_array_sort (starts, hv_compare_u64);

  guint64 median = g_array_index (starts, Sample, starts->len / 2).time;
  for (gsize i = 0; i < samples->lines->len; i++) {
    Span *span = &self->spans[i];

    if (median - MIN (span->first, median) <= reach && MAX (span->last, median) - median <= reach) {
      any_left = TRUE;
    } else {
      *span = (Span){.first = G_MAXUINT64};
      samples->skip_line (i, samples->data);
    }
  }
  return any_left;
}

static gboolean
find_start (Trace *self, GError **error)
{
  gsize earliest = 0;
  guint64 end = 0;

  for (gsize i = 0; i < self->samples->lines->len; i++) {
    if (self->spans[i].first < self->spans[earliest].first)
      earliest = i;
    end = MAX (end, self->spans[i].last);
  }
  self->start = self->spans[earliest].first;
  if ((end - self->start) / self->samples->ticks_per_second <= MAX_SECONDS)
    return TRUE;

  gsize culprit = earliest;
  for (gsize i = 0; i < self->samples->lines->len; i++)
    if (get_line (self, i)->n_samples > 0 &&
        (self->spans[i].last - self->spans[i].first) / self->samples->ticks_per_second > MAX_SECONDS)
      culprit = i;
  return hv_fail_corrupt (error, get_line (self, culprit)->path,
                          "damaged: the times of the trace's samples lie more than ten years apart");
}

gboolean
hv_hpctoolkit_add_samples (HvWriter *writer, const HvSamples *samples, GError **error)
{
  HvJob *job = hv_writer_get_job (writer);
  guint n_lines = samples->lines->len;
  g_autofree Span *spans = g_new0 (Span, n_lines);
  Trace self = {.writer = writer, .samples = samples, .spans = spans};
  g_autofree guint64 *lengths = g_new (guint64, n_lines);
  gboolean has_samples = FALSE;

  for (guint i = 0; i < n_lines; i++) {
    lengths[i] = get_line (&self, i)->n_samples;
    has_samples |= lengths[i] > 0;
  }
  if (!has_samples)
    return TRUE;

  HvTeam *team = hv_writer_get_team (writer);
  HvTeamShare share = hv_team_divide (team, n_lines, lengths);
  guint64 n_samples = 0;

  for (gsize i = share.first; i < share.end; i++)
    n_samples += lengths[i];
  hv_job_begin (job, "Checking the trace", n_samples);
  if (!hv_team_share_run (share, job, G_MAXUINT, measure_line, &self, error) ||
      !hv_team_swap_items (team, share, spans, n_lines, sizeof *spans, error))
    return FALSE;
  if (samples->skip_line != NULL && !skip_stray_lines (&self))
    return TRUE;
  if (!find_start (&self, error))
    return FALSE;

  HvMetric time = {.name = "trace time",
                   .unit = "sec",
                   .description = "How long the trace's samples last, each until the next of its thread",
                   .parent = HV_NONE,
                   .origin = HV_ORIGIN_ANALYSIS};
  hv_writer_begin_trace (
      writer, &(HvTraceSpec){samples->ticks_per_second, hv_writer_add_metric (writer, &time), HV_NONE});
  hv_job_begin (job, "Reading the trace", n_samples);
  return hv_team_share_run (share, job, G_MAXUINT, write_line, &self, error);
}
