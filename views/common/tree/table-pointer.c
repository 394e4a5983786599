#include "views/common/tree/row.h"
#include "views/common/tree/table-private.h"

#include <math.h>

static const HvRow *
find_row_at (HvTreeTable *self, double x, double y)
{
  GtkWidget *picked = gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT);

  return HV_IS_TREE_ROW (picked) ? hv_tree_row_get_row (HV_TREE_ROW (picked)) : NULL;
}

static void
on_pressed (HvTreeTable *self, int n_presses, double x, double y, GtkGesture *gesture)
{
  const HvRow *row = find_row_at (self, x, y);

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (gdk_event_triggers_context_menu (gtk_gesture_get_last_event (gesture, NULL))) {
    gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
    g_signal_emit_by_name (self, "menu", row != NULL ? row->id : HV_NONE, (int) x, (int) y);
  } else if (row != NULL &&
             gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture)) == GDK_BUTTON_PRIMARY) {
    int indent = hv_tree_layout_get_indent (&self->layout, row->depth);
    gboolean on_expander = x >= indent - 6 && x < indent + HV_EXPANDER_WIDTH + 6;

    gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
    g_signal_emit_by_name (self, "command",
                           on_expander || n_presses % 2 == 0 ? HV_VERB_TOGGLE : HV_VERB_SELECT, row->id);
  }
}

static gboolean
on_wheel (HvTreeTable *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  gboolean shifted =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller)) & GDK_SHIFT_MASK;
  gboolean in_pixels = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_SURFACE;

  if (!shifted && fabs (dx) <= fabs (dy))
    return FALSE;
  hv_tree_table_scroll_sideways (self, (shifted ? dx + dy : dx) * (in_pixels ? 0.01 : 0.5));
  return TRUE;
}

static void
add_capturing_controller (HvTreeTable *self, GtkEventController *controller, const char *signal,
                          GCallback handler)
{
  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (controller, signal, handler, self);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
}

void
hv_tree_table_add_pointer (HvTreeTable *self)
{
  add_capturing_controller (self, g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, NULL), "pressed",
                            G_CALLBACK (on_pressed));
  add_capturing_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                            "scroll", G_CALLBACK (on_wheel));
}
