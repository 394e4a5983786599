#include "importers/otf2/reader.h"

#include "base/error.h"

#include <string.h>

static const struct {
  HvSeverity severity;
  const char *name;
  const char *message;
} ODDITIES[HV_OTF2_N_ODDITIES] = {
    [HV_OTF2_CLOSED_EARLY] = {HV_SEVERITY_WARNING, "call_closed_early",
                              "Calls were still open when their caller was left, and end with it."},
    [HV_OTF2_RENAMED_LEAVE] = {HV_SEVERITY_WARNING, "mismatched_leave",
                               "LEAVE records name a region that is not open; each ends the innermost call."},
    [HV_OTF2_STRAY_LEAVE] = {HV_SEVERITY_WARNING, "stray_leave",
                             "LEAVE records came when their call was not open, and were ignored."},
    [HV_OTF2_NEVER_LEFT] = {HV_SEVERITY_WARNING, "call_never_left",
                            "Calls were never left, and end with the last event of their location."},
    [HV_OTF2_TIME_REVERSED] = {HV_SEVERITY_WARNING, "time_reversed",
                               "Events are earlier than the event before them, and were moved to its time."},
    [HV_OTF2_BEFORE_START] =
        {HV_SEVERITY_WARNING, "event_before_start",
         "Clock correction puts events before the start of the run; they were moved to it."},
    [HV_OTF2_UNKNOWN_EVENT] = {HV_SEVERITY_WARNING, "unknown_event",
                               "Events of a kind from a later version of OTF2 were skipped."},
    [HV_OTF2_UNDEFINED] =
        {HV_SEVERITY_WARNING, "undefined_in_event",
         "Events refer to a region, communicator, metric or other thing that is not defined."},
    [HV_OTF2_BAD_PEER] =
        {HV_SEVERITY_WARNING, "peer_out_of_range",
         "Message records name a rank that their communicator does not have, and were skipped."},
    [HV_OTF2_COUNTER_FELL] = {HV_SEVERITY_WARNING, "counter_fell",
                              "Counters that should only grow fell; those steps are in no call path's cost."},
    [HV_OTF2_UNFINISHED] =
        {HV_SEVERITY_INFO, "unfinished_operation",
         "I/O operations, one-sided transfers or collectives lack their start or their end."},
    [HV_OTF2_UNKNOWN_FORK] =
        {HV_SEVERITY_INFO, "unknown_fork",
         "Threads joined a team whose fork is not known; their calls hang under the root."},
    [HV_OTF2_BUFFER_FLUSH] =
        {HV_SEVERITY_WARNING, "buffer_flush",
         "The tracer stopped the program to write its buffer, which distorts the times around it."},
    [HV_OTF2_TASK_RESUMED] =
        {HV_SEVERITY_INFO, "task_resumed",
         "Tasks were suspended inside a call. Its time is complete, but its slice ends there."},
};

guint
hv_otf2_key_hash (gconstpointer key)
{
  const HvOtf2Key *self = key;

  return (guint) (((self->scope * 0x9e3779b97f4a7c15U + self->number) * 0xbf58476d1ce4e5b9U) >> 32);
}

gboolean
hv_otf2_key_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (HvOtf2Key)) == 0;
}

/* A set of structs that begin with their HvOtf2Key. */
static GHashTable *
new_keyed_set (GDestroyNotify free_item)
{
  return g_hash_table_new_full (hv_otf2_key_hash, hv_otf2_key_equal, free_item, NULL);
}

static void
listen_to_all (HvOtf2Callbacks *callbacks)
{
  hv_otf2_listen_to_calls (callbacks);
  hv_otf2_listen_to_threads (callbacks);
  hv_otf2_listen_to_messages (callbacks);
  hv_otf2_listen_to_counters (callbacks);
  hv_otf2_listen_to_io (callbacks);
  hv_otf2_listen_to_markers (callbacks);
  hv_otf2_listen_to_parameters (callbacks);
}

HvOtf2Reader *
hv_otf2_reader_new (HvOtf2Trace *trace)
{
  HvOtf2Reader *self = g_new0 (HvOtf2Reader, 1);

  self->trace = trace;
  self->definitions = &trace->definitions;
  listen_to_all (&self->callbacks);
  self->capacity = 64;
  self->frames = g_new (HvOtf2Frame, self->capacity);
  self->n_open = g_new0 (guint32, trace->n_functions);
  self->owed = g_hash_table_new (NULL, NULL);
  self->known_paths = g_new0 (HvOtf2KnownPath, trace->definitions.calling_contexts.items->len);
  self->chain = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->running = g_ptr_array_new ();
  self->tasks = new_keyed_set (hv_otf2_free_task);
  self->team_cursors = new_keyed_set (g_free);
  self->readings = g_new0 (HvOtf2Reading, trace->n_counters);
  self->collectives = new_keyed_set (g_free);
  self->io = new_keyed_set (g_free);
  self->transfers = new_keyed_set (hv_otf2_free_transfers);
  return self;
}

