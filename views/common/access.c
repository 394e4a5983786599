#include "views/common/access.h"

#include "views/common/widgets.h"

gboolean
hv_container_focus (GtkWidget *widget, GtkDirectionType direction)
{
  gboolean backwards =
      direction == GTK_DIR_TAB_BACKWARD || direction == GTK_DIR_UP || direction == GTK_DIR_LEFT;
  GtkWidget *child = gtk_widget_get_focus_child (widget);

  if (child == NULL)
    child = backwards ? gtk_widget_get_last_child (widget) : gtk_widget_get_first_child (widget);
  while (child != NULL && !gtk_widget_child_focus (child, direction))
    child = backwards ? gtk_widget_get_prev_sibling (child) : gtk_widget_get_next_sibling (child);
  return child != NULL;
}

static gboolean
leave_on_tab (GtkWidget *list, guint key, guint code G_GNUC_UNUSED, GdkModifierType state)
{
  if ((key != GDK_KEY_Tab && key != GDK_KEY_ISO_Left_Tab) || (state & GDK_CONTROL_MASK) != 0)
    return FALSE;
  gtk_widget_set_can_focus (list, FALSE);
  g_signal_emit_by_name (gtk_widget_get_root (list), "move-focus",
                         (state & GDK_SHIFT_MASK) != 0 ? GTK_DIR_TAB_BACKWARD : GTK_DIR_TAB_FORWARD);
  gtk_widget_set_can_focus (list, TRUE);
  return TRUE;
}

void
hv_list_take_one_tab_stop (gpointer list)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (leave_on_tab), list);
  gtk_widget_add_controller (list, keys);
}

void
hv_drop_down_set_label (gpointer drop_down, const char *label)
{
  hv_widget_set_label (drop_down, label);
  hv_widget_set_label (gtk_widget_get_first_child (drop_down), label);
}

GtkDropDown *
hv_drop_down_new (const char *const *choices, const char *label, int selected)
{
  GtkWidget *widget = gtk_drop_down_new_from_strings (choices);

  gtk_drop_down_set_selected (GTK_DROP_DOWN (widget), (guint) selected);
  gtk_widget_set_tooltip_text (widget, label);
  hv_drop_down_set_label (widget, label);
  return GTK_DROP_DOWN (widget);
}
