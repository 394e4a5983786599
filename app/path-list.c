#include "app/path-list.h"

#include "loader/comparison.h"
#include "remote/address.h"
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

static char *
dup_local_title (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *folder_name = g_filename_display_basename (folder);
  g_autofree char *name = g_filename_display_basename (path);

  if (strchr (name, '.') == NULL || g_str_has_suffix (name, ".hpcdb") || g_str_equal (folder, "/"))
    return g_steal_pointer (&name);
  return g_strconcat (folder_name, "/", name, NULL);
}

static char *
dup_run_title (const char *path)
{
  g_autoptr (HvAddress) address = hv_path_is_remote (path) ? hv_address_parse (path, NULL) : NULL;
  g_autofree char *title = dup_local_title (address != NULL ? address->path : path);

  return address != NULL ? g_strconcat (address->host, ": ", title, NULL) : g_steal_pointer (&title);
}

char *
hv_path_dup_title (const char *path)
{
  g_auto (GStrv) titles = hv_comparison_split_path (path);

  for (GStrv title = titles; title != NULL && *title != NULL; title++) {
    g_autofree char *run = *title;

    *title = dup_run_title (run);
  }
  return titles != NULL ? g_strjoinv (HV_COMPARISON_SEPARATOR, titles) : dup_run_title (path);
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
