#include "views/common/tree/row.h"

#include "db/outline/figures.h"
#include "views/chart/change-color.h"
#include "views/chart/palette.h"
#include "views/common/tree/row-text.h"
#include "views/common/widgets.h"

#include <math.h>

#define PADDING 8
#define MARK_WIDTH 16

struct _HvTreeRow {
  GtkWidget parent;
  const HvTreeLayout *layout;
  guint32 position;
  char *label;
  char *description;
  int indent;
};

G_DEFINE_FINAL_TYPE (HvTreeRow, hv_tree_row, GTK_TYPE_WIDGET)

typedef struct {
  HvTreeRow *self;
  const HvTreeLayout *layout;
  const HvRow *row;
  HvDb *db;
  GtkSnapshot *snapshot;
  PangoLayout *text;
  GdkRGBA ink;
  int height;
} Painter;

static GdkRGBA
fade (GdkRGBA color, float alpha)
{
  color.alpha *= alpha;
  return color;
}

static void
fill (Painter *p, GdkRGBA color, double x, double y, double width, double height)
{
  gtk_snapshot_append_color (p->snapshot, &color, &GRAPHENE_RECT_INIT (x, y, width, height));
}

/* `alignment` 0 starts the text at `x`, and 1 ends it there. Returns its width. */
static int
paint_text (Painter *p, int x, int alignment, GdkRGBA color)
{
  int width, height;

  pango_layout_get_pixel_size (p->text, &width, &height);
  hv_snapshot_append_text (p->snapshot, p->text, x - alignment * width, (p->height - height) / 2, color);
  return width;
}

static void
trace_expander (cairo_t *cr, gboolean expanded)
{
  cairo_save (cr);
  cairo_rotate (cr, expanded ? G_PI / 2 : 0);
  cairo_move_to (cr, -2, -4);
  cairo_line_to (cr, 2, 0);
  cairo_line_to (cr, -2, 4);
  cairo_restore (cr);
}

static void
trace_rounded_square (cairo_t *cr, double half)
{
  for (int corner = 0; corner < 4; corner++)
    cairo_arc (cr, (corner == 0 || corner == 3 ? 1 : -1) * (half - 2), (corner < 2 ? 1 : -1) * (half - 2), 2,
               corner * G_PI / 2, (corner + 1) * G_PI / 2);
  cairo_close_path (cr);
}

/* What is no function has an outline in grey. */
static void
trace_symbol (cairo_t *cr, HvRowKind kind)
{
  static const struct {
    guint n;
    double points[7][2];
  } lines[] = {
      [HV_ROW_ROOT] = {5, {{3.5, -4.5}, {-3.5, -4.5}, {0.5, 0}, {-3.5, 4.5}, {3.5, 4.5}}},
      [HV_ROW_LOOP] = {3, {{4.2, -5}, {4, -1.5}, {0.6, -1.8}}},
      [HV_ROW_LINE] = {2, {{-4, 0.5}, {4, 0.5}}},
      [HV_ROW_OTHER] = {5, {{0, -4.5}, {4.5, 0}, {0, 4.5}, {-4.5, 0}, {0, -4.5}}},
      [HV_ROW_MODULE] = {7, {{0, -5.5}, {4.5, -3}, {4.5, 3}, {0, 5.5}, {-4.5, 3}, {-4.5, -3}, {0, -5.5}}},
      [HV_ROW_FILE] = {6, {{-3.5, -5.5}, {1.5, -5.5}, {4.5, -2.5}, {4.5, 5.5}, {-3.5, 5.5}, {-3.5, -5.5}}},
  };

  for (guint i = 0; i < lines[kind].n; i++)
    cairo_line_to (cr, lines[kind].points[i][0], lines[kind].points[i][1]);
  if (kind == HV_ROW_LOOP) {
    cairo_new_sub_path (cr);
    cairo_arc (cr, 0, 0, 4.2, 0.5, 2 * G_PI - 0.45);
  }
}

