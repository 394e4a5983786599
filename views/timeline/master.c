#include "db/trace/calls.h"
#include "db/trace/parallel.h"
#include "db/trace/sampler.h"
#include "views/timeline/ballot.h"
#include "views/timeline/overlay.h"

#include <math.h>

/* What a draft reads at most, unless there are more rows. */
#define DRAFT_LOCATIONS 768
/* Up to this many changes, even a draft looks for every call that the search found. */
#define DRAFT_SEARCH_CHANGES 2000000
#define PICK_DISTANCE 3.0
/* Crowded rows are read from cells of up to this many pixels, and of twice as many when they are hairlines.
 */
#define BLUR 2
#define MAX_HAIRLINE_HEIGHT 2.5

static void
band_clear (gpointer data)
{
  g_free (((HvBand *) data)->frames);
  g_free (((HvBand *) data)->owners);
  g_free (((HvBand *) data)->overlay);
}

static void
add_bands (HvMaster *self, guint32 lane, guint32 end, double row_height, double top, double bottom)
{
  const HvLane *lanes = self->layout.lanes->lanes;

  while (lane < end && hv_master_layout_get_y (&self->layout, lane) < bottom) {
    double y = floor (hv_master_layout_get_y (&self->layout, lane));
    guint32 next = lane + 1;

    while (next < end && hv_master_layout_get_y (&self->layout, next) < y + 1)
      next++;

    double below = floor (next < end ? hv_master_layout_get_y (&self->layout, next)
                                     : hv_master_layout_get_y (&self->layout, next - 1) + row_height);
    HvBand band = {(int) y, (int) fmax (below - y, 1), lane, lanes[lane].first, lanes[next - 1].end};
    if (band.y + band.height > top)
      g_array_append_val (self->bands, band);
    lane = next;
  }
}

void
hv_master_prepare (HvMaster *self)
{
  const HvMasterLayout *layout = &self->layout;

  self->layout = hv_master_lay_out (&self->strip.question);
  self->pixels = hv_strip_question_get_pixels (&self->strip.question);
  self->strip.extent = layout->extent;

  guint32 first = hv_master_layout_find_lane (layout, layout->body_top);
  self->bands = g_array_new (FALSE, FALSE, sizeof (HvBand));
  g_array_set_clear_func (self->bands, band_clear);
  add_bands (self, 0, layout->lanes->n_pinned, layout->pinned_height, 0, layout->body_top);
  add_bands (self, first, layout->lanes->n, layout->row_height, layout->body_top,
             self->strip.question.height);
}

guint32
hv_master_get_stride (const HvMaster *self, const HvBand *band)
{
  guint32 allowed = MAX (DRAFT_LOCATIONS / self->bands->len, 1);

  return self->strip.question.in_haste ? (band->end - band->first + allowed - 1) / allowed : 1;
}

/* One thread's tools, made when it first needs them. */
typedef struct {
  HvSampler *sampler;
  HvBallot *ballot;
} Tools;

typedef struct {
  HvMaster *master;
  gboolean finds_all;
  GCancellable *cancellable;
  Tools tools[HV_TRACE_THREADS];
} Reading;

/* Returns spans of the frames that are shown. */
static HvPixelSpan *
read_location (const Reading *reading, const Tools *tools, HvLocationId location, guint *n, GError **error)
{
  HvColoring *coloring = reading->master->strip.question.coloring;
  const HvContextId *shown = hv_coloring_get_shown (coloring), *found = hv_coloring_get_found (coloring);
  HvPixelSpan *spans = NULL;

  if (g_cancellable_set_error_if_cancelled (reading->cancellable, error) ||
      (spans = hv_sampler_read (tools->sampler, location, n, error)) == NULL)
    return NULL;
  for (guint i = 0; i < *n; i++) {
    HvContextId context = spans[i].value;

    spans[i].value = found != NULL && found[context] != HV_ROOT ? found[context] : shown[context];
  }
  return spans;
}

/* Marks the calls that the search found, however short. */
static gboolean
add_found (const Reading *reading, HvLocationId location, HvContextId *frames, GError **error)
{
  const HvStripQuestion *question = &reading->master->strip.question;
  const HvContextId *found = hv_coloring_get_found (question->coloring);

  return found == NULL || !reading->finds_all ||
         hv_trace_sample_found (question->db, location, found, &reading->master->pixels, frames,
                                reading->cancellable, error);
}

