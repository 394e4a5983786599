#include "views/timeline/strip-area-private.h"

#include <math.h>

#define DRAG_THRESHOLD 4
#define WHEEL_ZOOM 1.3
#define WHEEL_PAN 0.08
/* A touchpad counts in pixels, and about this many make a click of a wheel. */
#define PIXELS_PER_CLICK 20.0

/* --- Rows --- */

void
hv_strip_area_scale_rows (HvStripArea *self, double factor, double y)
{
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  HvMasterLayout before = hv_master_lay_out (&axis);
  double offset = fmax (y - before.body_top, 0);

  hv_board_set_row_height (self->board, before.row_height * factor);
  axis = hv_strip_area_get_axis (self);

  HvMasterLayout after = hv_master_lay_out (&axis);
  hv_strip_area_scroll_to (self, (before.top + offset) * after.row_height / before.row_height - offset,
                           after.extent);
}

void
hv_strip_area_reveal_location (HvStripArea *self, HvLocationId location)
{
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  HvMasterLayout layout = hv_master_lay_out (&axis);
  guint32 lane = location != HV_NONE ? layout.lanes->lane_of[location] : HV_NONE;

  if (lane == HV_NONE || lane < layout.lanes->n_pinned || layout.extent == 0)
    return;

  double y = hv_master_layout_get_y (&layout, lane);
  hv_strip_area_scroll_to (
      self, layout.top + fmin (y - layout.body_top, 0) + fmax (y + layout.row_height - axis.height, 0),
      layout.extent);
}

void
hv_strip_area_step_slice (HvStripArea *self, int direction)
{
  HvTimeline *timeline = self->board->timeline;
  gint64 cursor = hv_run_get_cursor (self->board->run);
  HvPick pick;

  if (self->strip != NULL &&
      hv_master_pick_next_slice (self->strip, hv_timeline_get_location (timeline), cursor, direction, &pick))
    hv_timeline_set_pick (timeline, &pick);
  else
    gtk_widget_error_bell (GTK_WIDGET (self));
}

/* The lanes that the label at the drag's start stands for. */
static gboolean
find_grabbed (HvStripArea *self, HvLaneLevel *level, guint32 *first, guint32 *end)
{
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  HvMasterLayout layout = hv_master_lay_out (&axis);
  guint32 lane = hv_master_layout_find_lane (&layout, self->drag.y);

  if (lane == HV_NONE)
    return FALSE;
  *level = hv_master_layout_find_level (&layout, lane, self->drag.x);
  hv_lanes_find_group (layout.lanes, lane, *level, first, end);
  return TRUE;
}

/* A group is dropped between groups of its level. */
static void
drag_rows (HvStripArea *self, double y)
{
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  HvMasterLayout layout = hv_master_lay_out (&axis);
  guint32 lane = hv_master_layout_find_lane (&layout, y), first, end;
  HvLaneLevel level;

  if (lane == HV_NONE || !find_grabbed (self, &level, &first, &end)) {
    self->drag.before = y < 0 ? 0 : y < layout.body_top ? layout.lanes->n_pinned : layout.lanes->n;
  } else {
    hv_lanes_find_group (layout.lanes, lane, level, &first, &end);
    self->drag.before =
        2 * y < hv_master_layout_get_y (&layout, first) + hv_master_layout_get_y (&layout, end) ? first : end;
  }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
drop_rows (HvStripArea *self, const HvDrag *drag)
{
  HvLaneLevel level;
  guint32 first, end;

  if (!find_grabbed (self, &level, &first, &end))
    return;

  const HvLanes *lanes = self->board->lanes;
  if (drag->has_moved)
    hv_board_move_lanes (self->board, first, end, MIN (drag->before, lanes->n));
  else if (level == HV_LEVEL_LOCATION ||
           (lanes->lanes[first].level != level && lanes->lanes[end - 1].end - lanes->lanes[first].first == 1))
    hv_timeline_select_location (self->board->timeline, lanes->lanes[first].ids[HV_LEVEL_LOCATION]);
  else
    hv_board_toggle_fold (self->board, lanes->lanes[first].ids[level]);
}

/* --- Dragging and clicking --- */

static HvDragKind
choose_drag (HvStripArea *self, GtkGestureDrag *gesture, double x)
{
  GdkModifierType keys = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  HvTimeRange range = self->board->range;

  if (x < axis.label_width)
    return hv_strip_area_is_master (self) ? HV_DRAG_ROWS : HV_DRAG_NONE;
  if (gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture)) == GDK_BUTTON_MIDDLE ||
      (keys & GDK_SHIFT_MASK) != 0)
    return HV_DRAG_PAN;
  if (hv_strip_area_is_overview (self))
    return hv_run_has_range (self->board->run) &&
                   x >= hv_strip_question_time_to_x (&axis, range.from) - DRAG_THRESHOLD &&
                   x <= hv_strip_question_time_to_x (&axis, range.to) + DRAG_THRESHOLD
               ? HV_DRAG_PAN
               : HV_DRAG_ZOOM;
  return self->kind == NULL || (keys & GDK_CONTROL_MASK) != 0 ? HV_DRAG_MEASURE : HV_DRAG_ZOOM;
}

