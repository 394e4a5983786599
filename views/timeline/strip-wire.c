#include "views/timeline/strip-wire.h"

#include "remote/wire-rough.h"
#include "views/timeline/lanes.h"
#include "views/timeline/master.h"

#include <math.h>
#include <string.h>

#define MAX_SIDE 32768
#define MAX_AREA (1 << 27)
#define MAX_DISTANCE 1e15

void
hv_wire_coloring (HvWire *wire, HvColoring **coloring)
{
  gsize start = hv_wire_tell (wire);
  gboolean reads = hv_wire_is_reading (wire);
  HvGrouping *grouping = reads ? NULL : hv_coloring_get_grouping (*coloring);
  HvColoringSpec spec = reads ? (HvColoringSpec){0} : hv_coloring_get_spec (*coloring);

  hv_wire_grouping (wire, &grouping);
  hv_wire_uint (wire, &spec.depth);
  hv_wire_const_text (wire, &spec.search);
  if (hv_wire_has_read (wire) && (*coloring = hv_wire_recall (wire, "coloring", start)) == NULL)
    *coloring =
        hv_wire_shelve (wire, "coloring", start, hv_coloring_new (hv_wire_get_db (wire), grouping, &spec),
                        (GDestroyNotify) hv_coloring_unref);
}

static void
wire_tie (HvWire *wire, guint16 *tie)
{
  guint32 wide = *tie;

  hv_wire_below (wire, &wide, G_MAXUINT16 + 1);
  if (hv_wire_is_reading (wire))
    *tie = (guint16) wide;
}

void
hv_wire_event (HvWire *wire, gpointer event)
{
  HvEvent *self = event;

  hv_wire_below (wire, &self->kind, HV_N_EVENT_KINDS);
  hv_wire_id (wire, &self->location, HV_ID_LOCATION);
  hv_wire_id (wire, &self->peer, HV_ID_LOCATION | HV_ID_OR_NONE);
  hv_wire_int64 (wire, &self->begin);
  hv_wire_offset (wire, &self->end, self->begin);
  hv_wire_int64 (wire, &self->bytes);
  hv_wire_int64 (wire, &self->number);
  hv_wire_id (wire, &self->name, HV_ID_STRING);
  hv_wire_id (wire, &self->subject, HV_ID_STRING);
  hv_wire_uint (wire, &self->communicator);
  hv_wire_boolean (wire, &self->unmatched);
  wire_tie (wire, &self->begin_tie);
  wire_tie (wire, &self->end_tie);
}

void
hv_wire_burst (HvWire *wire, HvBurst *burst)
{
  hv_wire_int64 (wire, &burst->first);
  hv_wire_offset (wire, &burst->last, burst->first);
  hv_wire_int64 (wire, &burst->count);
  hv_wire_int64 (wire, &burst->bytes);
}

void
hv_wire_call (HvWire *wire, HvCall *call)
{
  hv_wire_id (wire, &call->frame, HV_ID_DB_CONTEXT | HV_ID_OR_NONE);
  if (call->frame == HV_NONE)
    return;
  hv_wire_id (wire, &call->location, HV_ID_LOCATION);
  hv_wire_int64 (wire, &call->begin);
  hv_wire_offset (wire, &call->end, call->begin);
}

void
hv_wire_curve (HvWire *wire, double *values, guint n, gsize stride, guint thinning)
{
  guint step = hv_thinning_get_step (thinning);
  gint64 before = 0;

  for (gsize i = 0; i < n; i++)
    if (thinning == 1)
      hv_wire_double (wire, &values[i * stride]);
    else if (i % step == 0)
      hv_wire_roughly (wire, &values[i * stride], &before);
    else if (hv_wire_is_reading (wire))
      values[i * stride] = values[(i - 1) * stride];
}

/* --- A whole strip --- */

typedef struct {
  const HvStripKind *kind;
  HvStripQuestion question;
  HvStrip *strip;
} StripCall;

static const HvStripKind *
find_kind (const char *name)
{
  for (const HvStripKind *const *kind = hv_strip_kinds; *kind != NULL; kind++)
    if (g_strcmp0 ((*kind)->name, name) == 0)
      return *kind;
  if (g_strcmp0 (hv_overview_strip.name, name) == 0)
    return &hv_overview_strip;
  return g_strcmp0 (hv_master_strip.name, name) == 0 ? &hv_master_strip : NULL;
}

