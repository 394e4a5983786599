#include "app/export-button.h"

#include "app/export-task.h"
#include "db/comparison/comparison.h"
#include "views/common/asker.h"
#include "views/common/widgets.h"

typedef struct {
  HvTaskKind kind;
  const HvExportOffer *offer;
  char *file_name;
} Choice;

struct _HvExportButton {
  AdwBin parent;
  HvRun *run;
  HvAsker *asker;
  GPtrArray *offers; /* as of when the menu last opened */
  GArray *choices;
  HvExportTask *task; /* while its file is being chosen */
  GtkFileChooserNative *chooser;

  GtkMenuButton *button;
  GtkWidget *progress;
};

G_DEFINE_FINAL_TYPE (HvExportButton, hv_export_button, ADW_TYPE_BIN)

static void
clear_choice (gpointer data)
{
  g_free (((Choice *) data)->file_name);
}

static void
add_choice (HvExportButton *self, GMenu *section, const char *label, Choice choice)
{
  g_autofree char *action = g_strdup_printf ("export.choose(%u)", self->choices->len);

  g_menu_append (section, label, action);
  g_array_append_val (self->choices, choice);
}

static void
add_offer (HvExportButton *self, GMenu *menu, const HvExportOffer *offer)
{
  static const char *const pictures[][2] = {{"PNG", ".png"}, {"SVG", ".svg"}, {"PDF", ".pdf"}};
  g_autoptr (GMenu) section = g_menu_new ();

  if (offer->profile != NULL || offer->sql != NULL) {
    g_autofree char *label = g_strconcat (offer->title, " as CSV…", NULL);

    add_choice (self, section, label,
                (Choice){offer->sql != NULL ? HV_TASK_QUERY_CSV : HV_TASK_TREE_CSV, offer,
                         g_strconcat (offer->name, ".csv", NULL)});
  }
  for (gsize i = 0; offer->draw != NULL && i < G_N_ELEMENTS (pictures); i++) {
    g_autofree char *label = g_strdup_printf ("%s as %s…", offer->title, pictures[i][0]);

    add_choice (self, section, label,
                (Choice){HV_TASK_PICTURE, offer, g_strconcat (offer->name, pictures[i][1], NULL)});
  }
  g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
}

/* Tables, then pictures from the widest down: what fills the window comes before a side pane. */
static gint
compare_offers (gconstpointer first, gconstpointer second)
{
  const HvExportOffer *a = *(HvExportOffer *const *) first;
  const HvExportOffer *b = *(HvExportOffer *const *) second;

  return a->draw != NULL && b->draw != NULL ? b->width - a->width : (a->draw != NULL) - (b->draw != NULL);
}

static void
make_menu (GtkMenuButton *button, gpointer data)
{
  HvExportButton *self = data;
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) whole = g_menu_new ();

  g_array_set_size (self->choices, 0);
  g_clear_pointer (&self->offers, g_ptr_array_unref);
  self->offers = hv_exportable_collect_offers (GTK_WIDGET (self));
  g_ptr_array_sort (self->offers, compare_offers);
  for (guint i = 0; i < self->offers->len; i++)
    add_offer (self, menu, self->offers->pdata[i]);
  if (hv_db_count_compared_runs (hv_run_get_db (self->run)) == 0)
    add_choice (self, whole, "Summary as Text…", (Choice){HV_TASK_SUMMARY, NULL, g_strdup ("summary.txt")});
  add_choice (self, whole, "Profile for KCachegrind…",
              (Choice){HV_TASK_CALLGRIND, NULL, g_strdup ("callgrind.out")});
  add_choice (self, whole, "Folded Stacks…", (Choice){HV_TASK_FOLDED, NULL, g_strdup ("stacks.folded")});
  if (hv_run_get_trace_info (self->run)->present)
    add_choice (self, whole, hv_run_has_range (self->run) ? "Range as Chrome Trace…" : "Chrome Trace…",
                (Choice){HV_TASK_CHROME, NULL, g_strdup ("trace.json")});
  g_menu_append_section (menu, NULL, G_MENU_MODEL (whole));
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static void
deliver (gpointer owner, gpointer answer, const GError *error)
{
  HvExportButton *self = owner;
  g_autofree char *message = answer;

  gtk_widget_set_visible (self->progress, hv_asker_is_busy (self->asker));
  if (message != NULL)
    hv_run_toast (self->run, "%s", message);
  else
    hv_run_report_error (self->run, error);
}

