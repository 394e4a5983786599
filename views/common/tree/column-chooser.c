#include "views/common/tree/column-chooser.h"

#include "views/common/tree/columns.h"
#include "views/common/widgets.h"

/* Seven widgets a row: with many more, the popover would be slow to open. */
#define MAX_ROWS 60
#define CHECK_WIDTH 58

struct _HvColumnChooser {
  GtkPopover parent;
  HvRun *run;
  GtkEditable *search;
  GtkBox *headings;
  GtkBox *rows;
  GtkCheckButton *exclusive;
};

G_DEFINE_FINAL_TYPE (HvColumnChooser, hv_column_chooser, GTK_TYPE_POPOVER)

/* Statistics take the flavour that is chosen below the list. */
static const struct {
  const char *heading;
  HvStatistic statistic;
  HvFlavour flavour;
} kinds[] = {
    {"Incl.", HV_STATISTIC_TOTAL, HV_INCLUSIVE},
    {"Excl.", HV_STATISTIC_TOTAL, HV_EXCLUSIVE},
    {"Min", HV_STATISTIC_MIN},
    {"Mean", HV_STATISTIC_MEAN},
    {"Max", HV_STATISTIC_MAX},
    {"Std dev", HV_STATISTIC_STDDEV},
    {"Imbal.", HV_STATISTIC_IMBALANCE},
};

static void
on_toggled (GtkCheckButton *check, HvColumnChooser *self)
{
  hv_columns_set_shown (hv_columns_get_for_run (self->run), g_object_get_data (G_OBJECT (check), "column"),
                        gtk_check_button_get_active (check));
}

static GtkWidget *
create_check (HvColumnChooser *self, HvColumn column, gboolean possible)
{
  g_autofree char *title = hv_column_dup_title (&column, hv_run_get_db (self->run));
  gboolean shown = hv_columns_find (hv_columns_get_for_run (self->run), &column) != HV_NONE;
  GtkWidget *check = g_object_new (GTK_TYPE_CHECK_BUTTON, "active", shown, "sensitive", possible || shown,
                                   "halign", GTK_ALIGN_CENTER, NULL);

  hv_widget_set_label (check, title);
  g_object_set_data_full (G_OBJECT (check), "column", g_memdup2 (&column, sizeof column), g_free);
  g_signal_connect (check, "toggled", G_CALLBACK (on_toggled), self);
  return g_object_new (ADW_TYPE_BIN, "child", check, "width-request", CHECK_WIDTH, NULL);
}

static void
add_row (HvColumnChooser *self, const char *title, const HvMetric *metric, HvMeasure measure)
{
  GtkBox *row = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0));
  HvFlavour chosen = gtk_check_button_get_active (self->exclusive) ? HV_EXCLUSIVE : HV_INCLUSIVE;

  gtk_box_append (row, g_object_new (GTK_TYPE_LABEL, "label", title, "tooltip-text", metric->name, "xalign",
                                     0.0, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "width-chars",
                                     24, "max-width-chars", 24, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++) {
    gboolean is_total = kinds[i].statistic == HV_STATISTIC_TOTAL;

    measure.flavour = is_total ? kinds[i].flavour : chosen;
    gtk_box_append (
        row, create_check (self, (HvColumn){measure, kinds[i].statistic}, is_total || metric->by_location));
  }
  gtk_box_append (self->rows, GTK_WIDGET (row));
}

/* A metric less its children has a row only while it has a column, so that the column can be taken away. */
static gboolean
has_own_column (HvColumnChooser *self, HvMetricId metric)
{
  return hv_columns_find_measure (hv_columns_get_for_run (self->run), (HvMeasure){metric, .own = TRUE}) !=
         HV_NONE;
}

static void
add_remark (HvColumnChooser *self, const char *text)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "margin-top", 6, "margin-bottom", 6, NULL);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_box_append (self->rows, label);
}

static void
fill (HvColumnChooser *self)
{
  guint32 n, n_matches = 0;
  const HvMetric *metrics = hv_db_get_metrics (hv_run_get_db (self->run), &n);
  const char *search = gtk_editable_get_text (self->search);

  hv_box_clear (self->rows);
  for (HvMetricId id = 0; id < n; id++) {
    const HvMetric *metric = &metrics[id];
    g_autofree char *title = metric->parent != HV_NONE
                                 ? g_strconcat (metrics[metric->parent].title, " › ", metric->title, NULL)
                                 : g_strdup (metric->title);
    g_autofree char *own_title = g_strconcat (title, ", own", NULL);
    gboolean is_shown =
        hv_columns_find_measure (hv_columns_get_for_run (self->run), (HvMeasure){id}) != HV_NONE;

    if ((!hv_metric_is_listed (metric) && !is_shown) ||
        (strcasestr (title, search) == NULL && strcasestr (metric->name, search) == NULL) ||
        ++n_matches > MAX_ROWS)
      continue;
    add_row (self, title, metric, (HvMeasure){id});
    if (has_own_column (self, id))
      add_row (self, own_title, metric, (HvMeasure){id, .own = TRUE});
  }

  g_autofree char *more = g_strdup_printf ("%u more: search to list them", n_matches - MAX_ROWS);
  if (n_matches == 0 || n_matches > MAX_ROWS)
    add_remark (self, n_matches == 0 ? "No such metric has values" : more);
}

static void
keep_only_selected (HvColumnChooser *self)
{
  hv_columns_keep_only_selected (hv_columns_get_for_run (self->run));
  fill (self);
}

static void
reset (HvColumnChooser *self)
{
  hv_columns_reset (hv_columns_get_for_run (self->run));
  fill (self);
}

static void
hv_column_chooser_show (GtkWidget *widget)
{
  fill (HV_COLUMN_CHOOSER (widget));
  GTK_WIDGET_CLASS (hv_column_chooser_parent_class)->show (widget);
}

static void
hv_column_chooser_finalize (GObject *object)
{
  g_object_unref (HV_COLUMN_CHOOSER (object)->run);
  G_OBJECT_CLASS (hv_column_chooser_parent_class)->finalize (object);
}

static void
hv_column_chooser_class_init (HvColumnChooserClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hv_column_chooser_finalize;
  widget_class->show = hv_column_chooser_show;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/column-chooser.ui");
  gtk_widget_class_bind_template_child (widget_class, HvColumnChooser, search);
  gtk_widget_class_bind_template_child (widget_class, HvColumnChooser, headings);
  gtk_widget_class_bind_template_child (widget_class, HvColumnChooser, rows);
  gtk_widget_class_bind_template_child (widget_class, HvColumnChooser, exclusive);
  gtk_widget_class_bind_template_callback (widget_class, fill);
  gtk_widget_class_bind_template_callback (widget_class, keep_only_selected);
  gtk_widget_class_bind_template_callback (widget_class, reset);
  gtk_widget_class_bind_template_callback (widget_class, hv_widget_close_popover);
}

static void
hv_column_chooser_init (HvColumnChooser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    gtk_box_append (self->headings, g_object_new (GTK_TYPE_LABEL, "label", kinds[i].heading, "width-request",
                                                  CHECK_WIDTH, NULL));
}

GtkWidget *
hv_column_chooser_new (HvRun *run)
{
  HvColumnChooser *self = g_object_new (HV_TYPE_COLUMN_CHOOSER, NULL);

  self->run = g_object_ref (run);
  g_signal_connect_object (run, "metrics-changed", G_CALLBACK (gtk_popover_popdown), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
