#include "views/metrics/derive-dialog.h"

#include "base/error.h"
#include "base/units.h"
#include "db/formula.h"
#include "views/common/access.h"
#include "views/common/widgets.h"

/* No name that a user gives starts with a blank. */
#define TRIAL_NAME " trial"

struct _HvDeriveDialog {
  AdwWindow parent;
  HvRun *run;
  HvDb *db;
  HvMetricId edited;

  GtkButton *accept_button;
  GtkEditable *name;
  GtkEditable *formula;
  GtkEditable *unit;
  GtkLabel *status;
  GtkListBox *operands;
};

G_DEFINE_FINAL_TYPE (HvDeriveDialog, hv_derive_dialog, ADW_TYPE_WINDOW)

static char *
dup_text (GtkEditable *entry)
{
  return g_strstrip (g_strdup (gtk_editable_get_text (entry)));
}

/* The user's metrics are made again in their order, so one cannot name itself or a later one. */
static gboolean
check_order (HvDeriveDialog *self, const char *text, GError **error)
{
  g_autoptr (HvFormula) formula = hv_formula_parse (text, error);
  guint n;

  if (formula == NULL)
    return FALSE;

  const HvOperand *operands = hv_formula_get_operands (formula, &n);
  for (guint i = 0; i < n; i++) {
    HvMetricId id = hv_db_find_metric (self->db, operands[i].name, NULL);

    if (id != HV_NONE && id >= self->edited)
      return hv_fail (error, HV_ERROR_INVALID, "a formula can only use metrics made before its own");
  }
  return TRUE;
}

static void
show_status (HvDeriveDialog *self, const char *text, gboolean is_error)
{
  g_autofree char *sentence = g_strdup (text);
  const char *classes[] = {is_error ? "error" : "dim-label", NULL};

  sentence[0] = g_ascii_toupper (sentence[0]);
  gtk_label_set_text (self->status, sentence);
  gtk_widget_set_css_classes (GTK_WIDGET (self->status), classes);
}

static void
show_result (HvDeriveDialog *self, HvDb *trial)
{
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (trial, &n);
  HvNumberText total = hv_format_value (metrics[n - 1].total, metrics[n - 1].unit);
  g_autofree char *text =
      g_strconcat ("Whole run: ", total.text[0] != '\0' ? total.text : "not defined", NULL);

  show_status (self, text, FALSE);
}

/* Deriving reads nothing from the file, so this is quick enough for each key. */
static void
check (HvDeriveDialog *self)
{
  g_autofree char *name = dup_text (self->name);
  g_autofree char *unit = dup_text (self->unit);
  const char *formula = gtk_editable_get_text (self->formula);
  g_autoptr (GError) error = NULL;
  g_autoptr (HvDb) trial = NULL;

  if (*formula != '\0' && check_order (self, formula, &error))
    trial = hv_db_derive (self->db, self->edited == HV_NONE && *name != '\0' ? name : TRIAL_NAME, formula,
                          *unit != '\0' ? unit : NULL, &error);
  if (trial != NULL)
    show_result (self, trial);
  else
    show_status (self, error != NULL ? error->message : "Type a formula, or pick metrics from the list",
                 error != NULL);
  gtk_widget_set_sensitive (GTK_WIDGET (self->accept_button), trial != NULL);
}

/* A metric that was given no name is called by its formula. */
static void
accept (HvDeriveDialog *self)
{
  g_autofree char *name = dup_text (self->name);
  g_autofree char *formula = dup_text (self->formula);
  g_autofree char *unit = dup_text (self->unit);
  g_autofree char *fallback = g_strconcat ("=", formula, NULL);

  hv_run_add_metric (self->run, *name != '\0' ? name : fallback, formula, *unit != '\0' ? unit : NULL);
  gtk_window_close (GTK_WINDOW (self));
}

static void
insert_operand (HvDeriveDialog *self, GtkWidget *row)
{
  g_autofree char *quoted = hv_formula_quote (gtk_widget_get_name (row));
  int position = gtk_editable_get_position (self->formula);

  gtk_editable_insert_text (self->formula, quoted, -1, &position);
  gtk_widget_grab_focus (GTK_WIDGET (self->formula));
  gtk_editable_set_position (self->formula, position);
}

static GtkWidget *
make_operand_row (const HvMetric *metric)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *title =
      g_object_new (GTK_TYPE_LABEL, "label", g_str_equal (metric->title, metric->name) ? "" : metric->title,
                    "xalign", 1.0, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);

  gtk_widget_add_css_class (title, "dim-label");
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", metric->name, "ellipsize",
                                               PANGO_ELLIPSIZE_END, NULL));
  gtk_box_append (GTK_BOX (box), title);

  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "name", metric->name, "child", box, NULL);
  hv_widget_set_label (row, metric->name);
  return row;
}

static void
hv_derive_dialog_finalize (GObject *object)
{
  HvDeriveDialog *self = HV_DERIVE_DIALOG (object);

  hv_db_unref (self->db);
  g_object_unref (self->run);
  G_OBJECT_CLASS (hv_derive_dialog_parent_class)->finalize (object);
}

static void
hv_derive_dialog_class_init (HvDeriveDialogClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hv_derive_dialog_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/derive-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, HvDeriveDialog, accept_button);
  gtk_widget_class_bind_template_child (widget_class, HvDeriveDialog, name);
  gtk_widget_class_bind_template_child (widget_class, HvDeriveDialog, formula);
  gtk_widget_class_bind_template_child (widget_class, HvDeriveDialog, unit);
  gtk_widget_class_bind_template_child (widget_class, HvDeriveDialog, status);
  gtk_widget_class_bind_template_child (widget_class, HvDeriveDialog, operands);
  gtk_widget_class_bind_template_callback (widget_class, check);
  gtk_widget_class_bind_template_callback (widget_class, accept);
  gtk_widget_class_bind_template_callback (widget_class, insert_operand);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
hv_derive_dialog_init (HvDeriveDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  hv_list_take_one_tab_stop (self->operands);
}

void
hv_derive_dialog_present (GtkWidget *parent, HvRun *run, HvMetricId edited)
{
  HvDeriveDialog *self =
      g_object_new (HV_TYPE_DERIVE_DIALOG, "transient-for", gtk_widget_get_root (parent), NULL);
  guint32 n;
  const HvMetric *metrics = hv_db_get_metrics (hv_run_get_db (run), &n);

  self->run = g_object_ref (run);
  self->db = hv_db_ref (hv_run_get_db (run));
  self->edited = edited;
  for (HvMetricId m = 0; m < MIN (n, edited); m++)
    if (!metrics[m].hidden && !metrics[m].empty)
      gtk_list_box_append (self->operands, make_operand_row (&metrics[m]));
  if (edited != HV_NONE) {
    gtk_editable_set_text (self->name, metrics[edited].name);
    gtk_editable_set_text (self->formula, metrics[edited].formula);
    gtk_editable_set_text (self->unit, metrics[edited].unit);
    gtk_widget_set_sensitive (GTK_WIDGET (self->name), FALSE);
    gtk_button_set_label (self->accept_button, "Change");
  }
  check (self);
  gtk_widget_grab_focus (GTK_WIDGET (edited != HV_NONE ? self->formula : self->name));
  gtk_window_present (GTK_WINDOW (self));
}