static void
paint_marks (Painter *p, int x)
{
  const HvRow *row = p->row;
  cairo_t *cr = gtk_snapshot_append_cairo (
      p->snapshot, &GRAPHENE_RECT_INIT (x, 0, HV_EXPANDER_WIDTH + MARK_WIDTH, p->height));
  GdkRGBA grey = fade (p->ink, 0.65F);
  GdkRGBA hot = hv_theme_is_dark () ? (GdkRGBA){1, 0.64F, 0.28F, 1} : (GdkRGBA){0.9F, 0.38F, 0, 1};

  cairo_translate (cr, x + HV_EXPANDER_WIDTH / 2.0, floor (p->height / 2.0));
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_width (cr, row->hot ? 2 : 1.5);
  gdk_cairo_set_source_rgba (cr, row->hot ? &hot : &grey);
  if (row->expandable)
    trace_expander (cr, row->expanded);
  cairo_stroke (cr);

  cairo_translate (cr, MARK_WIDTH - 1, 0);
  if (row->kind == HV_ROW_FUNCTION || row->kind == HV_ROW_INLINED) {
    HvColor color = hv_palette_db_function (p->db, row->function);

    cairo_set_source_rgb (cr, color.red, color.green, color.blue);
    cairo_set_line_width (cr, 2);
    trace_rounded_square (cr, 4);
    if (row->kind == HV_ROW_FUNCTION)
      cairo_fill_preserve (cr);
  } else {
    gdk_cairo_set_source_rgba (cr, &grey);
    cairo_set_line_width (cr, 1.2);
    trace_symbol (cr, row->kind);
  }
  cairo_stroke (cr);
  cairo_destroy (cr);
}

static void
add_attribute (PangoAttrList *list, PangoAttribute *attribute, gsize start, gsize end)
{
  attribute->start_index = start;
  attribute->end_index = end;
  pango_attr_list_insert (list, attribute);
}

static void
mark_match (PangoAttrList *list, const char *name, const char *search)
{
  const char *match = *search != '\0' ? strcasestr (name, search) : NULL;

  if (match == NULL)
    return;

  gsize start = match - name, end = start + strlen (search);
  add_attribute (list, pango_attr_background_new (0xf6f6, 0xd3d3, 0x2d2d), start, end);
  add_attribute (list, pango_attr_background_alpha_new (hv_theme_is_dark () ? 0x6000 : 0xa000), start, end);
}

static void
set_text (Painter *p, const char *text, PangoAttrList *attributes, int max_width,
          PangoEllipsizeMode ellipsize)
{
  pango_layout_set_text (p->text, text, -1);
  pango_layout_set_attributes (p->text, attributes);
  pango_layout_set_width (p->text, MAX (max_width, 1) * PANGO_SCALE);
  pango_layout_set_ellipsize (p->text, ellipsize);
}

static void
paint_name (Painter *p)
{
  const HvRow *row = p->row;
  g_autofree char *name = hv_row_text_dup_name (row);
  g_autofree char *detail = hv_row_text_dup_detail (row, p->db);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  int x = hv_tree_layout_get_indent (p->layout, row->depth);
  int right = p->layout->name_width - PADDING;

  paint_marks (p, x);
  x += HV_EXPANDER_WIDTH + MARK_WIDTH + 2;
  if (row->hot)
    pango_attr_list_insert (attributes, pango_attr_weight_new (PANGO_WEIGHT_SEMIBOLD));
  mark_match (attributes, name, hv_run_get_search_text (p->layout->run));
  /* The end of a long name is the function; its start is only the namespace. */
  set_text (p, name, attributes, right - x, PANGO_ELLIPSIZE_MIDDLE);
  x += paint_text (p, x, 0, p->ink) + PADDING;

  if (*detail != '\0' && right - x > 2 * p->height) {
    set_text (p, detail, NULL, right - x, PANGO_ELLIPSIZE_END);
    paint_text (p, x, 0, fade (p->ink, 0.6F));
  }
}