static void
on_file_chosen (HvExportButton *self, int response)
{
  static const HvQuestionKind kind = {hv_export_task_run, deliver, hv_export_task_free, g_free};
  g_autoptr (GtkFileChooserNative) chooser = g_steal_pointer (&self->chooser);
  g_autoptr (GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (GTK_FILE_CHOOSER (chooser)) : NULL;

  if (file != NULL && (self->task->path = g_file_get_path (file)) == NULL)
    hv_run_toast (self->run, "Only a local file can be written");
  if (self->task->path != NULL) {
    hv_asker_ask (self->asker, &kind, g_steal_pointer (&self->task));
    gtk_widget_set_visible (self->progress, TRUE);
  }
  g_clear_pointer (&self->task, hv_export_task_free);
}

static void
choose (GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *index)
{
  HvExportButton *self = HV_EXPORT_BUTTON (widget);
  const Choice *choice = &g_array_index (self->choices, Choice, g_variant_get_int32 (index));

  if (self->chooser != NULL)
    return;
  self->task = g_new (HvExportTask, 1);
  *self->task = (HvExportTask){.kind = choice->kind,
                               .profile = hv_profile_ref (hv_run_get_profile (self->run)),
                               .metric = hv_run_get_measure (self->run).metric,
                               .dark = hv_theme_is_dark (),
                               .offers = g_ptr_array_ref (self->offers),
                               .offer = choice->offer};
  self->chooser = gtk_file_chooser_native_new ("Export", GTK_WINDOW (gtk_widget_get_root (widget)),
                                               GTK_FILE_CHOOSER_ACTION_SAVE, "_Export", NULL);
  gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (self->chooser), choice->file_name);
  g_signal_connect_object (self->chooser, "response", G_CALLBACK (on_file_chosen), self, G_CONNECT_SWAPPED);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (self->chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (self->chooser));
}

static void
cancel (HvExportButton *self)
{
  hv_asker_cancel (self->asker);
  gtk_widget_set_visible (self->progress, FALSE);
}

static void
hv_export_button_dispose (GObject *object)
{
  HvExportButton *self = HV_EXPORT_BUTTON (object);

  g_clear_pointer (&self->asker, hv_asker_free);
  g_clear_object (&self->chooser);
  g_clear_pointer (&self->task, hv_export_task_free);
  g_clear_pointer (&self->choices, g_array_unref);
  g_clear_pointer (&self->offers, g_ptr_array_unref);
  g_clear_object (&self->run);
  G_OBJECT_CLASS (hv_export_button_parent_class)->dispose (object);
}

static void
hv_export_button_class_init (HvExportButtonClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_export_button_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/export-button.ui");
  gtk_widget_class_bind_template_child (widget_class, HvExportButton, button);
  gtk_widget_class_bind_template_child (widget_class, HvExportButton, progress);
  gtk_widget_class_bind_template_callback (widget_class, cancel);
  gtk_widget_class_install_action (widget_class, "export.choose", "i", choose);
}

static void
hv_export_button_init (HvExportButton *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->asker = hv_asker_new_serial (self);
  self->choices = g_array_new (FALSE, FALSE, sizeof (Choice));
  g_array_set_clear_func (self->choices, clear_choice);
  gtk_menu_button_set_create_popup_func (self->button, make_menu, self, NULL);
}

GtkWidget *
hv_export_button_new (HvRun *run)
{
  HvExportButton *self = g_object_new (HV_TYPE_EXPORT_BUTTON, NULL);

  self->run = g_object_ref (run);
  return GTK_WIDGET (self);
}