/* Only which locations each lane has: the server draws no labels. */
static void
wire_lanes (HvWire *wire, HvLanes **lanes)
{
  guint32 n_all = hv_wire_count_ids (wire, HV_ID_LOCATION);

  if (hv_wire_is_reading (wire)) {
    *lanes = hv_wire_keep (wire, g_atomic_rc_box_new0 (HvLanes), (GDestroyNotify) hv_lanes_unref);
    (*lanes)->lanes = g_new0 (HvLane, (gsize) n_all + 1);
    (*lanes)->locations = g_new0 (HvLocationId, (gsize) n_all + 1);
    (*lanes)->lane_of = memset (g_new (guint32, (gsize) n_all + 1), 0xff, n_all * sizeof (guint32));
  }

  HvLanes *self = *lanes;
  hv_wire_below (wire, &self->n_locations, (guint64) n_all + 1);
  hv_wire_below (wire, &self->n, (guint64) self->n_locations + 1);
  hv_wire_below (wire, &self->n_pinned, (guint64) self->n + 1);
  hv_wire_steps (wire, self->locations, self->n_locations, n_all);
  for (guint32 i = 0, first = 0; i < self->n; first = self->lanes[i++].end) {
    guint32 more = self->lanes[i].end - first - 1;

    hv_wire_below (wire, &more, self->n_locations - first);
    if (!hv_wire_has_read (wire))
      continue;
    self->lanes[i] = (HvLane){first, first + more + 1};
    for (guint32 k = first; k < self->lanes[i].end; k++)
      self->lane_of[self->locations[k]] = i;
  }
}

static void
wire_size (HvWire *wire, HvStripQuestion *question)
{
  hv_wire_int (wire, &question->width);
  hv_wire_int (wire, &question->height);
  hv_wire_int (wire, &question->label_width);
  hv_wire_between (wire, &question->top, -MAX_DISTANCE, MAX_DISTANCE);
  hv_wire_require (wire,
                   MIN (question->width, question->height) > 0 && question->label_width >= 0 &&
                       MAX (MAX (question->width, question->height), question->label_width) <= MAX_SIDE &&
                       question->width * question->height <= MAX_AREA);
}

static void
wire_question (HvWire *wire, gpointer data)
{
  StripCall *call = data;
  HvStripQuestion *question = &call->question;
  const char *name = call->kind != NULL ? call->kind->name : NULL;

  hv_wire_db (wire, &question->db);
  hv_wire_const_text (wire, &name);
  call->kind = find_kind (name);
  hv_wire_range (wire, &question->range);
  hv_wire_locations (wire, &question->locations);
  hv_wire_require (wire, call->kind != NULL && question->locations != NULL &&
                             !hv_time_range_is_whole (question->range));
  hv_wire_id (wire, &question->selected, HV_ID_LOCATION | HV_ID_OR_NONE);
  hv_wire_coloring (wire, &question->coloring);
  wire_size (wire, question);
  for (guint i = 0; i < HV_STRIP_MAX_OPTIONS; i++)
    hv_wire_uint (wire, &question->choices[i]);
  hv_wire_boolean (wire, &question->in_haste);
  if (call->kind == &hv_master_strip) {
    wire_lanes (wire, &question->master.lanes);
    hv_wire_between (wire, &question->master.row_height, 0, MAX_SIDE);
    hv_wire_uint (wire, &question->master.hidden);
    hv_wire_uint (wire, &question->master.waits);
    hv_wire_boolean (wire, &question->master.critical_path);
  }
  if (hv_wire_has_read (wire))
    hv_wire_require (wire, hv_trace_get_info (question->db, &question->trace, NULL));
}

static gboolean
run (gpointer data, GCancellable *cancellable, GError **error)
{
  StripCall *call = data;

  call->strip = hv_strip_new (call->kind, &call->question, cancellable, error);
  return call->strip != NULL;
}

static void
wire_answer (HvWire *wire, gpointer data)
{
  StripCall *call = data;

  if (hv_wire_is_reading (wire))
    call->strip = hv_strip_new_unanswered (call->kind, &call->question);
  hv_wire_boolean (wire, &call->strip->is_draft);
  hv_wire_string (wire, call->strip->summary);
  call->kind->wire (call->strip, wire);
}

static void
clear (gpointer data)
{
  g_clear_pointer (&((StripCall *) data)->strip, hv_strip_unref);
}

const HvProcedure hv_strip_procedure = {"strip", sizeof (StripCall), wire_question, run, wire_answer, clear};

HvStrip *
hv_fetch_strip (const HvStripKind *kind, const HvStripQuestion *question, GCancellable *cancellable,
                GError **error)
{
  StripCall call = {kind, *question};

  hv_procedure_run (&hv_strip_procedure, question->db, &call, cancellable, error);
  return call.strip;
}
