#include "app/compare-dialog.h"

#include "app/compared-paths.h"
#include "app/path-title.h"
#include "db/comparison/comparison.h"
#include "views/common/widgets.h"

typedef struct {
  char *path;
  GtkCheckButton *check;
  GtkLabel *letter;
} Candidate;

struct _HvCompareDialog {
  AdwWindow parent;
  GPtrArray *candidates;
  GPtrArray *ticked; /* in the order of their letters */
  GtkFileChooserNative *chooser;

  GtkListBox *list;
  GtkLabel *hint;
  GtkWidget *compare_button;
  GtkWidget *reverse_button;
};

G_DEFINE_FINAL_TYPE (HvCompareDialog, hv_compare_dialog, ADW_TYPE_WINDOW)

static void
candidate_free (gpointer candidate)
{
  g_free (((Candidate *) candidate)->path);
  g_free (candidate);
}

static char *
dup_comparison_path (HvCompareDialog *self, GError **error)
{
  g_autofree const char **paths = g_new0 (const char *, self->ticked->len + 1);

  for (guint i = 0; i < self->ticked->len; i++)
    paths[i] = ((Candidate *) self->ticked->pdata[i])->path;
  return hv_compared_paths_join (paths, error);
}

static void
update (HvCompareDialog *self)
{
  g_autoptr (GError) problem = NULL;
  g_autofree char *path = self->ticked->len >= 2 ? dup_comparison_path (self, &problem) : NULL;

  for (guint i = 0; i < self->candidates->len; i++) {
    Candidate *candidate = self->candidates->pdata[i];
    guint place;
    gboolean has_letter = g_ptr_array_find (self->ticked, candidate, &place) && place < HV_MAX_COMPARED_RUNS;

    gtk_label_set_text (candidate->letter,
                        (char[]){(char) (has_letter ? hv_run_letter (place) : '\0'), '\0'});
    gtk_widget_set_visible (GTK_WIDGET (candidate->letter), has_letter);
  }
  gtk_label_set_text (self->hint,
                      problem != NULL ? problem->message
                      : path != NULL
                          ? "Changes are measured from A. More runs of other sizes fill the table of scaling."
                          : "Tick or add two or more runs. They may come from different tools.");
  gtk_widget_set_css_classes (GTK_WIDGET (self->hint),
                              (const char *[]){problem != NULL ? "error" : "dim-label", NULL});
  gtk_widget_set_visible (GTK_WIDGET (self->list), self->candidates->len > 0);
  gtk_widget_set_sensitive (self->compare_button, path != NULL);
  gtk_widget_set_sensitive (self->reverse_button, self->ticked->len >= 2);
}

static void
on_toggled (HvCompareDialog *self, GtkCheckButton *check)
{
  Candidate *candidate = g_object_get_data (G_OBJECT (check), "candidate");

  if (!g_ptr_array_remove (self->ticked, candidate))
    g_ptr_array_add (self->ticked, candidate);
  update (self);
}

static GtkWidget *
make_row (Candidate *candidate)
{
  g_autofree char *title = hv_path_dup_title (candidate->path);
  g_autofree char *title_markup = hv_markup_from_text (title);
  g_autofree char *path_markup = hv_markup_from_text (candidate->path);
  AdwActionRow *row =
      g_object_new (ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle", path_markup, "title-lines", 1,
                    "subtitle-lines", 1, "tooltip-markup", path_markup, NULL);

  candidate->check =
      g_object_new (GTK_TYPE_CHECK_BUTTON, "valign", GTK_ALIGN_CENTER, "can-focus", FALSE, NULL);
  candidate->letter = g_object_new (GTK_TYPE_LABEL, "valign", GTK_ALIGN_CENTER, NULL);
  g_object_set_data (G_OBJECT (candidate->check), "candidate", candidate);
  gtk_widget_add_css_class (GTK_WIDGET (candidate->letter), "run-letter");
  adw_action_row_add_prefix (row, GTK_WIDGET (candidate->check));
  adw_action_row_add_suffix (row, GTK_WIDGET (candidate->letter));
  adw_action_row_set_activatable_widget (row, GTK_WIDGET (candidate->check));
  return GTK_WIDGET (row);
}