static PangoAttrList *
create_number_attributes (double scale)
{
  PangoAttrList *attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));
  pango_attr_list_insert (attributes, pango_attr_scale_new (scale));
  return attributes;
}

static void
paint_depth (Painter *p)
{
  g_autoptr (PangoAttrList) attributes = create_number_attributes (0.8);
  char number[16];

  g_snprintf (number, sizeof number, "%u", p->row->depth);
  set_text (p, number, attributes, p->layout->name_width, PANGO_ELLIPSIZE_END);
  paint_text (p, p->layout->gutter + 2, 1, fade (p->ink, 0.5F));
}

static HvFigure
get_cell (HvTreeRow *self, guint in_page)
{
  const HvTreeSight *sight = self->layout->sight;
  HvFigure cell =
      hv_page_get_figure (sight->page, self->position - sight->page->first, in_page,
                          (const HvColumn *) sight->columns->data, hv_profile_get_db (sight->profile));

  return cell.number == 0 && !cell.is_remark ? (HvFigure){.value = {"0"}, .role = cell.role} : cell;
}

static GdkRGBA
get_change_ink (double change)
{
  return hv_color_to_rgba (hv_change_ink (hv_theme_get (hv_theme_is_dark ()), change), 1);
}

/* That of a difference starts in the middle, and goes left for less. */
static void
paint_bar (Painter *p, const HvFigure *cell, int left, int width)
{
  gboolean is_signed = cell->role == HV_ROLE_DIFFERENCE;
  double length = round (MIN (fabs (cell->share), 1) * (is_signed ? width / 2.0 : width));
  int middle = left + width / 2;

  if (length == 0)
    return;

  GdkRGBA color = is_signed ? get_change_ink (cell->number)
                            : hv_widget_get_theme_color (GTK_WIDGET (p->self),
                                                         cell->number < 0 ? "error_color" : "accent_color");
  fill (p, fade (color, hv_theme_is_dark () ? 0.26F : 0.2F),
        !is_signed         ? left
        : cell->number < 0 ? middle - length
                           : middle,
        3, length, p->height - 6);
}

static GdkRGBA
get_ink (const Painter *p, const HvFigure *cell)
{
  if (cell->is_remark)
    return get_change_ink (cell->number == 0 ? -1 : 1);
  if (cell->number == 0)
    return fade (p->ink, 0.35F);
  return cell->role == HV_ROLE_DIFFERENCE ? get_change_ink (cell->number) : p->ink;
}

static void
paint_cell (Painter *p, guint index, guint in_page, PangoAttrList *attributes)
{
  HvFigure cell = get_cell (p->self, in_page);
  int left = hv_tree_layout_get_x (p->layout, index), right = hv_tree_layout_get_x (p->layout, index + 1);
  int percent_width = 7 * p->layout->digit_width;
  gboolean has_percent =
      !isnan (p->layout->sight->page->totals[in_page]) && right - left > 2 * percent_width + PADDING;

  paint_bar (p, &cell, left + 3, right - left - 5);
  right -= PADDING;
  if (has_percent) {
    set_text (p, cell.percent.text, attributes, right - left, PANGO_ELLIPSIZE_END);
    paint_text (p, right, 1, fade (p->ink, 0.68F));
    right -= percent_width + (cell.role == HV_ROLE_DIFFERENCE ? p->layout->digit_width : 0);
  }
  set_text (p, cell.value.text, attributes, right - left - 3, PANGO_ELLIPSIZE_END);
  paint_text (p, right, 1, get_ink (p, &cell));
}

