/* What a trace stores; docs/trace-storage.md tells why. All times are nanoseconds, and all numbers here are
 * in databases: add at the end.
 *
 * A track is one location's records of one kind, in order of time and cut into chunks. Its directory, a blob
 * of its own, lists the chunks; the table `trace_tracks` lists the directories. */
#pragma once

#include "db/model.h"
#include "db/store/store.h"
#include "db/trace/trace.h"

typedef enum {
  HV_TRACK_CHANGES,
  HV_TRACK_PATHS,    /* one chunk: the context of each path */
  HV_TRACK_MESSAGES, /* on the sender, matched or not */
  HV_TRACK_RECEIVES, /* those with no send; the key tells senders apart */
  HV_TRACK_COUNTER,  /* the key is the counter */
  HV_TRACK_COLLECTIVES,
  HV_TRACK_IO,
  HV_TRACK_TRANSFERS,
  HV_TRACK_MARKERS,
  HV_TRACK_ATTRIBUTES,
  /* Summaries. Chunk i of level l covers HV_FAN_OUT^l chunks of the track below, whose key it has. */
  HV_TRACK_TOTALS,   /* of changes */
  HV_TRACK_SKETCH,   /* of changes */
  HV_TRACK_TRAFFIC,  /* of messages */
  HV_TRACK_EXTREMES, /* of a counter */
  HV_TRACK_CLASSES,  /* a summary of messages */
  HV_TRACK_COSTS,    /* no summary; the key is the metric */
  HV_TRACK_COST_SUMS,
  HV_TRACK_BURSTS, /* a summary of events; the key is the kind of their track */
  HV_N_TRACK_KINDS,
} HvTrackKind;

static inline gboolean
hv_track_kind_is_summary (HvTrackKind kind)
{
  return kind >= HV_TRACK_TOTALS && kind != HV_TRACK_COSTS;
}

/* Whether its rows are exact sums, one for each value of their first column. */
static inline gboolean
hv_track_kind_is_keyed (HvTrackKind kind)
{
  return kind == HV_TRACK_TOTALS || kind == HV_TRACK_TRAFFIC || kind == HV_TRACK_CLASSES ||
         kind == HV_TRACK_COST_SUMS;
}

/* Whether a node keeps the sums of its children apart, so that any run of them is one read. The low
 * HV_FAN_OUT_BITS of a stored key say whose the row is. */
static inline gboolean
hv_track_kind_is_parted (HvTrackKind kind)
{
  return hv_track_kind_is_keyed (kind) && kind != HV_TRACK_TOTALS;
}

/* Whether its records are drawn on a timeline. */
static inline gboolean
hv_track_kind_has_events (HvTrackKind kind)
{
  return kind == HV_TRACK_MESSAGES || (kind >= HV_TRACK_COLLECTIVES && kind <= HV_TRACK_MARKERS);
}

/* An event is wide, and each end of a range decodes a chunk of them. */
#define HV_EVENT_CHUNK_SIZE 512

#define HV_FAN_OUT_BITS 3
#define HV_FAN_OUT (1 << HV_FAN_OUT_BITS)
#define HV_MAX_LEVELS 12

/* Totals also have a level 0, of marks. A mark lies between two chunks, and has the totals from the start of
 * its epoch, which is a node of this level. */
#define HV_EPOCH_LEVEL 2
#define HV_EPOCH_BITS (HV_EPOCH_LEVEL * HV_FAN_OUT_BITS)

/* A row of `trace_tracks`. */
typedef struct {
  HvLocationId location;
  guint32 kind; /* HvTrackKind */
  guint32 key;
  guint32 level; /* 0 but for summaries of several chunks */
  gint64 n_chunks;
  HvBlob directory;
} HvTrack;

/* The order of the table. */
static inline int
hv_track_compare (const HvTrack *a, const HvTrack *b)
{
  if (a->location != b->location)
    return a->location < b->location ? -1 : 1;
  if (a->kind != b->kind)
    return a->kind < b->kind ? -1 : 1;
  if (a->key != b->key)
    return a->key < b->key ? -1 : 1;
  return (a->level > b->level) - (a->level < b->level);
}

/* A row of a directory. */
typedef struct {
  gint64 first, last;      /* of the times that the track is ordered by */
  gint64 earliest, latest; /* of all times in the chunk */
  gint64 count;
  gint64 offset, size;
  gint64 depth;  /* changes: the calls open at its end */
  gint64 lowest; /* changes: the fewest open at any point, its start included */
  union {
    gint64 grain; /* sketch, extremes, bursts: the longest that a cell or a group of records lasts */
    gint64 kept;  /* parted: a bit for each child that has rows; with none, there is one row to ignore */
    gint64 place; /* a mark: the chunks before it */
  };
} HvChunkInfo;

#define HV_DIRECTORY_LAYOUT "tqoonnnnnn"

