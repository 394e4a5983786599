#include "app/notes-button.h"

#include "views/common/widgets.h"

static void
add_note (GtkGrid *grid, int row, const HvNote *note)
{
  gboolean warning = note->severity == HV_SEVERITY_WARNING;
  GtkWidget *icon =
      gtk_image_new_from_icon_name (warning ? "dialog-warning-symbolic" : "dialog-information-symbolic");
  g_autofree char *text =
      note->count > 1 ? g_strdup_printf ("%s (%" G_GUINT64_FORMAT " times)", note->message, note->count)
                      : g_strdup (note->message);

  gtk_widget_add_css_class (icon, warning ? "warning" : "dim-label");
  gtk_widget_set_valign (icon, GTK_ALIGN_START);
  hv_widget_set_label (icon, hv_severity_name (note->severity));
  gtk_grid_attach (grid, icon, 0, row, 1, 1);
  gtk_grid_attach (grid,
                   g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                                 PANGO_WRAP_WORD_CHAR, "width-chars", 52, "max-width-chars", 52, NULL),
                   1, row, 1, 1);
}

GtkWidget *
hv_notes_button_new (HvDb *db)
{
  guint32 n;
  const HvNote *notes = hv_db_get_notes (db, &n);

  if (n == 0)
    return NULL;

  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "row-spacing", 12, "column-spacing", 10, NULL);
  int row = 0;

  gtk_widget_add_css_class (GTK_WIDGET (grid), "popover-form");
  for (guint32 i = 0; i < n; i++)
    if (notes[i].severity == HV_SEVERITY_WARNING)
      add_note (grid, row++, &notes[i]);

  int n_warnings = row;
  for (guint32 i = 0; i < n; i++)
    if (notes[i].severity != HV_SEVERITY_WARNING)
      add_note (grid, row++, &notes[i]);

  int count = n_warnings > 0 ? n_warnings : row;
  g_autofree char *label =
      g_strdup_printf ("%d Import %s%s", count, n_warnings > 0 ? "Warning" : "Note", count == 1 ? "" : "s");
  GtkWidget *button = hv_popover_button_new (label, GTK_WIDGET (grid));

  if (n_warnings > 0)
    gtk_widget_add_css_class (button, "has-warnings");
  return button;
}