static void
paint_cells (Painter *p)
{
  const HvTreeLayout *layout = p->layout;
  g_autoptr (PangoAttrList) attributes = create_number_attributes (1);
  guint first, end;

  hv_tree_layout_get_range (layout, &first, &end);
  fill (p, fade (p->ink, 0.1F), layout->name_width - 1, 0, 1, p->height);
  gtk_snapshot_push_clip (
      p->snapshot,
      &GRAPHENE_RECT_INIT (layout->name_width, 0, MAX (layout->width - layout->name_width, 0), p->height));
  for (guint i = first; i < end; i++) {
    guint in_page = hv_tree_layout_find_in_page (layout, i);

    if (in_page != HV_NONE)
      paint_cell (p, i, in_page, attributes);
    fill (p, fade (p->ink, 0.06F), hv_tree_layout_get_x (layout, i + 1) - 1, 0, 1, p->height);
  }
  gtk_snapshot_pop (p->snapshot);
}

static void
hv_tree_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HvTreeRow *self = HV_TREE_ROW (widget);
  const HvRow *row = hv_tree_row_get_row (self);

  if (row == NULL)
    return;

  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (widget, NULL);
  Painter painter = {self,
                     self->layout,
                     row,
                     hv_profile_get_db (self->layout->sight->profile),
                     snapshot,
                     text,
                     hv_widget_get_foreground (widget),
                     gtk_widget_get_height (widget)};

  pango_layout_set_single_paragraph_mode (text, TRUE);
  pango_layout_set_auto_dir (text, FALSE);
  if (self->layout->gutter > 0)
    paint_depth (&painter);
  paint_name (&painter);
  paint_cells (&painter);
}

static void
hv_tree_row_measure (GtkWidget *widget, GtkOrientation orientation, G_GNUC_UNUSED int for_size, int *minimum,
                     int *natural, G_GNUC_UNUSED int *minimum_baseline, G_GNUC_UNUSED int *natural_baseline)
{
  *minimum = *natural =
      orientation == GTK_ORIENTATION_VERTICAL ? HV_TREE_ROW (widget)->layout->row_height : 0;
}

static gboolean
show_exact_value (HvTreeRow *self, int x, GtkTooltip *tooltip, GdkRectangle *area)
{
  const HvTreeLayout *layout = self->layout;
  const HvPage *page = layout->sight->page;
  guint index, end;

  hv_tree_layout_get_range (layout, &index, &end);
  while (index < end && hv_tree_layout_get_x (layout, index + 1) <= x)
    index++;

  guint in_page = index < end ? hv_tree_layout_find_in_page (layout, index) : HV_NONE;
  if (in_page == HV_NONE)
    return FALSE;

  const HvColumn *column = hv_columns_get (layout->columns, index);
  HvNumberText exact =
      hv_format_in_full (page->values[(self->position - page->first) * page->n_columns + in_page]);
  const char *unit = hv_db_get_metrics (hv_run_get_db (layout->run), NULL)[column->measure.metric].unit;
  gboolean has_unit =
      column->statistic != HV_STATISTIC_IMBALANCE && hv_unit_parse (unit).quantity != HV_QUANTITY_COUNT;
  g_autofree char *text = g_strconcat (exact.text, " ", has_unit ? unit : "", NULL);

  gtk_tooltip_set_text (tooltip, g_strchomp (text));
  area->x = hv_tree_layout_get_x (layout, index);
  area->width = hv_tree_layout_get_x (layout, index + 1) - area->x;
  return *exact.text != '\0';
}

static gboolean
hv_tree_row_query_tooltip (GtkWidget *widget, int x, G_GNUC_UNUSED int y, G_GNUC_UNUSED gboolean keyboard,
                           GtkTooltip *tooltip)
{
  HvTreeRow *self = HV_TREE_ROW (widget);
  const HvTreeLayout *layout = self->layout;
  const HvRow *row = hv_tree_row_get_row (self);
  GdkRectangle area = {0, 0, layout->name_width, layout->row_height};

  if (row == NULL || (row->kind == HV_ROW_ROOT && x < layout->name_width))
    return FALSE;
  if (x < layout->name_width) {
    g_autofree char *markup = hv_row_text_dup_tooltip (row, hv_run_get_db (layout->run), layout->call_site);
    gtk_tooltip_set_markup (tooltip, markup);
  } else if (!show_exact_value (self, x, tooltip, &area)) {
    return FALSE;
  }
  gtk_tooltip_set_tip_area (tooltip, &area);
  return TRUE;
}

