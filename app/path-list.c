#include "app/path-list.h"

#include "views/common/widgets.h"

static char *
dup_folder_for_display (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  const char *home = g_get_home_dir ();
  gsize length = strlen (home);
  gboolean at_home = length > 1 && g_str_has_prefix (folder, home) && strchr ("/", folder[length]) != NULL;
  g_autofree char *short_form = at_home ? g_strconcat ("~", folder + length, NULL) : g_strdup (folder);

  return g_filename_display_name (short_form);
}

static GtkWidget *
create_label (const char *text, PangoEllipsizeMode ellipsize)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize", ellipsize,
                       "max-width-chars", 40, NULL);
}

static GtkWidget *
create_button (const char *path)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *folder = dup_folder_for_display (path);
  g_autofree char *whole = g_filename_display_name (path);
  g_autofree char *label = g_strconcat ("Open ", name, NULL);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 1);
  GtkWidget *folder_label = create_label (folder, PANGO_ELLIPSIZE_START);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", box, "tooltip-text", whole, NULL);

  gtk_widget_add_css_class (folder_label, "dim-label");
  gtk_widget_add_css_class (folder_label, "caption");
  gtk_box_append (GTK_BOX (box), create_label (name, PANGO_ELLIPSIZE_MIDDLE));
  gtk_box_append (GTK_BOX (box), folder_label);
  gtk_widget_add_css_class (button, "flat");
  hv_widget_set_label (button, label);
  gtk_actionable_set_action_target_value (GTK_ACTIONABLE (button), g_variant_new_bytestring (path));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "win.open-path");
  g_signal_connect_after (button, "clicked", G_CALLBACK (hv_widget_close_popover), NULL);
  return button;
}

GtkWidget *
hv_path_list_new (const char *title, GStrv paths)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *heading = create_label (title, PANGO_ELLIPSIZE_NONE);

  gtk_widget_add_css_class (box, "path-list");
  gtk_widget_add_css_class (heading, "heading");
  gtk_box_append (GTK_BOX (box), heading);
  for (; *paths != NULL; paths++)
    gtk_box_append (GTK_BOX (box), create_button (*paths));
  return box;
}