static Candidate *
offer (HvCompareDialog *self, const char *path)
{
  for (guint i = 0; i < self->candidates->len; i++)
    if (g_str_equal (((Candidate *) self->candidates->pdata[i])->path, path))
      return self->candidates->pdata[i];

  Candidate *candidate = g_new0 (Candidate, 1);
  candidate->path = g_strdup (path);
  g_ptr_array_add (self->candidates, candidate);
  gtk_list_box_append (self->list, make_row (candidate));
  g_signal_connect_object (candidate->check, "toggled", G_CALLBACK (on_toggled), self, G_CONNECT_SWAPPED);
  return candidate;
}

/* A comparison stands for its runs. */
static void
offer_runs (HvCompareDialog *self, const char *path, gboolean tick)
{
  g_auto (GStrv) runs = hv_compared_paths_split (path);

  for (GStrv run = runs; *run != NULL; run++) {
    Candidate *candidate = offer (self, *run);

    if (tick)
      gtk_check_button_set_active (candidate->check, TRUE);
  }
}

static void
on_chooser_response (HvCompareDialog *self, int response)
{
  g_autoptr (GtkFileChooserNative) chooser = g_steal_pointer (&self->chooser);
  g_autoptr (GListModel) files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (chooser));

  for (guint i = 0; response == GTK_RESPONSE_ACCEPT && i < g_list_model_get_n_items (files); i++) {
    g_autoptr (GFile) file = g_list_model_get_item (files, i);

    if (g_file_peek_path (file) != NULL)
      offer_runs (self, g_file_peek_path (file), TRUE);
  }
  gtk_widget_grab_focus (self->compare_button);
}

static void
choose (GtkWidget *widget, const char *action, G_GNUC_UNUSED GVariant *parameter)
{
  HvCompareDialog *self = HV_COMPARE_DIALOG (widget);
  gboolean is_folder = g_str_equal (action, "compare.add-folder");

  if (self->chooser != NULL)
    return;
  self->chooser =
      hv_chooser_show (GTK_WINDOW (self), is_folder ? "Add Folder" : "Add File", "_Add", is_folder);
  g_signal_connect_swapped (self->chooser, "response", G_CALLBACK (on_chooser_response), self);
}

static void
reverse (HvCompareDialog *self)
{
  for (guint i = 1; i < self->ticked->len; i++)
    g_ptr_array_insert (self->ticked, 0, g_ptr_array_remove_index (self->ticked, i));
  update (self);
}

static void
compare (HvCompareDialog *self)
{
  g_autofree char *path = dup_comparison_path (self, NULL);

  gtk_widget_activate_action (GTK_WIDGET (gtk_window_get_transient_for (GTK_WINDOW (self))), "win.open-path",
                              "^ay", path);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
hv_compare_dialog_finalize (GObject *object)
{
  HvCompareDialog *self = HV_COMPARE_DIALOG (object);

  g_clear_object (&self->chooser);
  g_ptr_array_unref (self->ticked);
  g_ptr_array_unref (self->candidates);
  G_OBJECT_CLASS (hv_compare_dialog_parent_class)->finalize (object);
}

static void
hv_compare_dialog_class_init (HvCompareDialogClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hv_compare_dialog_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/compare-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, HvCompareDialog, list);
  gtk_widget_class_bind_template_child (widget_class, HvCompareDialog, hint);
  gtk_widget_class_bind_template_child (widget_class, HvCompareDialog, compare_button);
  gtk_widget_class_bind_template_child (widget_class, HvCompareDialog, reverse_button);
  gtk_widget_class_bind_template_callback (widget_class, compare);
  gtk_widget_class_bind_template_callback (widget_class, reverse);
  gtk_widget_class_install_action (widget_class, "compare.add-folder", NULL, choose);
  gtk_widget_class_install_action (widget_class, "compare.add-file", NULL, choose);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
hv_compare_dialog_init (HvCompareDialog *self)
{
  self->candidates = g_ptr_array_new_with_free_func (candidate_free);
  self->ticked = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
hv_compare_dialog_show (GtkWindow *parent, const char *const *open, const char *current)
{
  HvCompareDialog *self = g_object_new (HV_TYPE_COMPARE_DIALOG, "transient-for", parent, NULL);

  for (const char *const *path = open; *path != NULL; path++)
    offer_runs (self, *path, FALSE);
  /* Of two runs, the one that was opened first is likely the older. */
  for (const char *const *path = open; *path != NULL; path++)
    if (*path == current || (self->candidates->len == 2 && !hv_path_is_comparison (current)))
      offer_runs (self, *path, TRUE);
  update (self);
  gtk_widget_grab_focus (self->compare_button);
  gtk_window_present (GTK_WINDOW (self));
}
