#include "app/compared-runs.h"

#include "app/compared-paths.h"
#include "app/path-title.h"
#include "db/comparison/comparison.h"
#include "views/common/widgets.h"

/* More runs have only their letters, or the bar would set the window's width. */
#define MAX_NAMED 6

static GtkWidget *
create_run_label (HvDb *db, guint index)
{
  HvComparedRun run = hv_db_get_compared_run (db, index);
  g_autofree char *title = hv_path_dup_title (run.path);
  g_autofree char *tooltip =
      g_strdup_printf ("%s\n%s, %u thread%s", run.path, run.format, run.size, run.size == 1 ? "" : "s");
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "spacing", 5, "tooltip-text", tooltip, NULL);
  GtkWidget *letter = g_object_new (GTK_TYPE_LABEL, "label", (char[]){hv_run_letter (index), '\0'}, "valign",
                                    GTK_ALIGN_CENTER, NULL);

  gtk_widget_add_css_class (letter, "run-letter");
  gtk_box_append (GTK_BOX (box), letter);
  if (hv_db_count_compared_runs (db) <= MAX_NAMED)
    gtk_box_append (GTK_BOX (box),
                    g_object_new (GTK_TYPE_LABEL, "label", title, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                  "max-width-chars", 36, "margin-end", 6, NULL));
  return box;
}

static GtkWidget *
create_swap_button (GStrv runs)
{
  g_autofree char *swapped = hv_compared_paths_join ((const char *[]){runs[1], runs[0], NULL}, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", "Swap", "has-frame", FALSE, "tooltip-text",
                                    "Measure the changes from the other run", NULL);

  gtk_actionable_set_action_target_value (GTK_ACTIONABLE (button), g_variant_new_bytestring (swapped));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "win.open-path");
  return button;
}

GtkWidget *
hv_compared_runs_new (HvRun *comparison)
{
  HvDb *db = hv_run_get_db (comparison);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  /* One that was opened from its file has only that path, and its runs may be gone. */
  g_auto (GStrv) runs = hv_compared_paths_split (hv_run_get_path (comparison));

  for (guint i = 0; i < hv_db_count_compared_runs (db); i++)
    gtk_box_append (GTK_BOX (box), create_run_label (db, i));
  if (g_strv_length (runs) == 2)
    gtk_box_append (GTK_BOX (box), create_swap_button (runs));
  return box;
}
