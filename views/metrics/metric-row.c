#include "views/metrics/metric-row.h"

#include "base/units.h"
#include "views/common/widgets.h"

#include <math.h>

#define INDENT 12
#define EXPANDER_WIDTH 20
#define BAR_HEIGHT 2

struct _HvMetricRow {
  GtkListBoxRow parent;
  HvMetricId metric;
  double share;
  GtkWidget *expander; /* NULL for a leaf */
  GtkLabel *title;
  GtkLabel *value;
};

G_DEFINE_FINAL_TYPE (HvMetricRow, hv_metric_row, GTK_TYPE_LIST_BOX_ROW)

/* The bar lies under the value, so the bars of all rows have one scale. */
static void
hv_metric_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HvMetricRow *self = HV_METRIC_ROW (widget);
  GdkRGBA color = hv_widget_get_theme_color (widget, "accent_bg_color");
  graphene_rect_t bar;

  GTK_WIDGET_CLASS (hv_metric_row_parent_class)->snapshot (widget, snapshot);
  if (!(self->share > 0) || !gtk_widget_compute_bounds (GTK_WIDGET (self->value), widget, &bar))
    return;

  float width = ceilf (bar.size.width * (float) MIN (self->share, 1));
  gtk_snapshot_append_color (snapshot, &color,
                             &GRAPHENE_RECT_INIT (bar.origin.x + bar.size.width - width,
                                                  (float) gtk_widget_get_height (widget) - BAR_HEIGHT - 1,
                                                  width, BAR_HEIGHT));
}

static void
hv_metric_row_class_init (HvMetricRowClass *class)
{
  GTK_WIDGET_CLASS (class)->snapshot = hv_metric_row_snapshot;
}

static void
hv_metric_row_init (HvMetricRow *self)
{
  self->title = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "hexpand", TRUE, "ellipsize",
                              PANGO_ELLIPSIZE_END, "single-line-mode", TRUE, NULL);
  self->value = g_object_new (GTK_TYPE_LABEL, "xalign", 1.0, "width-chars", 7, "margin-start", 4, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->value), "numeric");
}

static char *
dup_tooltip (const HvMetric *metric)
{
  GString *text = g_string_new (metric->title);

  if (!g_str_equal (metric->title, metric->name))
    g_string_append_printf (text, " (%s)", metric->name);
  if (*metric->description != '\0' && !g_str_equal (metric->description, metric->title))
    g_string_append_printf (text, "\n%s", metric->description);
  return g_string_free (text, FALSE);
}

HvMetricRow *
hv_metric_row_new (const HvMetric *metric, HvMetricId id, guint depth, gboolean expandable)
{
  HvMetricRow *self = g_object_new (HV_TYPE_METRIC_ROW, NULL);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0));
  g_autofree char *tooltip = dup_tooltip (metric);

  self->metric = id;
  gtk_label_set_text (self->title, metric->title);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), tooltip);
  gtk_widget_set_margin_start (GTK_WIDGET (box),
                               (int) MIN (depth, 10) * INDENT + (expandable ? 0 : EXPANDER_WIDTH));
  if (expandable) {
    g_autofree char *label = g_strconcat ("Parts of ", metric->title, NULL);

    self->expander = hv_icon_button_new ("pan-end-symbolic", label);
    gtk_widget_set_focusable (self->expander, FALSE);
    gtk_widget_set_size_request (self->expander, EXPANDER_WIDTH, -1);
    gtk_actionable_set_action_target (GTK_ACTIONABLE (self->expander), "u", id);
    gtk_actionable_set_action_name (GTK_ACTIONABLE (self->expander), "metrics.toggle");
    gtk_box_append (box, self->expander);
  }
  gtk_box_append (box, GTK_WIDGET (self->title));
  gtk_box_append (box, GTK_WIDGET (self->value));
  gtk_list_box_row_set_child (GTK_LIST_BOX_ROW (self), GTK_WIDGET (box));
  return self;
}

HvMetricId
hv_metric_row_get_metric (HvMetricRow *self)
{
  return self->metric;
}

gboolean
hv_metric_row_is_expandable (HvMetricRow *self)
{
  return self->expander != NULL;
}

void
hv_metric_row_show (HvMetricRow *self, gboolean expanded, const char *value, double share)
{
  HvNumberText percent = hv_format_percent (share);
  g_autofree char *label = g_strdup_printf ("%s, %s%s%s", gtk_label_get_text (self->title), value,
                                            percent.text[0] != '\0' ? ", " : "", percent.text);

  self->share = share;
  gtk_label_set_text (self->value, value);
  hv_widget_set_label (self, label);
  if (self->expander != NULL) {
    gtk_button_set_icon_name (GTK_BUTTON (self->expander),
                              expanded ? "pan-down-symbolic" : "pan-end-symbolic");
    gtk_accessible_update_state (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_STATE_EXPANDED, expanded, -1);
  }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}
