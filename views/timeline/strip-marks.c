/* What follows the pointer and the selection, drawn over the picture so that it need not be made again. */
#include "views/timeline/master-private.h"
#include "views/timeline/ruler.h"
#include "views/timeline/strip-area-private.h"

#include <math.h>

typedef struct {
  GtkSnapshot *snapshot;
  const HvTheme *theme;
  HvStripQuestion axis;
  HvRect plot;
} Marker;

static void
fill (const Marker *self, HvRect rect, HvColor color, double alpha)
{
  if (rect.width > 0 && rect.height > 0)
    gtk_snapshot_append_color (
        self->snapshot, &(GdkRGBA){(float) color.red, (float) color.green, (float) color.blue, (float) alpha},
        &GRAPHENE_RECT_INIT (rect.x, rect.y, rect.width, rect.height));
}

static void
outline (const Marker *self, HvRect rect, double thickness, HvColor color)
{
  fill (self, (HvRect){rect.x, rect.y, rect.width, thickness}, color, 1);
  fill (self, (HvRect){rect.x, rect.y + rect.height - thickness, rect.width, thickness}, color, 1);
  fill (self, (HvRect){rect.x, rect.y, thickness, rect.height}, color, 1);
  fill (self, (HvRect){rect.x + rect.width - thickness, rect.y, thickness, rect.height}, color, 1);
}

/* Of whole pixels, at least one wide, and not far beyond the plot. */
static HvRect
place (const Marker *self, HvTimeRange range)
{
  double min = self->plot.x - 8, max = self->plot.x + self->plot.width + 8;
  double left = floor (hv_strip_question_time_to_x (&self->axis, range.from));
  double right = ceil (hv_strip_question_time_to_x (&self->axis, range.to));

  left = CLAMP (left, min, max);
  return (HvRect){left, 0, fmax (fmin (right, max) - left, 1), self->axis.height};
}

static void
mark_range (const Marker *self, HvTimeRange range, HvColor color)
{
  HvRect rect = place (self, range);

  if (range.from >= range.to)
    return;
  fill (self, rect, color, 0.2);
  fill (self, (HvRect){rect.x, 0, 1, rect.height}, color, 1);
  fill (self, (HvRect){rect.x + rect.width - 1, 0, 1, rect.height}, color, 1);
}

static void
mark_cursor (const Marker *self, gint64 time)
{
  double x = place (self, (HvTimeRange){time, time}).x;

  if (time == HV_NO_CURSOR)
    return;
  fill (self, (HvRect){x - 1, 0, 3, self->axis.height}, self->theme->background, 0.45);
  fill (self, (HvRect){x, 0, 1, self->axis.height}, self->theme->text, 0.9);
}

static void
mark_window (const Marker *self, HvTimeRange range)
{
  HvRect rect = hv_rect_inset (place (self, range), 0, 2);

  if (hv_time_range_equal (range, self->axis.range))
    return;
  rect = hv_rect_inset (rect, -fmax (6 - rect.width, 0) / 2, 0);
  rect.x = floor (rect.x);
  fill (self, (HvRect){self->plot.x, 0, rect.x - self->plot.x, self->axis.height}, self->theme->background,
        0.62);
  fill (self, (HvRect){rect.x + rect.width, 0, self->axis.width, self->axis.height}, self->theme->background,
        0.62);
  outline (self, rect, 2, self->theme->text);
}

/* Empty when the location has no row, or that is scrolled away. */
static HvRect
place_row (const Marker *self, const HvMasterLayout *layout, HvLocationId location)
{
  guint32 lane = location != HV_NONE ? layout->lanes->lane_of[location] : HV_NONE;

  if (lane == HV_NONE)
    return (HvRect){0};

  gboolean is_pinned = lane < layout->lanes->n_pinned;
  double y = hv_master_layout_get_y (layout, lane);
  double bottom = fmax (floor (y + (is_pinned ? layout->pinned_height : layout->row_height)), floor (y) + 2);
  y = is_pinned ? floor (y) : fmax (floor (y), layout->body_top);
  return (HvRect){0, y, self->axis.width, y < self->axis.height ? fmax (bottom - y, 0) : 0};
}

static void
mark_call (const Marker *self, const HvMasterLayout *layout, const HvCall *call)
{
  HvRect row = place_row (self, layout, call->location);
  HvRect rect = place (self, (HvTimeRange){call->begin, call->end});

  if (row.height == 0)
    return;
  rect = (HvRect){rect.x - 2, row.y - 1, rect.width + 4, row.height + 1};
  outline (self, hv_rect_inset (rect, -1, -1), 1, self->theme->background);
  outline (self, rect, 2, self->theme->text);
}

static void
mark_event (const Marker *self, const HvMaster *master, const HvEvent *event)
{
  HvSegment line;

  if (!hv_time_range_equal (master->strip.question.range, self->axis.range) ||
      !hv_master_get_segment (master, event, &line))
    return;

  graphene_rect_t bounds = GRAPHENE_RECT_INIT (line.x0, line.y0, line.x1 - line.x0, line.y1 - line.y0);
  graphene_rect_inset (&bounds, -8, -8);

  cairo_t *cr = gtk_snapshot_append_cairo (self->snapshot, &bounds);
  HvCanvas *canvas = hv_canvas_new (cr, self->theme);
  cairo_move_to (cr, line.x0, line.y0);
  cairo_line_to (cr, line.x1, line.y1);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_width (cr, 7);
  hv_canvas_set_color (canvas, self->theme->match, 0.9);
  cairo_stroke (cr);
  hv_sign_draw (canvas, event, master->strip.question.master.arrow_colors, line, 4.5, 1);
  hv_canvas_free (canvas);
  cairo_destroy (cr);
}

