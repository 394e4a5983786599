/* Writes the samples: every event as a metric, and one of them as the timeline. */
#include "db/trace/stream.h"
#include "importers/perf/contexts.h"
#include "importers/perf/system.h"

#include <string.h>

#define NANOSECONDS 1000000000
/* For a thread's only sample of an event that is no clock. */
#define DEFAULT_INTERVAL 1000000

typedef struct {
  HvPerfProfile *profile;
  HvPerfPlace *places;
  guint32 main_event;
  gint64 interval; /* between its samples; 0 when their periods say it */
} Output;

static HvPerfEvent *
get_event (const HvPerfProfile *profile, guint32 number)
{
  return &g_array_index (profile->events, HvPerfEvent, number);
}

static gboolean
is_clock (const HvPerfEvent *event)
{
  return g_str_has_prefix (event->name, "cpu-clock") || g_str_has_prefix (event->name, "task-clock");
}

static int
rate_as_time (const HvPerfEvent *event)
{
  return is_clock (event) ? 2
                          : strstr (event->name, "cycles") != NULL && strstr (event->name, "stall") == NULL;
}

/* The one that follows time best, or else the most frequent. */
static guint32
choose_main_event (const HvPerfProfile *profile)
{
  guint32 best = 0;

  for (guint32 i = 1; i < profile->events->len; i++) {
    const HvPerfEvent *a = get_event (profile, i), *b = get_event (profile, best);

    if (rate_as_time (a) != rate_as_time (b) ? rate_as_time (a) > rate_as_time (b)
                                             : a->n_samples > b->n_samples)
      best = i;
  }
  return best;
}

static int
compare_gaps (gconstpointer a, gconstpointer b)
{
  return HV_ORDER (*(const gint64 *) a, *(const gint64 *) b);
}

static gint64
find_interval (HvPerfEvent *event)
{
  if (is_clock (event) && event->has_periods)
    return 0;
  g_array_sort (event->gaps, compare_gaps);
  return event->gaps->len > 0 ? g_array_index (event->gaps, gint64, event->gaps->len / 2) : DEFAULT_INTERVAL;
}

static void
add_metric (HvWriter *writer, HvPerfEvent *event)
{
  HvMetric metric = {
      .name = event->name,
      .unit = is_clock (event) && event->has_periods ? "ns" : "",
      .description = event->has_periods ? "The sum of the periods of the event's samples"
                                        : "The number of samples, as the input has no periods",
      .parent = HV_NONE,
  };

  event->metric = hv_writer_add_metric (writer, &metric);
}

static gboolean
write_values (const Output *self, GError **error)
{
  HvPerfProfile *profile = self->profile;
  g_autoptr (HvValueSink) sink = hv_value_sink_new (profile->writer);

  for (const HvPerfSample *sample; (sample = hv_sorter_peek (profile->samples)) != NULL;
       hv_sorter_drop (profile->samples))
    hv_value_sink_add (sink, get_event (profile, sample->event)->metric,
                       hv_perf_place_get_cost (&self->places[sample->step], profile->writer),
                       ((const HvPerfThread *) profile->threads->pdata[sample->thread])->location,
                       (double) sample->period);
  return hv_sorter_check (profile->samples, error);
}

/* A thread that is not running takes no samples. So a sample lasts until the next only if that comes within
 * two intervals, and otherwise for one. */
static gboolean
write_thread (const Output *self, const HvPerfThread *thread, GError **error)
{
  HvPerfProfile *profile = self->profile;
  gint64 offset = g_array_index (profile->inputs, HvPerfInput, thread->input).clock_offset;
  g_autoptr (HvStream) stream = hv_stream_new (profile->writer, thread->location);
  guint64 time = 0, shown = 0, interval = 0;

  for (const HvPerfSample *sample;
       (sample = hv_sorter_peek (profile->samples)) != NULL && sample->thread == thread->number;
       hv_sorter_drop (profile->samples)) {
    HvPerfPlace *place = &self->places[sample->step];

    time = (guint64) sample->time + (guint64) offset;
    if (interval > 0 && (time - shown) / 2 > interval) {
      hv_stream_move (stream, shown + interval, HV_PATH_IDLE);
      interval = 0;
    }
    if (sample->event == self->main_event) {
      hv_stream_sample (stream, time, hv_stream_adopt (stream, place->frame));
      shown = time;
      interval = self->interval > 0 ? (guint64) self->interval
                                    : CLAMP (sample->period, 1, (guint64) 60 * NANOSECONDS);
    }
    hv_stream_book_cost (stream, time,
                         hv_stream_adopt (stream, hv_perf_place_get_cost (place, profile->writer)),
                         get_event (profile, sample->event)->metric, (double) sample->period);
  }
  return hv_sorter_check (profile->samples, error) &&
         hv_stream_finish (stream, MAX (time, shown + interval), error);
}

static gboolean
write_timelines (const Output *self, GError **error)
{
  HvPerfProfile *profile = self->profile;
  HvMetric time = {.name = "trace time",
                   .unit = "sec",
                   .description = "How long the timeline's samples last",
                   .parent = HV_NONE,
                   .origin = HV_ORIGIN_ANALYSIS};

  hv_perf_align_clocks (profile);
  hv_writer_begin_trace (profile->writer,
                         &(HvTraceSpec){NANOSECONDS, hv_writer_add_metric (profile->writer, &time), HV_NONE});
  for (guint i = 0; i < profile->threads->len; i++)
    if (!write_thread (self, profile->threads->pdata[i], error))
      return FALSE;
  return TRUE;
}

gboolean
hv_perf_profile_write (HvPerfProfile *self, GError **error)
{
  hv_job_begin (hv_writer_get_job (self->writer), "Writing samples", hv_sorter_count (self->samples));

  g_autofree HvPerfPlace *places = hv_perf_places_new (self);
  Output output = {self, places, choose_main_event (self)};

  output.interval = find_interval (get_event (self, output.main_event));
  hv_perf_add_locations (self);
  add_metric (self->writer, get_event (self, output.main_event));
  for (guint32 i = 0; i < self->events->len; i++)
    if (i != output.main_event)
      add_metric (self->writer, get_event (self, i));
  return hv_writer_check (self->writer, error) &&
         (self->lacks_times ? write_values (&output, error) : write_timelines (&output, error));
}