static char *
dup_label (HvTreeRow *self, const HvRow *row)
{
  g_autofree char *name = hv_row_text_dup_name (row);
  GString *label = g_string_new (name);
  guint first, end;

  hv_tree_layout_get_range (self->layout, &first, &end);
  for (guint i = first; i < end; i++) {
    guint in_page = hv_tree_layout_find_in_page (self->layout, i);

    if (in_page == HV_NONE)
      continue;

    HvFigure cell = get_cell (self, in_page);
    g_autofree char *title =
        hv_column_dup_title (hv_columns_get (self->layout->columns, i), hv_run_get_db (self->layout->run));
    g_string_append_printf (label, "; %s: %s%s%s", title, cell.value.text,
                            *cell.percent.text != '\0' ? ", " : "", cell.percent.text);
  }
  return g_string_free (label, FALSE);
}

static char *
dup_description (HvTreeRow *self, const HvRow *row)
{
  g_autofree char *detail = hv_row_text_dup_detail (row, hv_run_get_db (self->layout->run));

  return g_strdup_printf (
      "row %u; level %u; %s%s%s%s%s%s", self->position + 1, row->depth, hv_row_kind_name (row->kind),
      !row->expandable ? ""
      : row->expanded  ? "; unfolded"
                       : "; folded",
      row->hot ? "; hot" : "", self->position == self->layout->sight->cursor ? "; selected" : "",
      *detail != '\0' ? "; " : "", detail);
}

/* Takes `text`. Returns whether it differs. */
static gboolean
set_accessible_text (HvTreeRow *self, char **field, GtkAccessibleProperty property, char *text)
{
  gboolean differs = g_strcmp0 (*field, text) != 0;

  g_free (*field);
  *field = text;
  if (differs)
    gtk_accessible_update_property (GTK_ACCESSIBLE (self), property, text, -1);
  return differs;
}

void
hv_tree_row_update (HvTreeRow *self, gboolean moved)
{
  const HvRow *row = hv_tree_row_get_row (self);
  int indent = row != NULL ? hv_tree_layout_get_indent (self->layout, row->depth) : 0;

  moved |= set_accessible_text (self, &self->label, GTK_ACCESSIBLE_PROPERTY_LABEL,
                                row != NULL ? dup_label (self, row) : g_strdup (""));
  moved |= set_accessible_text (self, &self->description, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                row != NULL ? dup_description (self, row) : g_strdup (""));
  if (moved || indent != self->indent)
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->indent = indent;
}

static void
hv_tree_row_finalize (GObject *object)
{
  g_free (HV_TREE_ROW (object)->label);
  g_free (HV_TREE_ROW (object)->description);
  G_OBJECT_CLASS (hv_tree_row_parent_class)->finalize (object);
}

static void
hv_tree_row_class_init (HvTreeRowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = hv_tree_row_finalize;
  widget_class->snapshot = hv_tree_row_snapshot;
  widget_class->measure = hv_tree_row_measure;
  widget_class->query_tooltip = hv_tree_row_query_tooltip;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_ROW);
}

static void
hv_tree_row_init (HvTreeRow *self)
{
  self->position = HV_NONE;
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
}

GtkWidget *
hv_tree_row_new (const HvTreeLayout *layout)
{
  HvTreeRow *self = g_object_new (HV_TYPE_TREE_ROW, NULL);

  self->layout = layout;
  return GTK_WIDGET (self);
}

void
hv_tree_row_set_position (HvTreeRow *self, guint32 position)
{
  self->position = position;
  hv_tree_row_update (self, TRUE);
}

const HvRow *
hv_tree_row_get_row (HvTreeRow *self)
{
  return self->layout->sight != NULL ? hv_tree_sight_get_row (self->layout->sight, self->position) : NULL;
}

const char *
hv_tree_row_get_label (HvTreeRow *self)
{
  return self->label;
}
