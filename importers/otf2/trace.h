/* One import: the archive, its definitions, and the steps that hand them to the writer, in their order. */
#pragma once

#include "db/sharing.h"
#include "importers/otf2/definitions.h"

#include <stdatomic.h>

/* The names of operations and markers. Streams cannot intern, so all are interned beforehand. */
typedef enum {
  HV_OTF2_WORD_READ,
  HV_OTF2_WORD_WRITE,
  HV_OTF2_WORD_FLUSH,
  HV_OTF2_WORD_OPEN,
  HV_OTF2_WORD_CLOSE,
  HV_OTF2_WORD_DUPLICATE,
  HV_OTF2_WORD_SEEK,
  HV_OTF2_WORD_DELETE,
  HV_OTF2_WORD_PUT,
  HV_OTF2_WORD_GET,
  HV_OTF2_WORD_ATOMIC,
  HV_OTF2_WORD_OTHER,
  HV_OTF2_WORD_PROGRAM_BEGIN,
  HV_OTF2_WORD_PROGRAM_END,
  HV_OTF2_WORD_MEASUREMENT_ON,
  HV_OTF2_WORD_MEASUREMENT_OFF,
  HV_OTF2_WORD_BUFFER_FLUSH,
  HV_OTF2_WORD_THREAD_FORK,
  HV_OTF2_WORD_THREAD_JOIN,
  HV_OTF2_WORD_TEAM_BEGIN,
  HV_OTF2_WORD_TEAM_END,
  HV_OTF2_WORD_THREAD_CREATE,
  HV_OTF2_WORD_THREAD_BEGIN,
  HV_OTF2_WORD_THREAD_WAIT,
  HV_OTF2_WORD_THREAD_END,
  HV_OTF2_WORD_LOCK_ACQUIRED,
  HV_OTF2_WORD_LOCK_RELEASED,
  HV_OTF2_WORD_TASK_CREATE,
  HV_OTF2_WORD_TASK_SWITCH,
  HV_OTF2_WORD_TASK_COMPLETE,
  HV_OTF2_WORD_WINDOW_SYNC,
  HV_OTF2_WORD_WINDOW_LOCKED,
  HV_OTF2_WORD_WINDOW_UNLOCKED,
  HV_OTF2_WORD_FILE_LOCKED,
  HV_OTF2_WORD_FILE_UNLOCKED,
  HV_OTF2_N_WORDS,
} HvOtf2Word;

#define HV_OTF2_N_COLLECTIVES (OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE + 1)

/* Each thread holds a file open, and 1,024 is a common limit. */
#define HV_OTF2_MAX_THREADS 256

/* An entry of the archive's marker file. */
typedef struct {
  guint64 time; /* as in events */
  guint64 duration;
  guint32 kind;
  HvStringId name;
  HvStringId text;
  HvLocationId location;
} HvOtf2Marker;

typedef struct _HvOtf2Migrations HvOtf2Migrations;

typedef struct {
  HvWriter *writer;
  HvOtf2Archive archive;
  HvOtf2Definitions definitions;

  GPtrArray *locations;        /* HvOtf2Location, by HvLocationId */
  HvTeamShare share;           /* those of them that this process reads */
  HvOtf2LocationGroup orphans; /* the process of locations that have none */
  HvFunctionId unknown_function;
  guint32 n_functions;
  guint32 n_counters;
  HvMetricId samples;
  HvStringId words[HV_OTF2_N_WORDS];
  HvStringId collectives[2][HV_OTF2_N_COLLECTIVES]; /* blocking, non-blocking */
  GArray *markers;                                  /* HvOtf2Marker, by location and time */
  HvOtf2Migrations *migrations;                     /* NULL when there are no untied tasks */
  guint64 origin;                                   /* the timestamp that becomes time 0 */
  _Atomic guint64 unobserved_ticks;
  _Atomic guint64 n_unobserved;
} HvOtf2Trace;

gboolean hv_otf2_define_regions (HvOtf2Trace *self, GError **error);
void hv_otf2_define_counters (HvOtf2Trace *self);
gboolean hv_otf2_define_system (HvOtf2Trace *self, GError **error);
void hv_otf2_define_communicators (HvOtf2Trace *self);
void hv_otf2_define_topologies (HvOtf2Trace *self);
void hv_otf2_define_collectives (HvOtf2Trace *self);
void hv_otf2_define_words (HvOtf2Trace *self);
gboolean hv_otf2_read_marker_file (HvOtf2Trace *self, GError **error);
/* Once the files are inspected. */
HvTeamShare hv_otf2_choose_share (const HvOtf2Trace *self);

/* Ticks as nanoseconds, for a marker's value. */
static inline gint64
hv_otf2_to_nanoseconds (const HvOtf2Trace *self, guint64 ticks)
{
  return (gint64) MIN ((double) ticks * 1e9 / (double) self->definitions.ticks_per_second + 0.5, 0x1p62);
}

static inline HvOtf2Location *
hv_otf2_get_location (const HvOtf2Trace *self, HvLocationId location)
{
  return g_ptr_array_index (self->locations, location);
}