/* The parties are the groups, and then whatever the search found. */
static void
vote (const HvMaster *self, HvBallot *ballot, HvLocationId location, const HvPixelSpan *spans, guint n)
{
  HvColoring *coloring = self->strip.question.coloring;
  HvGrouping *grouping = hv_coloring_get_grouping (coloring);
  const guint32 *groups = hv_grouping_get_groups (grouping);
  const HvFunctionId *functions = hv_db_get_tree (self->strip.question.db)->function;
  const HvContextId *found = hv_coloring_get_found (coloring);

  for (guint i = 0, start = 0; i < n; start = spans[i++].end) {
    HvContextId frame = spans[i].value;
    gboolean is_found = found != NULL && found[frame] != HV_ROOT;

    if (frame != HV_ROOT)
      hv_ballot_add (ballot, is_found ? hv_grouping_get_n_groups (grouping) : groups[functions[frame]], start,
                     spans[i], location);
  }
}

static gboolean
add_all_found (const Reading *reading, HvBand *band, GError **error)
{
  const HvMaster *self = reading->master;
  g_autofree HvContextId *frames = g_new0 (HvContextId, self->pixels.n);

  for (guint32 i = band->first; i < band->end; i += hv_master_get_stride (self, band)) {
    HvLocationId location = self->layout.lanes->locations[i];

    if (!add_found (reading, location, frames, error))
      return FALSE;
    for (guint x = 0; x < self->pixels.n; x++)
      if (frames[x] != HV_ROOT) {
        band->frames[x] = frames[x];
        band->owners[x] = location;
        frames[x] = HV_ROOT;
      }
  }
  return TRUE;
}

static gboolean
read_shared_band (const Reading *reading, Tools *tools, HvBand *band, GError **error)
{
  const HvMaster *self = reading->master;
  HvColoring *coloring = self->strip.question.coloring;
  guint n;

  if (tools->ballot == NULL)
    tools->ballot =
        hv_ballot_new (self->pixels.n, hv_grouping_get_n_groups (hv_coloring_get_grouping (coloring)) + 1);
  for (guint32 i = band->first; i < band->end; i += hv_master_get_stride (self, band)) {
    HvLocationId location = self->layout.lanes->locations[i];
    const HvPixelSpan *spans = read_location (reading, tools, location, &n, error);

    if (spans == NULL)
      return FALSE;
    vote (self, tools->ballot, location, spans, n);
  }
  band->owners = g_new0 (HvLocationId, self->pixels.n);
  hv_ballot_count (tools->ballot, band->frames, band->owners);
  return hv_coloring_get_found (coloring) == NULL || add_all_found (reading, band, error);
}

static gboolean
read_band (gsize index, guint worker, gpointer data, GError **error)
{
  Reading *reading = data;
  const HvMaster *self = reading->master;
  HvBand *band = &g_array_index (self->bands, HvBand, index);
  HvLocationId location = self->layout.lanes->locations[band->first];
  Tools *tools = &reading->tools[worker];
  guint n;

  if (tools->sampler == NULL)
    tools->sampler = hv_sampler_new (self->strip.question.db, &self->pixels,
                                     self->layout.row_height <= MAX_HAIRLINE_HEIGHT ? 2 * BLUR : BLUR);
  band->frames = g_new0 (HvContextId, self->pixels.n);
  if (band->end - band->first > 1)
    return read_shared_band (reading, tools, band, error);

  const HvPixelSpan *spans = read_location (reading, tools, location, &n, error);
  if (spans == NULL)
    return FALSE;
  hv_pixel_spans_expand (spans, n, band->frames);
  return add_found (reading, location, band->frames, error);
}

static gboolean
read_bands (Reading *reading, GError **error)
{
  gboolean ok =
      hv_trace_parallel (reading->master->bands->len, read_band, reading, reading->cancellable, error);

  for (guint i = 0; i < HV_TRACE_THREADS; i++) {
    g_clear_pointer (&reading->tools[i].sampler, hv_sampler_free);
    g_clear_pointer (&reading->tools[i].ballot, hv_ballot_free);
  }
  return ok;
}

