#include "views/source/cost-gutter.h"

#include "db/comparison/comparison.h"
#include "views/chart/change-color.h"
#include "views/chart/palette.h"
#include "views/common/widgets.h"

#include <math.h>
#include <stdlib.h>

#define PADDING 6

struct _HvCostGutter {
  GtkSourceGutterRenderer parent;
  GArray *costs;
  double total;
  double hottest;
  char *unit;
  gboolean is_difference; /* between two runs */
  int percent_width;
};

G_DEFINE_FINAL_TYPE (HvCostGutter, hv_cost_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static int
compare_line (const void *key, const void *element)
{
  guint32 line = *(const guint32 *) key;
  const HvLineCost *cost = element;

  return (line > cost->line) - (line < cost->line);
}

const HvLineCost *
hv_cost_gutter_find_line (HvCostGutter *self, guint32 line)
{
  if (self->costs == NULL || self->costs->len == 0)
    return NULL;
  return bsearch (&line, self->costs->data, self->costs->len, sizeof (HvLineCost), compare_line);
}

static gboolean
has_cost (const HvLineCost *cost)
{
  return cost != NULL && cost->value != 0 && !isnan (cost->value);
}

static HvNumberText
format_value (HvCostGutter *self, double value)
{
  return self->is_difference ? hv_format_difference (value, self->unit) : hv_format_value (value, self->unit);
}

static HvNumberText
format_share (HvCostGutter *self, double value)
{
  return self->is_difference ? hv_format_signed_percent (value / self->total)
                             : hv_format_percent (value / self->total);
}

char *
hv_cost_gutter_describe_line (HvCostGutter *self, guint32 line)
{
  const HvLineCost *cost = hv_cost_gutter_find_line (self, line);

  if (!has_cost (cost))
    return NULL;

  HvNumberText value = format_value (self, cost->value);
  HvNumberText percent = format_share (self, cost->value);
  return percent.text[0] != '\0' ? g_strdup_printf ("%s (%s)", value.text, percent.text)
                                 : g_strdup (value.text);
}

static int
measure_text (HvCostGutter *self, const char *text)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  int width;

  pango_layout_get_pixel_size (layout, &width, NULL);
  return width;
}

static void
draw_text (HvCostGutter *self, GtkSnapshot *snapshot, const char *text, graphene_rect_t box, HvColor color)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  int width;
  int height;

  pango_layout_get_pixel_size (layout, &width, &height);
  hv_snapshot_append_text (snapshot, layout, (int) box.size.width - width - PADDING,
                           (int) floorf (box.origin.y + (box.size.height - (float) height) / 2),
                           hv_color_to_rgba (color, 1));
}

static void
hv_cost_gutter_snapshot_line (GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                              GtkSourceGutterLines *lines, guint line)
{
  HvCostGutter *self = HV_COST_GUTTER (renderer);
  const HvLineCost *cost = hv_cost_gutter_find_line (self, line + 1);
  int y;
  int height;

  if (!has_cost (cost))
    return;
  gtk_source_gutter_lines_get_line_yrange (lines, line, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &y,
                                           &height);

  graphene_rect_t box =
      GRAPHENE_RECT_INIT (0, (float) y, (float) gtk_widget_get_width (GTK_WIDGET (self)), (float) height);
  const HvTheme *theme = hv_theme_get (hv_theme_is_dark ());
  HvColor heat = self->is_difference ? hv_change_fill (theme, cost->value / self->hottest)
                                     : hv_palette_heat (theme, fabs (cost->value) / self->hottest);
  GdkRGBA background = hv_color_to_rgba (heat, 1);

  gtk_snapshot_append_color (snapshot, &background, &box);
  draw_text (self, snapshot, format_share (self, cost->value).text, box, hv_color_text_on (heat));
  box.size.width -= (float) self->percent_width;
  draw_text (self, snapshot, format_value (self, cost->value).text, box, hv_color_text_on (heat));
}

void
hv_cost_gutter_set_costs (HvCostGutter *self, GArray *costs, double total, const char *unit,
                          gboolean is_difference)
{
  HvNumberText longest = {"000 ms"};

  g_clear_pointer (&self->costs, g_array_unref);
  self->costs = costs != NULL ? g_array_ref (costs) : NULL;
  self->total = total;
  self->is_difference = is_difference;
  self->hottest = 0;
  g_free (self->unit);
  self->unit = g_strdup (unit);
  for (guint i = 0; costs != NULL && i < costs->len; i++) {
    double value = g_array_index (costs, HvLineCost, i).value;
    HvNumberText text = format_value (self, value);

    self->hottest = fmax (self->hottest, fabs (value));
    if (g_utf8_strlen (text.text, -1) > g_utf8_strlen (longest.text, -1))
      longest = text;
  }

  self->percent_width =
      isnan (total) ? 0 : measure_text (self, is_difference ? "+100.0%" : "100.0%") + PADDING;
  gtk_widget_set_size_request (GTK_WIDGET (self),
                               measure_text (self, longest.text) + self->percent_width + 2 * PADDING, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
hv_cost_gutter_finalize (GObject *object)
{
  HvCostGutter *self = HV_COST_GUTTER (object);

  g_clear_pointer (&self->costs, g_array_unref);
  g_free (self->unit);
  G_OBJECT_CLASS (hv_cost_gutter_parent_class)->finalize (object);
}

static void
hv_cost_gutter_class_init (HvCostGutterClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hv_cost_gutter_finalize;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (class)->snapshot_line = hv_cost_gutter_snapshot_line;
}

static void
hv_cost_gutter_init (HvCostGutter *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "cost-gutter");
}