void
hv_otf2_reader_free (HvOtf2Reader *self)
{
  if (self == NULL)
    return;
  g_free (self->frames);
  g_free (self->n_open);
  g_hash_table_unref (self->owed);
  g_free (self->known_paths);
  g_array_unref (self->chain);
  g_ptr_array_unref (self->running);
  g_hash_table_unref (self->tasks);
  g_hash_table_unref (self->team_cursors);
  g_free (self->readings);
  g_hash_table_unref (self->collectives);
  g_hash_table_unref (self->io);
  g_hash_table_unref (self->transfers);
  g_free (self);
}

/* The last timestamp whose time fits the database in ticks and in nanoseconds: about 73 years on. */
static guint64
get_last_stamp (const HvOtf2Trace *trace)
{
  guint64 ticks = (guint64) (0x1p61 * MIN (1.0, (double) trace->definitions.ticks_per_second / 1e9));

  return trace->origin + MIN (ticks, G_MAXUINT64 - trace->origin);
}

static void
move_to (HvOtf2Reader *self, guint64 stamp)
{
  self->stamp = MAX (self->stamp, stamp);
  self->now = self->stamp - self->trace->origin;
}

/* Stores the marker file's entries up to `stamp`. */
static void
pass_markers (HvOtf2Reader *self, guint64 stamp)
{
  self->calm_until = get_last_stamp (self->trace);
  for (; self->next_marker < self->location->n_markers; self->next_marker++) {
    const HvOtf2Marker *marker =
        &g_array_index (self->trace->markers, HvOtf2Marker, self->location->first_marker + self->next_marker);

    if (marker->time > stamp) {
      self->calm_until = MIN (self->calm_until, marker->time - 1);
      return;
    }
    move_to (self, marker->time);
    hv_stream_marker (self->stream, self->now, marker->name, marker->text,
                      hv_otf2_to_nanoseconds (self->trace, marker->duration));
  }
}

void
hv_otf2_reader_advance_slowly (HvOtf2Reader *self, guint64 stamp)
{
  /* Clock correction can step back a little, but not by more than the run is long. */
  guint64 longest_step = MAX (self->definitions->ticks_per_second, self->definitions->trace_length);

  if (stamp > get_last_stamp (self->trace)) {
    self->damage = "an event lies decades after the start of the run";
  } else if (stamp >= self->stamp) {
    pass_markers (self, stamp);
    move_to (self, stamp);
  } else if (self->stamp - stamp > longest_step) {
    self->damage = "time jumps backwards";
  } else {
    self->oddities[self->now == 0 ? HV_OTF2_BEFORE_START : HV_OTF2_TIME_REVERSED]++;
  }
}

static gboolean
after_batch (void *data, guint64 n_events, GError **error)
{
  HvOtf2Reader *self = data;
  const HvOtf2Archive *archive = &self->trace->archive;

  hv_job_advance (archive->job, n_events);
  if (self->damage == NULL)
    return hv_writer_check (self->trace->writer, error);

  g_autofree char *path = hv_otf2_archive_dup_location_path (archive, self->location->id, "evt");
  return hv_fail_corrupt (error, path, "the file is damaged: %s", self->damage);
}

static void
start (HvOtf2Reader *self, const HvOtf2Location *location, HvStream *stream)
{
  self->location = location;
  self->stream = stream;
  self->owner++;
  memset (self->oddities, 0, sizeof self->oddities);
  self->now = 0;
  self->stamp = self->origin = self->trace->origin;
  memset (self->shortcuts, 0, sizeof self->shortcuts);
  self->next_marker = 0;
  self->off_since = G_MAXUINT64;
  self->frames[0] = (HvOtf2Frame){.function = HV_NONE, .path = HV_PATH_IDLE};
  self->current = self->previous = HV_PATH_IDLE;
  self->moved_at = G_MAXUINT64;
  self->collective_begin = G_MAXUINT64;
  pass_markers (self, self->stamp);
}

static void
finish (HvOtf2Reader *self)
{
  self->oddities[HV_OTF2_UNFINISHED] += g_hash_table_size (self->collectives);
  g_hash_table_remove_all (self->collectives);
  hv_otf2_finish_io (self);
  hv_otf2_finish_calls (self);
  hv_otf2_end_unobserved_time (self);
  g_ptr_array_set_size (self->running, 0);
  g_hash_table_remove_all (self->tasks);
  g_hash_table_remove_all (self->team_cursors);
  pass_markers (self, get_last_stamp (self->trace));

  for (gsize i = 0; i < HV_OTF2_N_ODDITIES; i++)
    if (self->oddities[i] > 0)
      hv_writer_note (self->trace->writer, ODDITIES[i].severity, ODDITIES[i].name, self->oddities[i], "%s",
                      ODDITIES[i].message);
}

gboolean
hv_otf2_reader_read (HvOtf2Reader *self, const HvOtf2Location *location, GError **error)
{
  g_autoptr (HvStream) stream = hv_stream_new (self->trace->writer, location->location);
  HvOtf2Listener listener = {&self->callbacks, self, after_batch};

  start (self, location, stream);
  if (location->files.events.n > 0 &&
      !hv_otf2_archive_read_events (&self->trace->archive, &location->files, &listener, error))
    return FALSE;
  finish (self);
  return hv_stream_finish (stream, self->now, error);
}
