/* A Chrome trace on its way in. Events may come in any order, so they are first read into sorters; then
 * begins are paired with ends, slices are nested in rows, flows are linked, and each row becomes a location.
 */
#pragma once

#include "db/trace/stream.h"
#include "importers/chrome/event.h"
#include "importers/common/sorter.h"

/* What processes and threads have in common. */
typedef struct {
  char *id;
  char *name; /* or NULL */
  gint64 sort_index;
} HvChromeLabel;

typedef struct {
  HvChromeLabel label;
  gint32 rank;
} HvChromeProcess;

typedef enum {
  HV_LANE_THREAD,
  HV_LANE_ASYNC,    /* all asynchronous events of a process */
  HV_LANE_COUNTERS, /* all of its counters */
} HvLaneKind;

typedef struct {
  HvChromeLabel label;
  HvChromeProcess *process;
  HvLaneKind kind;
  guint32 number;
  gboolean is_gpu;
  guint32 n_rows;              /* more than one where slices overlap without nesting */
  HvLocationId first_location; /* the rows follow each other */
} HvChromeLane;

typedef struct {
  HvStringId name;
  HvAttributeType type;
  guint64 value;
} HvChromeAttribute;

/* Where an event's attributes are parked. */
typedef struct {
  guint64 offset : 56;
  guint64 n : 8;
} HvParkedAttributes;

/* A begin or an end. */
typedef struct {
  guint32 lane;
  gboolean is_end;
  gint64 time;
  guint64 family;  /* of an asynchronous event: only those of one family nest */
  HvStringId name; /* may be 0 in an end */
  HvFunctionId function;
  HvParkedAttributes attributes;
} HvChromeEdge;

typedef struct {
  guint32 lane;
  HvFunctionId function;
  gint64 start, end;
  guint64 family;
  /* The places of its begin and its end among all edges, which settle ties. Both 0 for a complete event. */
  guint64 opened, closed;
  HvParkedAttributes attributes[2];
  guint32 row, depth;
} HvChromeSlice;

typedef enum {
  HV_POINT_MARKER,
  HV_POINT_READING,
  HV_POINT_SEND,
  HV_POINT_RECEIVE,
} HvPointKind;

typedef struct {
  guint32 lane;
  HvPointKind kind;
  gint64 time;
  union {
    struct {
      HvStringId name, text;
    } marker;
    struct {
      HvCounterId counter;
      double value;
    } reading;
    HvEnvelope envelope;
  };
} HvChromePoint;

typedef struct {
  guint64 flow;
  gint64 time;
  guint64 bytes;
  guint32 tag;
  guint32 lane;
  gboolean arrives, leaves;
} HvChromeFlowStep;

typedef struct {
  HvWriter *writer;
  GHashTable *processes; /* by id */
  GPtrArray *lanes;      /* by number */
  GHashTable *lanes_by_key;
  GString *key;
  gboolean is_own_export;
  gint64 start, end;

  HvSorter *edges;
  HvSorter *complete_slices;
  HvSorter *paired_slices;
  HvSorter *placed_slices;
  HvSorter *flow_steps;
  HvSorter *points;
} HvChromeTrace;

void hv_chrome_trace_init (HvChromeTrace *self, HvWriter *writer);
void hv_chrome_trace_clear (HvChromeTrace *self);

/* These make it when it is new. Only a thread has a `thread` id. */
HvChromeProcess *hv_chrome_trace_get_process (HvChromeTrace *self, const char *id);
HvChromeLane *hv_chrome_trace_get_lane (HvChromeTrace *self, const char *process, HvLaneKind kind,
                                        const char *thread);

/* The steps, in this order. */
gboolean hv_chrome_trace_read (HvChromeTrace *self, const char *path, GError **error);
gboolean hv_chrome_trace_pair_edges (HvChromeTrace *self, GError **error);
gboolean hv_chrome_trace_place_slices (HvChromeTrace *self, GError **error);
void hv_chrome_trace_add_locations (HvChromeTrace *self);
gboolean hv_chrome_trace_link_flows (HvChromeTrace *self, GError **error);
gboolean hv_chrome_trace_write_streams (HvChromeTrace *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HvChromeTrace, hv_chrome_trace_clear)