static void
on_drag_begin (GtkGestureDrag *gesture, double x, double y, HvStripArea *self)
{
  guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));

  self->drag = (HvDrag){HV_DRAG_NONE, FALSE, x, y, self->board->range};
  if (gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT) != GTK_WIDGET (self))
    return;
  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (button == GDK_BUTTON_PRIMARY || button == GDK_BUTTON_MIDDLE)
    self->drag.kind = choose_drag (self, gesture, x);
}

static void
pan (HvStripArea *self, double dx)
{
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  double share = dx / hv_strip_question_get_plot (&axis).width;
  double distance = CLAMP (share, -0.99, 0.99) * (double) (axis.range.to - axis.range.from);

  hv_board_glide_to (self->board, self->drag.range.from +
                                      llround (hv_strip_area_is_overview (self) ? distance : -distance));
}

static void
on_drag_update (HvStripArea *self, double dx, double dy)
{
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  HvDrag *drag = &self->drag;
  HvTimeRange range = {hv_strip_question_x_to_time (&axis, drag->x + fmin (dx, 0)),
                       hv_strip_question_x_to_time (&axis, drag->x + fmax (dx, 0)) + 1};

  /* Esc has called it off. */
  if (drag->kind == HV_DRAG_ZOOM && drag->has_moved && hv_time_range_is_whole (self->board->dragged))
    drag->kind = HV_DRAG_NONE;
  drag->has_moved |= fabs (drag->kind == HV_DRAG_ROWS ? dy : dx) >= DRAG_THRESHOLD;
  if (!drag->has_moved)
    return;
  if (drag->kind == HV_DRAG_ZOOM)
    hv_board_set_dragged (self->board, range);
  else if (drag->kind == HV_DRAG_MEASURE)
    hv_board_set_measured (self->board, range);
  else if (drag->kind == HV_DRAG_PAN)
    pan (self, dx);
  else if (drag->kind == HV_DRAG_ROWS)
    drag_rows (self, drag->y + dy);
}

/* The picture may be one for another range, stretched. */
static double
to_picture_x (HvStripArea *self, double x)
{
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  const HvStripQuestion *shown = &self->strip->question;

  if (x < axis.label_width || (hv_time_range_equal (shown->range, axis.range) && shown->width == axis.width))
    return x;
  return fmax (hv_strip_question_time_to_x (shown, hv_strip_question_x_to_time (&axis, x)),
               shown->label_width);
}

static void
click (HvStripArea *self, double x, double y)
{
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  HvPick pick = {.location = HV_NONE, .time = hv_strip_question_x_to_time (&axis, x)};
  gint64 length = self->board->range.to - self->board->range.from;

  if (hv_strip_area_is_overview (self)) {
    hv_board_zoom_to (self->board, (HvTimeRange){pick.time - length / 2, pick.time - length / 2 + length});
    return;
  }
  if (self->strip != NULL)
    pick = hv_strip_pick (self->strip, to_picture_x (self, x), y);
  hv_timeline_set_pick (self->board->timeline, &pick);
}

static void
on_drag_end (HvStripArea *self)
{
  HvDrag drag = self->drag;
  HvTimeRange dragged = self->board->dragged;

  self->drag.kind = HV_DRAG_NONE;
  hv_board_set_dragged (self->board, (HvTimeRange){0});
  if (drag.kind == HV_DRAG_ROWS)
    drop_rows (self, &drag);
  else if (drag.kind != HV_DRAG_NONE && !drag.has_moved)
    click (self, drag.x, drag.y);
  else if (drag.kind == HV_DRAG_ZOOM && dragged.from < dragged.to)
    hv_board_zoom_to (self->board, dragged);
}

static void
frame_facts (gpointer board, const HvFacts *facts)
{
  if (facts != NULL && facts->span.from < facts->span.to)
    hv_board_frame (board, facts->span);
}

static void
on_press (GtkGestureClick *gesture, int n_presses, double x, double y, HvStripArea *self)
{
  guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));

  if (self->strip == NULL || hv_strip_area_is_overview (self))
    return;

  HvPick pick = hv_strip_pick (self->strip, to_picture_x (self, x), y);
  if (button == GDK_BUTTON_SECONDARY) {
    hv_timeline_select_location (self->board->timeline, pick.location);
    g_signal_emit_by_name (self, "menu", x, y);
  } else if (button == GDK_BUTTON_PRIMARY && n_presses == 2 && pick.kind != HV_PICK_NOTHING) {
    self->drag.kind = HV_DRAG_NONE;
    hv_details_when_read (self->board->details, frame_facts, self->board);
  }
}