static void
mark_rows (const Marker *self, HvStripArea *area, const HvMasterLayout *layout)
{
  HvRect row = place_row (self, layout, hv_timeline_get_location (area->board->timeline));
  const int *widths = layout->lanes->widths;
  double left =
      widths[HV_LEVEL_LOCATION] > 0 ? self->plot.x - widths[HV_LEVEL_LOCATION] : widths[HV_LEVEL_HOST];

  left = row.y < layout->body_top ? 0 : left;
  fill (self, (HvRect){left, row.y, self->plot.x - left, row.height - (row.height > 4)}, self->theme->accent,
        row.height > 4 ? 0.18 : 0.7);
  if (area->drag.kind == HV_DRAG_ROWS && area->drag.has_moved)
    fill (self,
          (HvRect){0, floor (hv_master_layout_get_y (layout, area->drag.before)) - 1, self->axis.width, 3},
          self->theme->accent, 1);
}

static void
mark_pick (const Marker *self, HvStripArea *area, const HvMaster *master)
{
  const HvPick *pick = hv_timeline_get_pick (area->board->timeline);
  const HvFacts *facts = hv_details_get_facts (area->board->details);

  if (pick->kind == HV_PICK_EVENT)
    mark_event (self, master, &pick->event);
  else if (facts != NULL && facts->call.frame != HV_NONE)
    mark_call (self, &master->layout, &facts->call);
}

void
hv_strip_area_snapshot_marks (HvStripArea *self, GtkSnapshot *snapshot)
{
  HvBoard *board = self->board;
  Marker marker = {snapshot, hv_strip_area_get_theme (self), hv_strip_area_get_axis (self)};
  const HvMaster *master = hv_strip_area_is_master (self) ? (const HvMaster *) self->strip : NULL;

  marker.plot = hv_strip_question_get_plot (&marker.axis);
  if (master != NULL)
    mark_rows (&marker, self, &master->layout);
  gtk_snapshot_push_clip (snapshot,
                          &GRAPHENE_RECT_INIT (marker.plot.x, 0, marker.plot.width, marker.plot.height));
  if (hv_strip_area_is_overview (self))
    mark_window (&marker, board->range);
  else
    mark_range (&marker, board->measured, marker.theme->match);
  mark_range (&marker, board->dragged, marker.theme->accent);
  mark_cursor (&marker, hv_run_get_cursor (board->run));
  if (master != NULL)
    mark_pick (&marker, self, master);
  gtk_snapshot_pop (snapshot);
}

/* A time that is written on the ruler. */
typedef struct {
  HvNumberText text;
  HvColor color;
  HvRect foot; /* what it points at */
} Tag;

static void
add_length_tag (const Marker *marker, HvTimeRange range, HvColor color, Tag *tags, guint *n)
{
  HvTimeRange seen = {MAX (range.from, marker->axis.range.from), MIN (range.to, marker->axis.range.to)};
  HvRect rect = place (marker, seen);

  if (seen.from < seen.to)
    tags[(*n)++] = (Tag){
        hv_format_duration (range.to - range.from), color, {rect.x, HV_RULER_HEIGHT - 4, rect.width, 4}};
}

static HvRect
place_tag (HvCanvas *canvas, HvRect plot, const Tag *tag)
{
  double width = hv_canvas_measure (canvas, tag->text.text, HV_TEXT_SMALL) + 12;
  double x = tag->foot.x + (tag->foot.width - width) / 2;

  return (HvRect){round (fmax (fmin (x, plot.x + plot.width - width), plot.x)), 2, width, HV_LINE_HEIGHT + 1};
}

void
hv_strip_area_snapshot_ruler (HvStripArea *self, GtkSnapshot *snapshot)
{
  Marker marker = {snapshot, hv_strip_area_get_theme (self), hv_strip_area_get_axis (self)};
  gint64 cursor = hv_run_get_cursor (self->board->run);
  cairo_t *cr =
      gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (0, 0, marker.axis.width, marker.axis.height));
  HvCanvas *canvas = hv_canvas_new (cr, marker.theme);
  Tag tags[3];
  HvRect boxes[G_N_ELEMENTS (tags)] = {0};
  guint n = 0;

  marker.plot = hv_strip_question_get_plot (&marker.axis);
  if (cursor >= marker.axis.range.from && cursor < marker.axis.range.to)
    tags[n++] = (Tag){hv_format_instant (cursor),
                      marker.theme->text,
                      {place (&marker, (HvTimeRange){cursor, cursor}).x, HV_RULER_HEIGHT - 6, 1, 6}};
  add_length_tag (&marker, self->board->measured, marker.theme->match, tags, &n);
  add_length_tag (&marker, self->board->dragged, marker.theme->accent, tags, &n);
  for (guint i = 0; i < n; i++)
    boxes[i] = place_tag (canvas, marker.plot, &tags[i]);

  hv_ruler_draw (canvas, &marker.axis, boxes, n);
  for (guint i = 0; i < n; i++) {
    hv_canvas_fill (canvas, tags[i].foot, tags[i].color);
    hv_canvas_fill_rounded (canvas, boxes[i], 4, tags[i].color);
    hv_canvas_text (canvas, boxes[i], tags[i].text.text, HV_TEXT_SMALL | HV_TEXT_CENTER,
                    hv_color_text_on (tags[i].color));
  }
  hv_canvas_free (canvas);
  cairo_destroy (cr);
}