static void
summarise (HvMaster *self)
{
  g_autofree char *range = hv_time_range_describe (self->strip.question.range);
  const HvLanes *lanes = self->layout.lanes;
  gint64 n_single = 0, n_merged = 0;

  for (guint i = 0; i < self->events->len; i++)
    n_single += g_array_index (self->events, HvEvent, i).kind == HV_EVENT_MESSAGE;
  for (guint i = 0; i < self->bursts->len; i++) {
    const HvBandBurst *burst = &g_array_index (self->bursts, HvBandBurst, i);

    n_merged += burst->kind == HV_EVENT_MESSAGE ? burst->burst.count : 0;
  }
  g_string_printf (self->strip.summary, "%s. Rows: %u. Locations: %u.", range, lanes->n, lanes->n_locations);
  if (lanes->n_pinned > 0)
    g_string_append_printf (self->strip.summary, " Pinned: %u.", lanes->n_pinned);
  if (self->strip.question.master.waits != 0)
    g_string_append (self->strip.summary, " Waits are marked.");
  if (self->strip.question.master.critical_path)
    g_string_append (self->strip.summary, " The critical path is marked.");
  if (self->hides_messages)
    g_string_append (self->strip.summary, " There are too many messages to draw.");
  else if (n_single + n_merged > 0)
    g_string_append_printf (self->strip.summary,
                            " Messages: %" G_GINT64_FORMAT " as arrows, %" G_GINT64_FORMAT " in bursts.",
                            n_single, n_merged);
}

static gboolean
answer (HvStrip *strip, GCancellable *cancellable, GError **error)
{
  HvMaster *self = (HvMaster *) strip;
  const HvStripQuestion *question = &strip->question;

  hv_master_prepare (self);

  Reading reading = {self, !question->in_haste || question->trace.n_changes <= DRAFT_SEARCH_CHANGES,
                     cancellable};
  strip->is_draft = !reading.finds_all && hv_coloring_get_found (question->coloring) != NULL;
  for (guint i = 0; i < self->bands->len; i++)
    strip->is_draft |= hv_master_get_stride (self, hv_master_get_band (self, i)) > 1;

  if (!read_bands (&reading, error) || !hv_master_read_events (self, cancellable, error) ||
      !hv_overlay_read (self, cancellable, error))
    return FALSE;
  summarise (self);
  return TRUE;
}

static const HvBand *
find_band (const HvMaster *self, double y)
{
  for (guint i = 0; i < self->bands->len; i++) {
    const HvBand *band = hv_master_get_band (self, i);

    if (y >= MAX (band->y, hv_master_get_ceiling (self, band)) && y < band->y + band->height)
      return band;
  }
  return NULL;
}

static double
get_distance (HvSegment line, double x, double y)
{
  double dx = line.x1 - line.x0, dy = line.y1 - line.y0;
  double along = ((x - line.x0) * dx + (y - line.y0) * dy) / fmax (dx * dx + dy * dy, 1e-9);

  along = CLAMP (along, 0, 1);
  return hypot (line.x0 + along * dx - x, line.y0 + along * dy - y);
}

static void
pick_event (const HvMaster *self, double x, double y, HvPick *pick)
{
  double nearest = PICK_DISTANCE;

  for (guint i = 0; i < self->bursts->len; i++) {
    const HvBandBurst *burst = &g_array_index (self->bursts, HvBandBurst, i);

    if (hv_rect_contains (hv_rect_inset (hv_master_get_burst_rect (self, burst), -1, 0), x, y)) {
      pick->kind = HV_PICK_BURST;
      pick->event.kind = burst->kind;
      pick->burst = burst->burst;
    }
  }
  for (guint i = 0; i < self->events->len; i++) {
    const HvEvent *event = &g_array_index (self->events, HvEvent, i);
    HvSegment line;

    if (hv_master_get_segment (self, event, &line) && get_distance (line, x, y) <= nearest) {
      nearest = get_distance (line, x, y);
      pick->kind = HV_PICK_EVENT;
      pick->event = *event;
      pick->location = event->location;
    }
  }
}

/* A slice of a pixel or two is hard to hit, so an idle column gives way to a busy one close by. */
static guint
find_column (const HvMaster *self, const HvBand *band, double x)
{
  static const int offsets[] = {0, 1, -1, 2, -2};
  int column = (int) CLAMP (x - self->strip.question.label_width, 0, self->pixels.n - 1);

  for (gsize i = 0; i < G_N_ELEMENTS (offsets); i++)
    if ((guint) (column + offsets[i]) < self->pixels.n && band->frames[column + offsets[i]] != HV_ROOT)
      return (guint) (column + offsets[i]);
  return (guint) column;
}

static void
pick (const HvStrip *strip, double x, double y, HvPick *pick)
{
  const HvMaster *self = (const HvMaster *) strip;
  const HvBand *band = find_band (self, y);

  if (band != NULL)
    pick->location = self->layout.lanes->locations[band->first];
  if (x < strip->question.label_width)
    return;
  if (band != NULL) {
    guint column = find_column (self, band, x);

    pick->context = band->frames[column];
    pick->kind = pick->context != HV_ROOT ? HV_PICK_CALL : HV_PICK_NOTHING;
    if (pick->kind == HV_PICK_CALL && band->owners != NULL)
      pick->location = band->owners[column];
    if (column != floor (x - strip->question.label_width))
      pick->time = hv_strip_question_x_to_time (&strip->question, strip->question.label_width + column + 0.5);
  }
  pick_event (self, x, y, pick);
}