/* Timestamps can be equal. A record's `tie` says how many changes of its location and nanosecond came before
 * it, and so which call it lies in. */
#define HV_MAX_TIE G_MAXUINT16

typedef enum {
  HV_MESSAGE_MATCHED = 1 << 0,
  HV_MESSAGE_SEND_BEGUN = 1 << 1,    /* by a non-blocking call */
  HV_MESSAGE_SEND_ENDED = 1 << 2,    /* blocking, or seen to complete */
  HV_MESSAGE_RECEIVE_BEGUN = 1 << 3, /* posted by a non-blocking call */
} HvMessageFlags;

/* Times that are not known equal `sent`. */
typedef struct {
  gint64 sent, completed;
  gint64 received, posted;
  gint64 receiver; /* a location; unmatched: the peer's first, or HV_NONE */
  gint64 peer;     /* its rank, as 32 unsigned bits */
  gint64 flags;
  gint64 communicator, tag, bytes;
  gint64 ties; /* 16 bits each for the four times, the first lowest */
} HvMessageRow;

typedef struct {
  gint64 posted, received;
  gint64 sender; /* the peer's first location, or HV_NONE */
  gint64 peer;
  gint64 communicator, tag, bytes;
} HvReceiveRow;

typedef struct {
  gint64 time;
  gint64 value; /* the bits of a double */
} HvCounterRow;

typedef struct {
  gint64 end, begin;
  gint64 path, operation, communicator;
  gint64 root; /* plus one */
  gint64 bytes_sent, bytes_received;
  gint64 tie;
} HvCollectiveRow;

typedef struct {
  gint64 end, begin;
  gint64 path, operation, file, bytes;
} HvIoRow;

typedef struct {
  gint64 end, begin;
  gint64 path, operation, window, target, bytes;
} HvTransferRow;

typedef struct {
  gint64 time;
  gint64 path, name, text, value;
} HvMarkerRow;

typedef struct {
  gint64 time, call_start;
  gint64 path;
  gint64 n_open; /* 0 outside all calls */
  gint64 name, type, value;
} HvAttributeRow;

/* One for each path that occurs, ascending. */
typedef struct {
  gint64 path;
  gint64 time, visits;
} HvTotalRow;

/* A stretch in which one path dominates every cell. It ends at the `cells`-th multiple of 2^`shift` after its
 * start, which is the end of the one before. */
typedef struct {
  gint64 shift, cells;
  gint64 path;
} HvSketchRow;

/* A summary of traffic has an HvTraffic for each receiver. So has one of classes, with a kind in the upper
 * half of `receiver` and a value in the lower. Each message is in one class of each kind. */
typedef enum {
  HV_CLASS_SIZE, /* the number of bits that it takes */
  HV_CLASS_TAG,
  HV_CLASS_COMMUNICATOR,
  HV_N_CLASS_KINDS,
} HvClassKind;

/* Sums with more are not kept: each message may have a tag of its own. */
#define HV_MAX_MESSAGE_CLASSES 1024

/* One for each path that occurs, ascending. */
typedef struct {
  gint64 path;
  gint64 value; /* the bits of a double */
} HvCostSumRow;

typedef struct {
  gint64 time;
  HvCostSumRow cost;
} HvCostRow;

/* Of readings that follow each other; those that are not finite are left out. */
typedef struct {
  gint64 first, last;
  gint64 count;
  gint64 min, max, sum; /* the bits of doubles */
} HvExtremesRow;

/* See rows-private.h. */
static inline const char *
hv_track_kind_get_layout (HvTrackKind kind)
{
  static const char *const layouts[HV_N_TRACK_KINDS] = {
      [HV_TRACK_CHANGES] = "",
      [HV_TRACK_PATHS] = "t",
      [HV_TRACK_MESSAGES] = "tooqkpkpppp",
      [HV_TRACK_RECEIVES] = "toppppp",
      [HV_TRACK_COUNTER] = "tr",
      [HV_TRACK_COLLECTIVES] = "tokpppppp",
      [HV_TRACK_IO] = "tokkpp",
      [HV_TRACK_TRANSFERS] = "tokpppp",
      [HV_TRACK_MARKERS] = "tkkpp",
      [HV_TRACK_ATTRIBUTES] = "tokpkpp",
      [HV_TRACK_TOTALS] = "tnn",
      [HV_TRACK_SKETCH] = "ppp",
      [HV_TRACK_TRAFFIC] = "tnnnnnnnnn",
      [HV_TRACK_CLASSES] = "tnnnnnnnnn",
      [HV_TRACK_COSTS] = "tkr",
      [HV_TRACK_COST_SUMS] = "tr",
      [HV_TRACK_BURSTS] = "tqnn",
      [HV_TRACK_EXTREMES] = "tqnrrr",
  };

  return layouts[kind];
}
