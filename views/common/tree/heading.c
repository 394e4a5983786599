#include "views/common/tree/heading.h"

#include "views/common/widgets.h"

#define TITLE_SCALE 0.92
#define QUALIFIER_SCALE 0.86
#define ARROW_WIDTH 16

struct _HvTreeHeading {
  GtkWidget parent;
  char *title;
  char *qualifier;
  HvSortMark sorted;
};

G_DEFINE_FINAL_TYPE (HvTreeHeading, hv_tree_heading, GTK_TYPE_WIDGET)

static PangoLayout *
create_line (GtkWidget *widget, const char *text, gboolean is_title, int max_width)
{
  PangoLayout *line = gtk_widget_create_pango_layout (widget, text);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_scale_new (is_title ? TITLE_SCALE : QUALIFIER_SCALE));
  if (is_title)
    pango_attr_list_insert (attributes, pango_attr_weight_new (PANGO_WEIGHT_BOLD));
  pango_layout_set_attributes (line, attributes);
  pango_layout_set_single_paragraph_mode (line, TRUE);
  pango_layout_set_auto_dir (line, FALSE);
  pango_layout_set_ellipsize (line, PANGO_ELLIPSIZE_END);
  pango_layout_set_width (line, MAX (max_width, 1) * PANGO_SCALE);
  return line;
}

static PangoRectangle
get_extents (PangoLayout *line)
{
  PangoRectangle extents;

  pango_layout_get_pixel_extents (line, NULL, &extents);
  return extents;
}

static void
paint_arrow (HvTreeHeading *self, GtkSnapshot *snapshot, int x, int y, int height)
{
  if (self->sorted == HV_UNSORTED)
    return;

  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (x, y, ARROW_WIDTH, height));
  GdkRGBA ink = hv_widget_get_foreground (GTK_WIDGET (self));
  double tip = self->sorted == HV_SORTED_DESCENDING ? 2.5 : -2.5;

  cairo_translate (cr, x + ARROW_WIDTH / 2.0, y + height / 2.0);
  cairo_move_to (cr, -4.5, -tip);
  cairo_line_to (cr, 4.5, -tip);
  cairo_line_to (cr, 0, tip);
  gdk_cairo_set_source_rgba (cr, &ink);
  cairo_fill (cr);
  cairo_destroy (cr);
}

static void
hv_tree_heading_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HvTreeHeading *self = HV_TREE_HEADING (widget);
  int width = gtk_widget_get_width (widget), height = gtk_widget_get_height (widget);
  GdkRGBA ink = hv_widget_get_foreground (widget);
  g_autoptr (PangoLayout) title = create_line (widget, self->title, TRUE, width);
  PangoRectangle upper = get_extents (title);

  if (self->qualifier == NULL) {
    hv_snapshot_append_text (snapshot, title, 0, (height - upper.height) / 2, ink);
    paint_arrow (self, snapshot, upper.width, 0, height);
    return;
  }

  g_autoptr (PangoLayout) qualifier =
      create_line (widget, self->qualifier, FALSE, width - (self->sorted != HV_UNSORTED ? ARROW_WIDTH : 0));
  PangoRectangle lower = get_extents (qualifier);

  hv_snapshot_append_text (snapshot, title, width - upper.width, 0, ink);
  ink.alpha *= self->sorted != HV_UNSORTED ? 1 : 0.68F;
  hv_snapshot_append_text (snapshot, qualifier, width - lower.width, height - lower.height, ink);
  paint_arrow (self, snapshot, width - lower.width - ARROW_WIDTH, height - lower.height, lower.height);
}

static void
hv_tree_heading_measure (GtkWidget *widget, GtkOrientation orientation, G_GNUC_UNUSED int for_size,
                         int *minimum, int *natural, G_GNUC_UNUSED int *minimum_baseline,
                         G_GNUC_UNUSED int *natural_baseline)
{
  *minimum = *natural = 0;
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    return;

  g_autoptr (PangoLayout) title = create_line (widget, "0", TRUE, G_MAXINT16);
  g_autoptr (PangoLayout) qualifier = create_line (widget, "0", FALSE, G_MAXINT16);
  *minimum = *natural = get_extents (title).height + get_extents (qualifier).height;
}

static void
hv_tree_heading_finalize (GObject *object)
{
  g_free (HV_TREE_HEADING (object)->title);
  g_free (HV_TREE_HEADING (object)->qualifier);
  G_OBJECT_CLASS (hv_tree_heading_parent_class)->finalize (object);
}

static void
hv_tree_heading_class_init (HvTreeHeadingClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hv_tree_heading_finalize;
  widget_class->snapshot = hv_tree_heading_snapshot;
  widget_class->measure = hv_tree_heading_measure;
  gtk_widget_class_set_css_name (widget_class, "heading");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_COLUMN_HEADER);
}

static void
hv_tree_heading_init (HvTreeHeading *self)
{
  gtk_widget_set_can_target (GTK_WIDGET (self), FALSE);
}

void
hv_tree_heading_set (HvTreeHeading *self, const char *title, const char *qualifier, HvSortMark sorted)
{
  static const char *const descriptions[] = {
      [HV_UNSORTED] = "",
      [HV_SORTED_ASCENDING] = "sorted ascending",
      [HV_SORTED_DESCENDING] = "sorted descending",
  };

  if (g_strcmp0 (title, self->title) == 0 && g_strcmp0 (qualifier, self->qualifier) == 0 &&
      sorted == self->sorted)
    return;
  g_free (self->title);
  g_free (self->qualifier);
  self->title = g_strdup (title);
  self->qualifier = g_strdup (qualifier);
  self->sorted = sorted;

  g_autofree char *label = g_strjoin (" ", title, qualifier, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, descriptions[sorted], -1);
  gtk_widget_set_css_classes (GTK_WIDGET (self),
                              (const char *[]){sorted != HV_UNSORTED ? "sorted" : NULL, NULL});
  gtk_widget_queue_draw (GTK_WIDGET (self));
}
