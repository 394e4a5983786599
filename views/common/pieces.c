#include "views/common/pieces.h"

#include "views/chart/color.h"
#include "views/common/widgets.h"

#include <math.h>

#define TRACK_OPACITY 0.1
#define GAP 2

static GtkWidget *
set_classes (GtkWidget *widget, const char *classes)
{
  g_auto (GStrv) names = g_strsplit (classes, " ", -1);

  for (GStrv name = names; *name != NULL; name++)
    gtk_widget_add_css_class (widget, *name);
  return widget;
}

GtkWidget *
hv_piece_label_new (const char *text, const char *classes)
{
  return set_classes (g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                                    PANGO_ELLIPSIZE_END, "single-line-mode", TRUE, NULL),
                      classes);
}

/* So that no line ends between a number and its unit. */
static char *
dup_with_units_bound (const char *text)
{
  g_autoptr (GRegex) gap = g_regex_new ("(?<=\\d) (?=([nµm]?s|[kMGT]?B)\\b)", 0, 0, NULL);
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  return g_regex_replace_literal (gap, valid, -1, 0, "\u00a0", 0, NULL);
}

GtkWidget *
hv_piece_paragraph_new (const char *text, const char *classes)
{
  g_autofree char *bound = dup_with_units_bound (text);

  return set_classes (g_object_new (GTK_TYPE_LABEL, "label", bound, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                                    PANGO_WRAP_WORD_CHAR, "selectable", TRUE, "can-focus", FALSE, NULL),
                      classes);
}

GtkWidget *
hv_piece_number_new (const char *text, const char *classes, GtkSizeGroup *column)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 1.0, NULL);

  gtk_widget_add_css_class (label, "numeric");
  if (column != NULL)
    gtk_size_group_add_widget (column, label);
  return set_classes (label, classes);
}

GtkBox *
hv_piece_box_new (GtkOrientation orientation, int spacing, const char *classes)
{
  return GTK_BOX (set_classes (gtk_box_new (orientation, spacing), classes));
}

/* Blue and orange, which colour-blind users tell apart too. */
static HvColor
get_color (HvTone tone)
{
  static const HvColor light[] = {HV_RGB (0x7d8899), HV_RGB (0x3584e4), HV_RGB (0xf0812c), HV_RGB (0xa679c2)};
  static const HvColor dark[] = {HV_RGB (0x98a3b3), HV_RGB (0x62a0ea), HV_RGB (0xf59a4e), HV_RGB (0xb88fd1)};

  return (hv_theme_is_dark () ? dark : light)[tone];
}

static void
draw_bar (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const GArray *parts = data;
  GdkRGBA track = hv_widget_get_foreground (GTK_WIDGET (area));
  double radius = height / 2.0, left = 0;

  cairo_arc (cr, radius, radius, radius, G_PI / 2, 3 * G_PI / 2);
  cairo_arc (cr, width - radius, radius, radius, -G_PI / 2, G_PI / 2);
  cairo_clip (cr);
  cairo_set_source_rgba (cr, track.red, track.green, track.blue, TRACK_OPACITY);
  cairo_paint (cr);
  for (guint i = 0; i < parts->len; i++) {
    const HvBarPart *part = &g_array_index (parts, HvBarPart, i);
    HvColor color = get_color (part->tone);
    double length = fmin (fmax (part->share, 0), 1) * width;
    double gap = left > 0 && length > 2 * GAP ? GAP : 0;

    cairo_set_source_rgb (cr, color.red, color.green, color.blue);
    cairo_rectangle (cr, round (left) + gap, 0, ceil (length) - gap, height);
    cairo_fill (cr);
    left += length;
  }
}

GtkWidget *
hv_piece_bar_new (const HvBarPart *parts, guint n, int width, int height)
{
  GtkWidget *area =
      g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", width, "content-height", height, "valign",
                    GTK_ALIGN_CENTER, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  GArray *copy = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (HvBarPart)), parts, n);

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (area), draw_bar, copy, (GDestroyNotify) g_array_unref);
  return area;
}
