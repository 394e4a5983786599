#include "views/common/chart-area-private.h"

#include "views/common/widgets.h"

#include <math.h>

static void
set_mark (HvChartArea *self, HvChartMark *mark, guint item)
{
  *mark = (HvChartMark){item, item != HV_NONE ? g_array_index (self->chart->items, HvChartItem, item).key : 0,
                        item != HV_NONE};
}

static void
describe_cursor (HvChartArea *self)
{
  g_autofree char *item =
      self->cursor.item != HV_NONE ? hv_chart_describe (self->chart, self->cursor.item) : NULL;
  g_autofree char *text = g_strjoin ("\n", self->chart->summary->str, item, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
}

static void
move_cursor (HvChartArea *self, guint item)
{
  set_mark (self, &self->cursor, item);
  if (!self->extending)
    self->anchor = self->cursor;
  describe_cursor (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
update_hovered (HvChartArea *self)
{
  guint hovered = self->has_pointer && self->chart != NULL
                      ? hv_chart_pick (self->chart, self->pointer_x, self->pointer_y)
                      : HV_NONE;

  if (hovered != self->hovered)
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->hovered = hovered;
}

void
hv_chart_area_update_marks (HvChartArea *self)
{
  HvChartMark *marks[] = {&self->cursor, &self->anchor};

  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    marks[i]->item =
        self->chart != NULL && marks[i]->is_set ? hv_chart_find (self->chart, marks[i]->key) : HV_NONE;
  update_hovered (self);
  if (self->chart != NULL)
    describe_cursor (self);
}

static void
choose (HvChartArea *self, double x, GdkModifierType state)
{
  g_autoptr (HvChart) chart = hv_chart_ref (self->chart);
  HvChartChoice choice = {self->anchor.item != HV_NONE ? self->anchor.item : self->cursor.item,
                          self->cursor.item, x, (state & GDK_CONTROL_MASK) != 0};

  self->extending = FALSE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (self->view != NULL && choice.to != HV_NONE)
    self->source->choose (self->view, chart, choice);
}

static gboolean
go_back (HvChartArea *self)
{
  return self->view != NULL && self->source->go_back != NULL && self->source->go_back (self->view);
}

/* --- The pointer --- */

static void
on_motion (HvChartArea *self, double x, double y)
{
  self->has_pointer = TRUE;
  self->pointer_x = x;
  self->pointer_y = y;
  update_hovered (self);
}

static void
on_leave (HvChartArea *self)
{
  self->has_pointer = FALSE;
  update_hovered (self);
}

static gboolean
on_query_tooltip (HvChartArea *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  if (self->chart == NULL)
    return FALSE;

  guint item = by_keyboard ? self->cursor.item : hv_chart_pick (self->chart, x, y);
  if (item == HV_NONE)
    return FALSE;

  g_autofree char *text = hv_chart_describe (self->chart, item);
  HvRect rect = hv_chart_get_rect (self->chart, item);
  gtk_tooltip_set_text (tooltip, text);
  gtk_tooltip_set_tip_area (tooltip,
                            &(GdkRectangle){(int) rect.x, (int) rect.y, (int) rect.width, (int) rect.height});
  return TRUE;
}

static GdkModifierType
get_modifiers (GtkGestureDrag *gesture)
{
  return gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
}

static void
on_drag_begin (GtkGestureDrag *gesture, double x, double y, HvChartArea *self)
{
  guint item = self->chart != NULL ? hv_chart_pick (self->chart, x, y) : HV_NONE;

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (item == HV_NONE) {
    gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_DENIED);
    return;
  }
  self->extending = self->source->takes_ranges && (get_modifiers (gesture) & GDK_SHIFT_MASK) != 0;
  move_cursor (self, item);
}

static void
on_drag_update (GtkGestureDrag *gesture, double dx, double dy, HvChartArea *self)
{
  double x;
  double y;

  if (self->chart == NULL || !self->source->takes_ranges ||
      !gtk_gesture_drag_get_start_point (gesture, &x, &y))
    return;

  HvRect body = self->chart->body;
  self->extending = TRUE;
  move_cursor (self,
               hv_chart_pick_nearest (self->chart, x + dx, CLAMP (y + dy, body.y, body.y + body.height - 1)));
}

static void
on_drag_end (GtkGestureDrag *gesture, double dx G_GNUC_UNUSED, double dy G_GNUC_UNUSED, HvChartArea *self)
{
  GdkEvent *event = gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture));
  GdkEventType type = event != NULL ? gdk_event_get_event_type (event) : GDK_GRAB_BROKEN;
  double x = NAN;

  /* A gesture also ends when it is denied or cancelled. */
  gtk_gesture_drag_get_start_point (gesture, &x, NULL);
  if (self->chart != NULL && (type == GDK_BUTTON_RELEASE || type == GDK_TOUCH_END))
    choose (self, x, get_modifiers (gesture));
  self->extending = FALSE;
}

static void
on_right_click (HvChartArea *self)
{
  go_back (self);
}

/* --- The keys --- */