/* --- The wheel --- */

static gboolean
on_scroll (GtkEventControllerScroll *controller, double dx, double dy, HvStripArea *self)
{
  GdkModifierType keys = gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  double clicks =
      gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL ? 1 : 1 / PIXELS_PER_CLICK;
  gboolean over_labels = self->pointer_x < self->board->lanes->label_width;

  if ((keys & GDK_SHIFT_MASK) != 0 || fabs (dx) > fabs (dy))
    hv_board_pan_by (self->board, (dx + dy) * clicks * WHEEL_PAN);
  else if (hv_strip_area_is_master (self) &&
           ((keys & GDK_ALT_MASK) != 0 || (over_labels && (keys & GDK_CONTROL_MASK) != 0)))
    hv_strip_area_scale_rows (self, pow (WHEEL_ZOOM, -dy * clicks), self->pointer_y);
  else if (over_labels)
    gtk_adjustment_set_value (self->adjustment,
                              gtk_adjustment_get_value (self->adjustment) +
                                  dy * clicks * gtk_adjustment_get_step_increment (self->adjustment));
  else if (dy != 0)
    hv_board_zoom_by (self->board, pow (WHEEL_ZOOM, -dy * clicks),
                      isnan (self->board->pointer) ? 0.5 : self->board->pointer);
  return TRUE;
}

static void
on_motion (HvStripArea *self, double x, double y)
{
  HvStripQuestion axis = hv_strip_area_get_axis (self);
  HvRect plot = hv_strip_question_get_plot (&axis);

  self->pointer_x = x;
  self->pointer_y = y;
  self->board->pointer =
      x < plot.x || hv_strip_area_is_overview (self) ? NAN : fmin ((x - plot.x) / plot.width, 1);
}

static void
on_leave (HvStripArea *self)
{
  self->board->pointer = NAN;
}

/* --- Tooltips --- */

static void
show_hovered (gpointer owner, gpointer answer, const GError *error G_GNUC_UNUSED)
{
  HvStripArea *self = owner;

  self->hovered_facts = answer;
  if (answer != NULL)
    gtk_widget_trigger_tooltip_query (owner);
}

/* How long a call lasts is not in the picture. NULL until it has been read. */
static const HvFacts *
get_hovered_facts (HvStripArea *self, const HvPick *pick)
{
  const HvPick *last = &self->hovered;
  const HvFacts *facts = self->hovered_facts;

  if (pick->kind != HV_PICK_CALL)
    return NULL;
  if (pick->location == last->location && pick->context == last->context &&
      (pick->time == last->time ||
       (facts != NULL && pick->time >= facts->span.from && pick->time < facts->span.to)))
    return facts;

  static const HvQuestionKind kind = {hv_facts_answer, show_hovered, hv_facts_question_free,
                                      (GDestroyNotify) hv_facts_free};
  self->hovered = *pick;
  g_clear_pointer (&self->hovered_facts, hv_facts_free);
  hv_asker_ask (self->hover_asker, &kind,
                hv_facts_question_new (self->strip->question.db, self->strip->question.coloring, pick));
  return NULL;
}

static gboolean
on_query_tooltip (HvStripArea *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  if (by_keyboard || self->strip == NULL || self->kind->describe == NULL || self->drag.kind != HV_DRAG_NONE)
    return FALSE;

  g_autoptr (GString) text = g_string_new (NULL);
  HvPick pick = hv_strip_pick (self->strip, to_picture_x (self, x), y);
  const HvFacts *facts = hv_strip_area_is_master (self) ? get_hovered_facts (self, &pick) : NULL;
  if (facts != NULL)
    hv_master_describe_call (self->strip, facts, to_picture_x (self, x), y, text);
  else
    self->kind->describe (self->strip, to_picture_x (self, x), y, text);
  gtk_tooltip_set_text (tooltip, text->str);
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){x - 8, y - 8, 16, 16});
  return text->len > 0;
}

void
hv_strip_area_add_input (HvStripArea *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *scroll = gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  GtkGesture *drag = gtk_gesture_drag_new ();
  GtkGesture *press = gtk_gesture_click_new ();

  gtk_widget_set_focusable (widget, self->kind != NULL && !hv_strip_area_is_overview (self));
  gtk_widget_set_has_tooltip (widget, TRUE);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (drag), 0);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (press), 0);
  g_signal_connect (self, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);
  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect (scroll, "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect (press, "pressed", G_CALLBACK (on_press), self);

  /* The last one added hears first, and a double click must call off the drag that it begins. */
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (press));
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
  gtk_widget_add_controller (widget, motion);
  gtk_widget_add_controller (widget, scroll);
}
