#include "views/common/widgets.h"

#define TOOLBAR_KEY "hv-toolbar"

void
hv_view_set_toolbar (GtkWidget *view, GtkWidget *toolbar)
{
  g_object_set_data_full (G_OBJECT (view), TOOLBAR_KEY, g_object_ref_sink (toolbar), g_object_unref);
}

GtkWidget *
hv_view_get_toolbar (GtkWidget *view)
{
  return g_object_get_data (G_OBJECT (view), TOOLBAR_KEY);
}

void
hv_watch (gpointer watcher, gpointer object, const char *signal, GCallback handler)
{
  g_signal_connect_object (object, signal, handler, watcher, G_CONNECT_SWAPPED);
}

void
hv_widget_set_label (gpointer widget, const char *label)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

static void
set_hidden (GtkWidget *widget, gpointer hidden)
{
  gtk_accessible_update_state (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_STATE_HIDDEN, GPOINTER_TO_INT (hidden),
                               -1);
}

void
hv_widget_hide_from_readers_while_unmapped (GtkWidget *widget)
{
  set_hidden (widget, GINT_TO_POINTER (TRUE));
  g_signal_connect (widget, "map", G_CALLBACK (set_hidden), GINT_TO_POINTER (FALSE));
  g_signal_connect (widget, "unmap", G_CALLBACK (set_hidden), GINT_TO_POINTER (TRUE));
}

GtkWidget *
hv_icon_button_new (const char *icon, const char *label)
{
  GtkWidget *button = gtk_button_new_from_icon_name (icon);

  gtk_widget_add_css_class (button, "flat");
  gtk_widget_set_valign (button, GTK_ALIGN_CENTER);
  gtk_widget_set_tooltip_text (button, label);
  hv_widget_set_label (button, label);
  return button;
}

GtkWidget *
hv_popover_button_new (const char *label, GtkWidget *content)
{
  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", content, "hscrollbar-policy",
                                      GTK_POLICY_NEVER, "propagate-natural-width", TRUE,
                                      "propagate-natural-height", TRUE, "max-content-height", 480, NULL);
  GtkWidget *popover = g_object_new (GTK_TYPE_POPOVER, "child", scroller, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_MENU_BUTTON, "label", label, "popover", popover, NULL);

  gtk_widget_add_css_class (button, "flat");
  hv_widget_set_label (button, label);
  hv_widget_set_label (scroller, label);
  return button;
}

void
hv_widget_close_popover (GtkWidget *widget)
{
  GtkWidget *popover = gtk_widget_get_ancestor (widget, GTK_TYPE_POPOVER);

  if (popover != NULL)
    gtk_popover_popdown (GTK_POPOVER (popover));
}

GtkFileChooserNative *
hv_chooser_show (GtkWindow *parent, const char *title, const char *accept, gboolean of_folders)
{
  GtkFileChooserNative *chooser = gtk_file_chooser_native_new (
      title, parent, of_folders ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER : GTK_FILE_CHOOSER_ACTION_OPEN,
      accept, "_Cancel");

  gtk_file_chooser_set_select_multiple (GTK_FILE_CHOOSER (chooser), TRUE);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
  return chooser;
}

void
hv_box_clear (GtkBox *box)
{
  for (GtkWidget *child; (child = gtk_widget_get_first_child (GTK_WIDGET (box))) != NULL;)
    gtk_box_remove (box, child);
}

void
hv_widget_unparent_children (GtkWidget *widget)
{
  for (GtkWidget *child; (child = gtk_widget_get_first_child (widget)) != NULL;)
    gtk_widget_unparent (child);
}

GdkRGBA
hv_widget_get_foreground (GtkWidget *widget)
{
  GdkRGBA color;

  gtk_style_context_get_color (gtk_widget_get_style_context (widget), &color);
  return color;
}

GdkRGBA
hv_widget_get_theme_color (GtkWidget *widget, const char *name)
{
  GdkRGBA color;

  if (gtk_style_context_lookup_color (gtk_widget_get_style_context (widget), name, &color))
    return color;
  return hv_widget_get_foreground (widget);
}

gboolean
hv_theme_is_dark (void)
{
  return adw_style_manager_get_dark (adw_style_manager_get_default ());
}

GdkRGBA
hv_color_to_rgba (HvColor color, float alpha)
{
  return (GdkRGBA){(float) color.red, (float) color.green, (float) color.blue, alpha};
}

void
hv_snapshot_append_text (GtkSnapshot *snapshot, PangoLayout *text, int x, int y, GdkRGBA color)
{
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (x, y));
  gtk_snapshot_append_layout (snapshot, text, &color);
  gtk_snapshot_restore (snapshot);
}

char *
hv_markup_from_text (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  return g_markup_escape_text (valid, -1);
}