static void
scroll_to_cursor (HvChartArea *self)
{
  HvRect rect = hv_chart_get_rect (self->chart, self->cursor.item);
  HvRect body = self->chart->body;
  double shift = fmin (rect.y - body.y, 0) + fmax (rect.y + rect.height - (body.y + body.height), 0);

  if (shift != 0 && self->adjustment != NULL)
    gtk_adjustment_set_value (self->adjustment, self->chart->viewport.top + shift);
}

static guint
get_first_in_sight (const HvChart *chart)
{
  for (guint i = 0; i < chart->items->len; i++)
    if (hv_chart_get_rect (chart, i).y >= chart->body.y)
      return i;
  return HV_NONE;
}

static gboolean
step (HvChartArea *self, int dx, int dy, GdkModifierType state)
{
  guint from = self->cursor.item;

  if (from != HV_NONE && dx != 0 && self->view != NULL && self->source->go_sideways != NULL &&
      self->source->go_sideways (self->view, self->chart, from, dx))
    return TRUE;

  guint to = from != HV_NONE ? hv_chart_step (self->chart, from, dx, dy) : get_first_in_sight (self->chart);
  if (to != HV_NONE) {
    self->extending = self->source->takes_ranges && (state & GDK_SHIFT_MASK) != 0;
    move_cursor (self, to);
    scroll_to_cursor (self);
  }
  return TRUE;
}

static gboolean
on_key (HvChartArea *self, guint key, guint code G_GNUC_UNUSED, GdkModifierType state)
{
  if (key == GDK_KEY_BackSpace || key == GDK_KEY_Escape)
    return go_back (self);
  if (self->chart == NULL || (state & GDK_ALT_MASK) != 0)
    return FALSE;

  switch (key) {
  case GDK_KEY_Left:
  case GDK_KEY_Right:
    return step (self, key == GDK_KEY_Left ? -1 : 1, 0, state);
  case GDK_KEY_Up:
  case GDK_KEY_Down:
    return step (self, 0, key == GDK_KEY_Up ? -1 : 1, state);
  case GDK_KEY_Return:
  case GDK_KEY_KP_Enter:
  case GDK_KEY_space:
    if (!self->extending)
      self->anchor = self->cursor;
    choose (self, NAN, state);
    return TRUE;
  default:
    return FALSE;
  }
}

/* --- Showing the marks --- */

static void
snapshot_ring (GtkSnapshot *snapshot, HvRect rect, GdkRGBA color)
{
  GskRoundedRect outline;

  gsk_rounded_rect_init_from_rect (&outline, &GRAPHENE_RECT_INIT (rect.x, rect.y, rect.width, rect.height),
                                   2);
  gtk_snapshot_append_border (snapshot, &outline, (float[]){2, 2, 2, 2},
                              (GdkRGBA[]){color, color, color, color});
}

static void
snapshot_tint (GtkSnapshot *snapshot, HvRect rect, GdkRGBA color)
{
  gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (rect.x, rect.y, rect.width, rect.height));
}

void
hv_chart_area_snapshot_marks (HvChartArea *self, GtkSnapshot *snapshot)
{
  const HvTheme *theme = hv_theme_get (hv_theme_is_dark ());
  const HvChart *chart = self->chart;
  HvRect body = chart->body;

  gtk_snapshot_push_clip (snapshot, &GRAPHENE_RECT_INIT (body.x, body.y, body.width, body.height));
  if (self->extending && self->anchor.item != HV_NONE && self->cursor.item != HV_NONE)
    snapshot_tint (snapshot, hv_chart_get_span (chart, self->anchor.item, self->cursor.item),
                   hv_color_to_rgba (theme->accent, 0.3F));
  else if (self->hovered != HV_NONE)
    snapshot_tint (snapshot, hv_chart_get_rect (chart, self->hovered), hv_color_to_rgba (theme->text, 0.1F));
  if (gtk_widget_has_visible_focus (GTK_WIDGET (self)))
    snapshot_ring (snapshot,
                   self->cursor.item != HV_NONE
                       ? hv_rect_inset (hv_chart_get_rect (chart, self->cursor.item), -1, -1)
                       : body,
                   hv_color_to_rgba (hv_color_mix (theme->accent, theme->text, 0.3), 0.9F));
  gtk_snapshot_pop (snapshot);
}

void
hv_chart_area_add_input (HvChartArea *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkGesture *drag = gtk_gesture_drag_new ();
  GtkGesture *right_click = gtk_gesture_click_new ();

  self->cursor.item = self->anchor.item = self->hovered = HV_NONE;
  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  g_signal_connect (self, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);
  g_signal_connect (self, "state-flags-changed", G_CALLBACK (gtk_widget_queue_draw), NULL);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  g_signal_connect (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (right_click), GDK_BUTTON_SECONDARY);
  g_signal_connect_swapped (right_click, "pressed", G_CALLBACK (on_right_click), self);
  gtk_widget_add_controller (widget, motion);
  gtk_widget_add_controller (widget, keys);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (right_click));
}
