/* Turns one location's events into a stream. Each kind of event has a file, which registers its callbacks
 * through a hv_otf2_listen_to_*() function; all of them share this state. */
#pragma once

#include "importers/otf2/trace.h"

/* What is counted while reading, and noted at the end of a location. */
typedef enum {
  HV_OTF2_CLOSED_EARLY,
  HV_OTF2_RENAMED_LEAVE,
  HV_OTF2_STRAY_LEAVE,
  HV_OTF2_NEVER_LEFT,
  HV_OTF2_TIME_REVERSED,
  HV_OTF2_BEFORE_START,
  HV_OTF2_UNKNOWN_EVENT,
  HV_OTF2_UNDEFINED,
  HV_OTF2_BAD_PEER,
  HV_OTF2_COUNTER_FELL,
  HV_OTF2_UNFINISHED,
  HV_OTF2_UNKNOWN_FORK,
  HV_OTF2_TASK_RESUMED,
  HV_OTF2_BUFFER_FLUSH,
  HV_OTF2_N_ODDITIES,
} HvOtf2Oddity;

typedef struct {
  HvFunctionId function;
  HvPath path;
  gboolean is_resumed; /* of a task that was suspended: the call began earlier, or on another thread */
  guint32 region;      /* that its ENTER named, plus one; 0 when that is not known */
} HvOtf2Frame;

/* What an ENTER led to before. Finding that anew takes three lookups, each of which waits for the last. */
typedef struct {
  HvPath caller;
  HvOtf2Frame frame;
} HvOtf2Shortcut;

#define HV_OTF2_N_SHORTCUTS 4096

/* An entry of an array that serves one location after another: it is valid when `owner` is the reader's. */
typedef struct {
  guint32 owner;
  HvPath path;
} HvOtf2KnownPath;

typedef struct {
  guint32 owner;
  OTF2_MetricValue value;
  guint64 time;
  gboolean follows_call; /* it was written after the ENTER or LEAVE that it belongs to */
} HvOtf2Reading;

/* Names a task, or an operation that has begun. */
typedef struct {
  guint64 scope;
  guint64 number;
} HvOtf2Key;

guint hv_otf2_key_hash (gconstpointer key);
gboolean hv_otf2_key_equal (gconstpointer a, gconstpointer b);

typedef struct {
  HvOtf2Trace *trace;
  const HvOtf2Definitions *definitions;
  const HvOtf2Location *location;
  HvStream *stream;
  guint32 owner;
  HvOtf2Callbacks callbacks;
  guint64 oddities[HV_OTF2_N_ODDITIES];

  guint64 now;   /* in ticks since the origin */
  guint64 stamp; /* the same as a timestamp */
  guint64 origin;
  guint64 calm_until;  /* timestamps from `stamp` to this need no attention */
  const char *damage;  /* why the location cannot be used */
  guint32 next_marker; /* of the marker file */
  guint64 off_since;   /* G_MAXUINT64 while measurement is on */

  HvOtf2Frame *frames; /* the open calls are 1 to `depth`; frame 0 has the path that they hang under */
  guint32 depth;
  guint32 capacity;
  HvPath current;               /* where time is being spent */
  HvPath previous;              /* where it was spent until the latest ENTER or LEAVE */
  guint64 moved_at;             /* the time of that */
  guint32 *n_open;              /* by function */
  GHashTable *owed;             /* by function: how many of its calls were closed before their LEAVE */
  HvOtf2KnownPath *known_paths; /* by calling context */
  GArray *chain;

  GPtrArray *running; /* the tasks that have frames on the stack, the innermost last */
  GHashTable *tasks;
  GHashTable *team_cursors;

  HvOtf2Reading *readings; /* the last, by counter */
  guint64 collective_begin;
  GHashTable *collectives; /* the non-blocking ones in progress */
  GHashTable *io;
  GHashTable *transfers;
  HvOtf2Shortcut shortcuts[HV_OTF2_N_SHORTCUTS];
} HvOtf2Reader;

/* A reader belongs to one thread, and reads any number of locations in turn, until one fails. */
HvOtf2Reader *hv_otf2_reader_new (HvOtf2Trace *trace);
void hv_otf2_reader_free (HvOtf2Reader *self);
gboolean hv_otf2_reader_read (HvOtf2Reader *self, const HvOtf2Location *location, GError **error);

/* The parameters that every callback starts with. */
#define HV_OTF2_EVENT                                                                                        \
  G_GNUC_UNUSED OTF2_LocationRef location, G_GNUC_UNUSED OTF2_TimeStamp stamp,                               \
      G_GNUC_UNUSED uint64_t position, void *data, G_GNUC_UNUSED OTF2_AttributeList *attributes

void hv_otf2_reader_advance_slowly (HvOtf2Reader *self, guint64 stamp);
void hv_otf2_store_attributes (HvOtf2Reader *self, const OTF2_AttributeList *attributes);

/* Moves the reader that a callback got as `data` on to the event's time. */
static inline HvOtf2Reader *
hv_otf2_advance (void *data, guint64 stamp)
{
  HvOtf2Reader *self = data;

  if (G_LIKELY (stamp >= self->stamp && stamp <= self->calm_until)) {
    self->now = stamp - self->origin;
    self->stamp = stamp;
  } else {
    hv_otf2_reader_advance_slowly (self, stamp);
  }
  return self;
}

static inline void
hv_otf2_take_attributes (HvOtf2Reader *self, const OTF2_AttributeList *attributes)
{
  if (G_UNLIKELY (attributes != NULL))
    hv_otf2_store_attributes (self, attributes);
}

/* How an event that is not itself a call begins: its attributes go to the call around it. */
static inline HvOtf2Reader *
hv_otf2_begin_event (void *data, guint64 stamp, const OTF2_AttributeList *attributes)
{
  HvOtf2Reader *self = hv_otf2_advance (data, stamp);

  hv_otf2_take_attributes (self, attributes);
  return self;
}

static inline OTF2_CallbackCode
hv_otf2_mark (HvOtf2Reader *self, HvOtf2Word word, HvStringId text, gint64 value)
{
  hv_stream_marker (self->stream, self->now, self->trace->words[word], text, value);
  return OTF2_CALLBACK_SUCCESS;
}

/* calls.c */
void hv_otf2_listen_to_calls (HvOtf2Callbacks *callbacks);
void hv_otf2_take_calls (HvOtf2Reader *self, const HvOtf2Call *calls, gsize n);
void hv_otf2_resume_call (HvOtf2Reader *self, HvFunctionId function);
void hv_otf2_close_calls (HvOtf2Reader *self, guint32 depth);
void hv_otf2_finish_calls (HvOtf2Reader *self);

/* threads.c */
void hv_otf2_listen_to_threads (HvOtf2Callbacks *callbacks);
void hv_otf2_free_task (gpointer data);

/* messages.c */
void hv_otf2_listen_to_messages (HvOtf2Callbacks *callbacks);

/* counters.c */
void hv_otf2_listen_to_counters (HvOtf2Callbacks *callbacks);

/* io.c */
void hv_otf2_listen_to_io (HvOtf2Callbacks *callbacks);
void hv_otf2_free_transfers (gpointer data);
void hv_otf2_finish_io (HvOtf2Reader *self);

/* markers.c */
void hv_otf2_listen_to_markers (HvOtf2Callbacks *callbacks);
void hv_otf2_end_unobserved_time (HvOtf2Reader *self);

/* attributes.c */
void hv_otf2_listen_to_parameters (HvOtf2Callbacks *callbacks);
