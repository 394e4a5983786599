#include "app/stock-names.h"

#include "views/common/widgets.h"

static const char *
choose_menu_name (GtkWidget *parent)
{
  if (!GTK_IS_MENU_BUTTON (parent))
    return "Context Menu";

  const char *label = gtk_menu_button_get_label (GTK_MENU_BUTTON (parent));
  return label != NULL ? label : gtk_widget_get_tooltip_text (parent);
}

static gboolean
on_any_shown (G_GNUC_UNUSED GSignalInvocationHint *hint, G_GNUC_UNUSED guint n_values, const GValue *values,
              G_GNUC_UNUSED gpointer data)
{
  GtkWidget *widget = g_value_get_object (&values[0]);
  const char *name = GTK_IS_POPOVER_MENU (widget) ? choose_menu_name (gtk_widget_get_parent (widget)) : NULL;

  if (name != NULL)
    hv_widget_set_label (widget, name);
  return TRUE;
}

void
hv_name_menus (void)
{
  g_autoptr (GTypeClass) with_signals = g_type_class_ref (GTK_TYPE_WIDGET);

  g_signal_add_emission_hook (g_signal_lookup ("show", G_TYPE_FROM_CLASS (with_signals)), 0, on_any_shown,
                              NULL, NULL);
}

/* Of a button or a row that holds just a label; otherwise NULL. */
static const char *
get_sole_text (GtkWidget *widget)
{
  GtkWidget *child = gtk_widget_get_first_child (widget);

  return GTK_IS_LABEL (child) ? gtk_label_get_text (GTK_LABEL (child)) : NULL;
}

static const char *
choose_button_name (GtkWidget *button)
{
  const char *icon = gtk_button_get_icon_name (GTK_BUTTON (button));

  if (g_strcmp0 (icon, "go-previous-symbolic") == 0)
    return "Back";
  if (g_strcmp0 (icon, "edit-find-symbolic") == 0)
    return "Search";
  return g_strcmp0 (get_sole_text (button), HV_VERSION) == 0 ? "Copy the Version" : NULL;
}

/* NULL for what has a name, or needs none. */
static const char *
choose_name (GtkWidget *widget)
{
  if (GTK_IS_BUTTON (widget))
    return choose_button_name (widget);
  if (GTK_IS_LIST_BOX_ROW (widget))
    return get_sole_text (widget);
  if (GTK_IS_LIST_BOX (widget) || GTK_IS_MENU_BUTTON (widget))
    return "Sections";
  if (GTK_IS_SCROLLED_WINDOW (widget))
    return "Contents";
  return GTK_IS_SEARCH_ENTRY (widget) ? "Search" : NULL;
}

void
hv_name_stock_window (GtkWindow *window)
{
  g_autoptr (GQueue) parents = g_queue_new ();

  for (GtkWidget *parent = GTK_WIDGET (window); parent != NULL; parent = g_queue_pop_head (parents))
    for (GtkWidget *child = gtk_widget_get_first_child (parent); child != NULL;
         child = gtk_widget_get_next_sibling (child)) {
      const char *name = choose_name (child);

      if (name != NULL)
        hv_widget_set_label (child, name);
      if (GTK_IS_STACK (parent) || GTK_IS_REVEALER (parent) || ADW_IS_LEAFLET (parent))
        hv_widget_hide_from_readers_while_unmapped (child);
      g_queue_push_tail (parents, child);
    }
}
