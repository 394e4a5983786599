/* Events that are only a point in time, and the archive's marker file. */
#include "importers/otf2/reader.h"

#include <string.h>

static const char *const WORDS[HV_OTF2_N_WORDS] = {
    [HV_OTF2_WORD_READ] = "read",
    [HV_OTF2_WORD_WRITE] = "write",
    [HV_OTF2_WORD_FLUSH] = "flush",
    [HV_OTF2_WORD_OPEN] = "open",
    [HV_OTF2_WORD_CLOSE] = "close",
    [HV_OTF2_WORD_DUPLICATE] = "duplicate",
    [HV_OTF2_WORD_SEEK] = "seek",
    [HV_OTF2_WORD_DELETE] = "delete",
    [HV_OTF2_WORD_PUT] = "put",
    [HV_OTF2_WORD_GET] = "get",
    [HV_OTF2_WORD_ATOMIC] = "atomic",
    [HV_OTF2_WORD_OTHER] = "other",
    [HV_OTF2_WORD_PROGRAM_BEGIN] = "program begin",
    [HV_OTF2_WORD_PROGRAM_END] = "program end",
    [HV_OTF2_WORD_MEASUREMENT_ON] = "measurement on",
    [HV_OTF2_WORD_MEASUREMENT_OFF] = "measurement off",
    [HV_OTF2_WORD_BUFFER_FLUSH] = "buffer flush",
    [HV_OTF2_WORD_THREAD_FORK] = "thread fork",
    [HV_OTF2_WORD_THREAD_JOIN] = "thread join",
    [HV_OTF2_WORD_TEAM_BEGIN] = "team begin",
    [HV_OTF2_WORD_TEAM_END] = "team end",
    [HV_OTF2_WORD_THREAD_CREATE] = "thread create",
    [HV_OTF2_WORD_THREAD_BEGIN] = "thread begin",
    [HV_OTF2_WORD_THREAD_WAIT] = "thread wait",
    [HV_OTF2_WORD_THREAD_END] = "thread end",
    [HV_OTF2_WORD_LOCK_ACQUIRED] = "lock acquired",
    [HV_OTF2_WORD_LOCK_RELEASED] = "lock released",
    [HV_OTF2_WORD_TASK_CREATE] = "task create",
    [HV_OTF2_WORD_TASK_SWITCH] = "task switch",
    [HV_OTF2_WORD_TASK_COMPLETE] = "task complete",
    [HV_OTF2_WORD_WINDOW_SYNC] = "window sync",
    [HV_OTF2_WORD_WINDOW_LOCKED] = "window locked",
    [HV_OTF2_WORD_WINDOW_UNLOCKED] = "window unlocked",
    [HV_OTF2_WORD_FILE_LOCKED] = "file locked",
    [HV_OTF2_WORD_FILE_UNLOCKED] = "file unlocked",
};

void
hv_otf2_define_words (HvOtf2Trace *self)
{
  for (gsize i = 0; i < HV_OTF2_N_WORDS; i++)
    self->words[i] = hv_writer_intern (self->writer, WORDS[i]);
}

void
hv_otf2_end_unobserved_time (HvOtf2Reader *self)
{
  if (self->off_since == G_MAXUINT64)
    return;
  self->trace->unobserved_ticks += self->now - self->off_since;
  self->trace->n_unobserved++;
  self->off_since = G_MAXUINT64;
}

static OTF2_CallbackCode
on_measurement (HV_OTF2_EVENT, OTF2_MeasurementMode mode)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  if (mode == OTF2_MEASUREMENT_OFF) {
    self->off_since = MIN (self->off_since, self->now);
    return hv_otf2_mark (self, HV_OTF2_WORD_MEASUREMENT_OFF, 0, 0);
  }
  hv_otf2_end_unobserved_time (self);
  return hv_otf2_mark (self, HV_OTF2_WORD_MEASUREMENT_ON, 0, 0);
}

static OTF2_CallbackCode
on_buffer_flush (HV_OTF2_EVENT, OTF2_TimeStamp stop)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  self->oddities[HV_OTF2_BUFFER_FLUSH]++;
  return hv_otf2_mark (self, HV_OTF2_WORD_BUFFER_FLUSH, 0,
                       hv_otf2_to_nanoseconds (self->trace, stop - MIN (stop, stamp)));
}

