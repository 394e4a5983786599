/* Writes what one location did over time. Enter/leave traces and sampled traces both become a series of
 * (time, context) changes; messages, counters and the other records lie beside it.
 *
 * A stream belongs to one thread, and the streams of different locations run in parallel. Add all locations,
 * functions, strings, metrics and the definitions below before the first stream. Times are clock ticks since
 * the start of the run and must not fall on a stream, but see hv_stream_get_resolution(). */
#pragma once

#include "db/writer.h"

typedef struct {
  guint64 ticks_per_second;
  HvMetricId time;   /* gets each context's own seconds; HV_NONE when the input has a profile of its own */
  HvMetricId visits; /* gets the number of hv_stream_enter(), or HV_NONE */
} HvTraceSpec;

/* Once, before anything else here. */
void hv_writer_begin_trace (HvWriter *self, const HvTraceSpec *spec);

/* Says that `part` equals `whole` on the contexts where it has any cost, so that it is known for every range
 * that `whole` is known for. It does nothing in a run with no trace. */
void hv_writer_trace_metric_part (HvWriter *self, HvMetricId part, HvMetricId whole);

typedef guint32 HvCommunicatorId;
typedef guint32 HvCounterId;

/* `ranks` are the members' world ranks, in the communicator's order; with `n_ranks` 0, each process is alone
 * in it. An inter-communicator lists both groups, and `n_first` is the size of the first; otherwise it is 0.
 */
HvCommunicatorId hv_writer_add_communicator (HvWriter *self, const char *name, const gint32 *ranks,
                                             guint32 n_ranks, guint32 n_first);

typedef struct {
  const char *name;
  const char *unit;
  const char *description;
  gboolean accumulates; /* readings count up from the start, so that their slope is a rate */
} HvCounter;

HvCounterId hv_writer_add_counter (HvWriter *self, const HvCounter *counter);

typedef struct _HvStream HvStream;

/* A call path in one stream's own numbering. HV_PATH_IDLE is the root: no context, no time booked. */
typedef guint32 HvPath;
#define HV_PATH_IDLE ((HvPath) 0)

HvStream *hv_stream_new (HvWriter *writer, HvLocationId location);
/* Ends the timeline at `end`, closing the calls that are still open, and stores the rest. */
gboolean hv_stream_finish (HvStream *self, guint64 end, GError **error);
void hv_stream_free (HvStream *self);

/* The path of a call of `function` from `parent`. */
HvPath hv_stream_call (HvStream *self, HvPath parent, HvFunctionId function);
/* The same with a call site or a label. */
HvPath hv_stream_call_from (HvStream *self, HvPath parent, HvFunctionId function, HvStringId file,
                            guint32 line, HvStringId label);
/* The path of a frame that the writer already has. */
HvPath hv_stream_adopt (HvStream *self, HvContextId context);
/* The writer's context for a path, which another stream may adopt. */
HvContextId hv_stream_get_context (HvStream *self, HvPath path);

/* A call begins: one row of `slices`, one visit. */
void hv_stream_enter (HvStream *self, guint64 time, HvPath path);
/* The innermost open call ends, and the location is in `now`: usually the caller. */
void hv_stream_leave (HvStream *self, guint64 time, HvPath now);
/* The location is in `now`, and no call begins or ends. */
void hv_stream_move (HvStream *self, guint64 time, HvPath now);
/* The same, as a row of `samples`. */
void hv_stream_sample (HvStream *self, guint64 time, HvPath now);

/* The arguments of one hv_stream_enter() or hv_stream_leave(). */
typedef struct {
  guint64 time;
  HvPath path;
  guint32 is_leave; /* 0 or 1 */
} HvCallStep;

/* As those calls one after the other, but quicker. */
void hv_stream_add_steps (HvStream *self, const HvCallStep *steps, gsize n);

/* Adds to the path's own cost in a summed metric other than the spec's two. */
void hv_stream_add_cost (HvStream *self, HvPath path, HvMetricId metric, double value);
/* The same, and it counts in the profile of each range that holds `time`. A metric uses only one of the two.
 */
void hv_stream_book_cost (HvStream *self, guint64 time, HvPath path, HvMetricId metric, double value);
void hv_stream_counter (HvStream *self, guint64 time, HvCounterId counter, double value);

/* Messages are matched per communicator, pair of ranks and tag: the n-th send with the n-th receive in the
 * order of posting. */
typedef struct {
  gint32 peer; /* the other side's world rank: HvLocation.rank */
  HvCommunicatorId communicator;
  guint32 tag;
  guint64 bytes;
} HvEnvelope;

void hv_stream_send (HvStream *self, guint64 time, const HvEnvelope *envelope);
void hv_stream_receive (HvStream *self, guint64 time, const HvEnvelope *envelope);
/* Non-blocking. `request` is any number of this stream's, and may be used again, even when it never ended. */
void hv_stream_begin_send (HvStream *self, guint64 time, const HvEnvelope *envelope, guint64 request);
void hv_stream_end_send (HvStream *self, guint64 time, guint64 request);
void hv_stream_begin_receive (HvStream *self, guint64 time, guint64 request);
void hv_stream_end_receive (HvStream *self, guint64 time, const HvEnvelope *envelope, guint64 request);
/* Ends a send or a receive with no message. */
void hv_stream_cancel_request (HvStream *self, guint64 request);
/* A message may be given before earlier changes, if they precede it by at least this many ticks. */
guint64 hv_stream_get_resolution (const HvStream *self);

/* The records below are given when they end; `begin` is in ticks too. Operations are interned names. */

typedef struct {
  guint64 begin;
  HvStringId operation; /* "barrier", "allreduce", "bcast"... */
  HvCommunicatorId communicator;
  gint32 root; /* a world rank, or -1 */
  guint64 bytes_sent;
  guint64 bytes_received;
} HvCollectiveRecord;

typedef struct {
  guint64 begin;
  HvStringId operation; /* "read", "write", "flush", "open", "close", "seek"... */
  HvStringId file;
  guint64 bytes;
} HvIoRecord;

/* One-sided, or a copy to or from a device. */
typedef struct {
  guint64 begin;
  HvStringId operation; /* "put", "get", "atomic" */
  HvStringId window;
  HvLocationId target; /* or HV_NONE */
  guint64 bytes;
} HvTransferRecord;

void hv_stream_collective (HvStream *self, guint64 time, const HvCollectiveRecord *record);
void hv_stream_io (HvStream *self, guint64 time, const HvIoRecord *record);
void hv_stream_transfer (HvStream *self, guint64 time, const HvTransferRecord *record);

/* A point in time: "measurement off", "thread fork", "lock acquired", "task switch"... `value` is its number
 * (of threads, of the lock, of the task), or 0. */
void hv_stream_marker (HvStream *self, guint64 time, HvStringId name, HvStringId text, gint64 value);

typedef enum {
  HV_ATTRIBUTE_SIGNED,
  HV_ATTRIBUTE_UNSIGNED,
  HV_ATTRIBUTE_REAL,   /* the bits of a double */
  HV_ATTRIBUTE_STRING, /* an HvStringId */
} HvAttributeType;

/* An attribute or parameter of the innermost open call. */
void hv_stream_attribute (HvStream *self, guint64 time, HvStringId name, HvAttributeType type, guint64 value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HvStream, hv_stream_free)
