/* What a trace records beside its calls, for drawing. Any thread may ask. */
#pragma once

#include "db/time-range.h"
#include "db/trace/trace.h"

typedef enum {
  HV_EVENT_MESSAGE,
  HV_EVENT_COLLECTIVE,
  HV_EVENT_IO,
  HV_EVENT_TRANSFER,
  HV_EVENT_MARKER,
  HV_N_EVENT_KINDS,
} HvEventKind;

/* An event counts where its location recorded it: a message when it is sent, the others when they end. */
typedef struct {
  HvEventKind kind;
  HvLocationId location; /* of a message, the sender */
  HvLocationId peer;     /* the receiver or target; HV_NONE when there is none */
  gint64 begin, end;     /* of a message, its send and receive, which clocks may have swapped */
  gint64 bytes;
  gint64 number;      /* a message's tag, a marker's value, a collective's root rank or -1 */
  HvStringId name;    /* the operation, or the marker's name */
  HvStringId subject; /* the file, the window, or the marker's text */
  guint32 communicator;
  gboolean unmatched;         /* a message that was never received; it ends as it begins */
  guint16 begin_tie, end_tie; /* of a message, for hv_trace_find_context() */
} HvEvent;

/* Events that follow each other closely. All zeros when there are none. */
typedef struct {
  gint64 first, last;
  gint64 count, bytes;
} HvBurst;

void hv_burst_add (HvBurst *self, const HvBurst *other);
gint64 hv_trace_count_events (const HvTraceInfo *info, HvEventKind kind);

/* Adds the location's events to `bursts`, one for each pixel. Every event of the range counts once. Crowded
 * stretches are read from summaries: there an event may count in the pixel before its own, and so may one
 * that lies up to a pixel's width outside the range. */
gboolean hv_trace_sample_events (HvDb *db, HvLocationId location, HvEventKind kind, const HvPixels *pixels,
                                 HvBurst *bursts, GError **error);

/* Appends to `within` the HvEvent that count within the range, in order, and to `crossing`, unless it is
 * NULL, those that count outside but reach into it or across it. Each array is filled up to `limit`. Crossing
 * events are looked for in the four nearest chunks on each side that have any, and not once `within` is full.
 */
gboolean hv_trace_list_events (HvDb *db, HvLocationId location, HvEventKind kind, HvTimeRange range,
                               guint limit, GArray *within, GArray *crossing, GError **error);