static OTF2_CallbackCode
on_unknown (HV_OTF2_EVENT)
{
  hv_otf2_advance (data, stamp)->oddities[HV_OTF2_UNKNOWN_EVENT]++;
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode
on_program_begin (HV_OTF2_EVENT, OTF2_StringRef name, G_GNUC_UNUSED uint32_t n_arguments,
                  G_GNUC_UNUSED const OTF2_StringRef *arguments)
{
  HvOtf2Reader *self = hv_otf2_begin_event (data, stamp, attributes);

  return hv_otf2_mark (self, HV_OTF2_WORD_PROGRAM_BEGIN, hv_otf2_find_string (self->definitions, name), 0);
}

static OTF2_CallbackCode
on_program_end (HV_OTF2_EVENT, int64_t status)
{
  return hv_otf2_mark (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_PROGRAM_END, 0,
                       status != OTF2_UNDEFINED_INT64 ? status : 0);
}

/* Defines the callback of a record that is a word and a number; the record's fields follow. */
#define MARKER(function, word, number, ...)                                                                  \
  static OTF2_CallbackCode function (HV_OTF2_EVENT, __VA_ARGS__)                                             \
  {                                                                                                          \
    return hv_otf2_mark (hv_otf2_begin_event (data, stamp, attributes), word, 0, (gint64) (number));         \
  }

#define MODEL G_GNUC_UNUSED OTF2_Paradigm model
#define CONTINGENT G_GNUC_UNUSED OTF2_CommRef contingent
#define ORDER G_GNUC_UNUSED uint32_t order

MARKER (on_fork, HV_OTF2_WORD_THREAD_FORK, n_threads, MODEL, uint32_t n_threads)
MARKER (on_join, HV_OTF2_WORD_THREAD_JOIN, 0, MODEL)
MARKER (on_acquire, HV_OTF2_WORD_LOCK_ACQUIRED, lock, MODEL, uint32_t lock, ORDER)
MARKER (on_release, HV_OTF2_WORD_LOCK_RELEASED, lock, MODEL, uint32_t lock, ORDER)
MARKER (on_thread_create, HV_OTF2_WORD_THREAD_CREATE, thread, CONTINGENT, uint64_t thread)
MARKER (on_thread_begin, HV_OTF2_WORD_THREAD_BEGIN, thread, CONTINGENT, uint64_t thread)
MARKER (on_thread_wait, HV_OTF2_WORD_THREAD_WAIT, thread, CONTINGENT, uint64_t thread)
MARKER (on_thread_end, HV_OTF2_WORD_THREAD_END, thread, CONTINGENT, uint64_t thread)

/* The OpenMP records of OTF2 1.0 and 1.1. */
MARKER (on_old_fork, HV_OTF2_WORD_THREAD_FORK, n_threads, uint32_t n_threads)
MARKER (on_old_acquire, HV_OTF2_WORD_LOCK_ACQUIRED, lock, uint32_t lock, ORDER)
MARKER (on_old_release, HV_OTF2_WORD_LOCK_RELEASED, lock, uint32_t lock, ORDER)
MARKER (on_old_task_create, HV_OTF2_WORD_TASK_CREATE, task, uint64_t task)
MARKER (on_old_task_switch, HV_OTF2_WORD_TASK_SWITCH, task, uint64_t task)
MARKER (on_old_task_complete, HV_OTF2_WORD_TASK_COMPLETE, task, uint64_t task)

static OTF2_CallbackCode
on_old_join (HV_OTF2_EVENT)
{
  return hv_otf2_mark (hv_otf2_begin_event (data, stamp, attributes), HV_OTF2_WORD_THREAD_JOIN, 0, 0);
}

void
hv_otf2_listen_to_markers (HvOtf2Callbacks *callbacks)
{
  callbacks->Unknown = on_unknown;
  callbacks->MeasurementOnOff = on_measurement;
  callbacks->BufferFlush = on_buffer_flush;
  callbacks->ProgramBegin = on_program_begin;
  callbacks->ProgramEnd = on_program_end;
  callbacks->ThreadFork = on_fork;
  callbacks->ThreadJoin = on_join;
  callbacks->ThreadAcquireLock = on_acquire;
  callbacks->ThreadReleaseLock = on_release;
  callbacks->ThreadCreate = on_thread_create;
  callbacks->ThreadBegin = on_thread_begin;
  callbacks->ThreadWait = on_thread_wait;
  callbacks->ThreadEnd = on_thread_end;
  callbacks->OmpFork = on_old_fork;
  callbacks->OmpJoin = on_old_join;
  callbacks->OmpAcquireLock = on_old_acquire;
  callbacks->OmpReleaseLock = on_old_release;
  callbacks->OmpTaskCreate = on_old_task_create;
  callbacks->OmpTaskSwitch = on_old_task_switch;
  callbacks->OmpTaskComplete = on_old_task_complete;
}

typedef struct {
  HvOtf2Trace *trace;
  HvOtf2Table kinds; /* HvOtf2Name */
  GHashTable *first_of_process;
  gint64 room;
} MarkerFile;

static OTF2_CallbackCode
use_room (MarkerFile *self, const char *text)
{
  self->room -= (gint64) strlen (text) + 1;
  return self->room >= 0 ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

static OTF2_CallbackCode
on_marker_kind (void *data, OTF2_MarkerRef id, const char *group, const char *category,
                G_GNUC_UNUSED OTF2_MarkerSeverity severity)
{
  MarkerFile *self = data;
  g_autofree char *name =
      g_strconcat (group, group[0] != '\0' && category[0] != '\0' ? ": " : "", category, NULL);
  HvOtf2Name kind = {.id = id, .text = hv_writer_intern (self->trace->writer, name)};

  g_array_append_val (self->kinds.items, kind);
  return use_room (self, name);
}

/* A marker of many locations goes to the first of them; of a node or of the whole run, to the first of all.
 */
static HvLocationId
place_marker (const MarkerFile *self, OTF2_MarkerScope scope, guint64 id)
{
  const HvOtf2Definitions *definitions = &self->trace->definitions;
  const HvOtf2Location *location = NULL;
  const HvOtf2Comm *comm =
      scope == OTF2_MARKER_SCOPE_COMM ? hv_otf2_table_find (&definitions->comms, id) : NULL;
  const HvOtf2Group *group = comm != NULL ? comm->first : NULL;

  if (scope == OTF2_MARKER_SCOPE_LOCATION)
    location = hv_otf2_table_find (&definitions->locations, id);
  else if (scope == OTF2_MARKER_SCOPE_LOCATION_GROUP)
    location = g_hash_table_lookup (self->first_of_process, GUINT_TO_POINTER (id));
  else if (scope == OTF2_MARKER_SCOPE_GROUP)
    group = hv_otf2_table_find (&definitions->groups, id);

  if (group != NULL && group->n_members > 0 && group->locations[0] != HV_NONE)
    return group->locations[0];
  return location != NULL ? location->location : 0;
}

static OTF2_CallbackCode
on_marker (void *data, OTF2_TimeStamp time, OTF2_TimeStamp duration, OTF2_MarkerRef kind,
           OTF2_MarkerScope scope, uint64_t scope_id, const char *text)
{
  MarkerFile *self = data;
  HvOtf2Marker marker = {time, duration, kind, .text = hv_writer_intern (self->trace->writer, text),
                         .location = place_marker (self, scope, scope_id)};

  g_array_append_val (self->trace->markers, marker);
  return use_room (self, text);
}

static int
compare_markers (gconstpointer a, gconstpointer b)
{
  const HvOtf2Marker *left = a;
  const HvOtf2Marker *right = b;

  if (left->location != right->location)
    return left->location < right->location ? -1 : 1;
  return (left->time > right->time) - (left->time < right->time);
}

static void
hand_out_markers (HvOtf2Trace *self, const HvOtf2Table *kinds)
{
  g_array_sort (self->markers, compare_markers);
  for (guint i = 0; i < self->markers->len; i++) {
    HvOtf2Marker *marker = &g_array_index (self->markers, HvOtf2Marker, i);
    HvOtf2Location *location = hv_otf2_get_location (self, marker->location);

    marker->name = hv_otf2_find_name (kinds, marker->kind);
    if (marker->name == 0)
      marker->name = hv_writer_intern (self->writer, "marker");
    if (location->n_markers++ == 0)
      location->first_marker = i;
  }
}

gboolean
hv_otf2_read_marker_file (HvOtf2Trace *self, GError **error)
{
  g_autoptr (GHashTable) first_of_process = g_hash_table_new (NULL, NULL);
  OTF2_MarkerReaderCallbacks *callbacks = OTF2_MarkerReaderCallbacks_New ();
  MarkerFile file = {.trace = self, .first_of_process = first_of_process};

  for (guint i = self->locations->len; i > 0; i--) {
    HvOtf2Location *location = hv_otf2_get_location (self, i - 1);

    g_hash_table_insert (first_of_process, GUINT_TO_POINTER (location->group), location);
  }
  self->markers = g_array_new (FALSE, FALSE, sizeof (HvOtf2Marker));
  hv_otf2_table_init (&file.kinds, sizeof (HvOtf2Name), NULL);
  OTF2_MarkerReaderCallbacks_SetDefMarkerCallback (callbacks, on_marker_kind);
  OTF2_MarkerReaderCallbacks_SetMarkerCallback (callbacks, on_marker);

  gboolean done = hv_otf2_archive_read_markers (&self->archive, callbacks, &file, &file.room, error);
  hv_otf2_table_seal (&file.kinds);
  hand_out_markers (self, &file.kinds);
  hv_otf2_table_clear (&file.kinds);
  OTF2_MarkerReaderCallbacks_Delete (callbacks);
  return done;
}