gboolean
hv_master_pick_next_slice (const HvStrip *strip, HvLocationId location, gint64 time, int direction,
                           HvPick *pick)
{
  const HvMaster *self = (const HvMaster *) strip;
  const HvStripQuestion *question = &strip->question;
  guint32 lane = location != HV_NONE ? self->layout.lanes->lane_of[location] : HV_NONE;
  const HvBand *band =
      lane != HV_NONE ? find_band (self, hv_master_layout_get_y (&self->layout, lane)) : NULL;
  guint column = direction > 0 ? 0 : self->pixels.n - 1;

  if (band == NULL)
    return FALSE;
  if (time >= question->range.from && time < question->range.to) {
    column = MIN ((guint) ceil (hv_strip_question_time_to_x (question, time + 1) - question->label_width) - 1,
                  self->pixels.n - 1);
    for (HvContextId frame = band->frames[column]; column < self->pixels.n && band->frames[column] == frame;)
      column += (guint) direction;
  }
  while (column < self->pixels.n && band->frames[column] == HV_ROOT)
    column += (guint) direction;
  if (column >= self->pixels.n)
    return FALSE;
  *pick = hv_strip_pick (strip, question->label_width + column + 0.5, band->y);
  pick->kind = HV_PICK_CALL;
  pick->context = band->frames[column];
  pick->location = band->owners != NULL ? band->owners[column] : location;
  return TRUE;
}

static void
describe_label (const HvMaster *self, double x, double y, GString *text)
{
  HvDb *db = self->strip.question.db;
  guint32 index = hv_master_layout_find_lane (&self->layout, y), first, end;

  if (index == HV_NONE)
    return;

  const HvLane *lanes = self->layout.lanes->lanes;
  HvLaneLevel level = hv_master_layout_find_level (&self->layout, index, x);
  g_autofree char *name = level == HV_LEVEL_LOCATION
                              ? hv_strip_dup_location_name (db, lanes[index].ids[level])
                              : hv_lane_dup_label (&lanes[index], db, level);
  g_autofree char *host = hv_lane_dup_label (&lanes[index], db, HV_LEVEL_HOST);

  hv_lanes_find_group (self->layout.lanes, index, level, &first, &end);
  hv_chart_append_name (text, name);
  if (level != HV_LEVEL_HOST && *host != '\0') {
    g_string_append (text, "\nOn ");
    hv_chart_append_name (text, host);
  }
  if (lanes[end - 1].end - lanes[first].first > 1)
    g_string_append_printf (text, "\n%u locations; click to %s", lanes[end - 1].end - lanes[first].first,
                            lanes[index].level == level ? "unfold" : "fold");
}

void
hv_master_describe_call (const HvStrip *strip, const HvFacts *facts, double x, double y, GString *text)
{
  const HvMaster *self = (const HvMaster *) strip;
  const HvBand *band = find_band (self, y);

  hv_facts_append_text (facts, text);
  hv_overlay_describe (band, find_column (self, band, x), text);
}

static void
describe (const HvStrip *strip, double x, double y, GString *text)
{
  HvPick picked = hv_strip_pick (strip, x, y);

  if (x < strip->question.label_width) {
    describe_label ((const HvMaster *) strip, x, y, text);
  } else if (picked.location != HV_NONE) {
    g_autoptr (HvFacts) facts = hv_facts_new (strip->question.db, strip->question.coloring, &picked);

    if (picked.kind == HV_PICK_CALL)
      hv_master_describe_call (strip, facts, x, y, text);
    else
      hv_facts_append_text (facts, text);
  }
}

static void
clear (HvStrip *strip)
{
  HvMaster *self = (HvMaster *) strip;

  g_clear_pointer (&self->bands, g_array_unref);
  g_clear_pointer (&self->events, g_array_unref);
  g_clear_pointer (&self->bursts, g_array_unref);
}

const HvStripKind hv_master_strip = {
    .name = "timeline",
    .title = "Master timeline",
    .height = 340,
    .has_legend = TRUE,
    .size = sizeof (HvMaster),
    .answer = answer,
    .wire = hv_master_wire,
    .draw = hv_master_draw,
    .describe = describe,
    .pick = pick,
    .clear = clear,
};
