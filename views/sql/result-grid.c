#include "views/sql/result-grid.h"

#include "views/common/access.h"
#include "views/common/cell-text.h"
#include "views/common/widgets.h"

#define ROW_HEIGHT 26
#define CELL_PADDING 10
#define MAX_CHARACTERS 70
#define HEADER G_MAXUINT

struct _HvResultGrid {
  AdwBin parent;
  HvSqlAnswer *answer;
  int edges[HV_SQL_MAX_COLUMNS + 1];
  GtkWidget *header;
  GtkWidget *table;
  GtkMultiSelection *selection;
};

G_DEFINE_FINAL_TYPE (HvResultGrid, hv_result_grid, ADW_TYPE_BIN)

#define HV_TYPE_RESULT_ROW (hv_result_row_get_type ())
G_DECLARE_FINAL_TYPE (HvResultRow, hv_result_row, HV, RESULT_ROW, GtkWidget)

struct _HvResultRow {
  GtkWidget parent;
  HvResultGrid *grid;
  guint index; /* or HEADER */
};

G_DEFINE_FINAL_TYPE (HvResultRow, hv_result_row, GTK_TYPE_WIDGET)

static const char *
get_cell (const HvSqlAnswer *answer, guint row, guint column)
{
  return row == HEADER ? answer->columns[column].name
                       : answer->cells->pdata[row * answer->n_columns + column];
}

static void
hv_result_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HvResultRow *self = HV_RESULT_ROW (widget);
  const HvSqlAnswer *answer = self->grid->answer;
  const int *edges = self->grid->edges;
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, NULL);

  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_single_paragraph_mode (layout, TRUE);
  for (guint i = 0; answer != NULL && i < answer->n_columns; i++) {
    const char *cell = get_cell (answer, self->index, i);
    GdkRGBA color = hv_widget_get_foreground (widget);
    int height;

    color.alpha *= cell != NULL ? 1.0F : 0.4F;
    pango_layout_set_text (layout, cell != NULL ? cell : "NULL", -1);
    pango_layout_set_width (layout, (edges[i + 1] - edges[i] - 2 * CELL_PADDING) * PANGO_SCALE);
    pango_layout_set_alignment (layout, answer->columns[i].numeric ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT);
    pango_layout_get_pixel_size (layout, NULL, &height);
    hv_snapshot_append_text (snapshot, layout, edges[i] + CELL_PADDING,
                             (gtk_widget_get_height (widget) - height) / 2, color);
  }
}

static gboolean
hv_result_row_query_tooltip (GtkWidget *widget, int x, int y G_GNUC_UNUSED,
                             gboolean by_keyboard G_GNUC_UNUSED, GtkTooltip *tooltip)
{
  HvResultRow *self = HV_RESULT_ROW (widget);
  const HvSqlAnswer *answer = self->grid->answer;

  for (guint i = 0; answer != NULL && i < answer->n_columns; i++)
    if (x < self->grid->edges[i + 1]) {
      gtk_tooltip_set_text (tooltip, get_cell (answer, self->index, i));
      return answer->columns[i].width > MAX_CHARACTERS && get_cell (answer, self->index, i) != NULL;
    }
  return FALSE;
}

static void
hv_result_row_class_init (HvResultRowClass *class)
{
  GTK_WIDGET_CLASS (class)->snapshot = hv_result_row_snapshot;
  GTK_WIDGET_CLASS (class)->query_tooltip = hv_result_row_query_tooltip;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (class), GTK_ACCESSIBLE_ROLE_ROW);
}

static void
hv_result_row_init (HvResultRow *self)
{
  self->index = HEADER;
  gtk_widget_set_size_request (GTK_WIDGET (self), -1, ROW_HEIGHT);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
}

static GtkWidget *
make_row (HvResultGrid *grid)
{
  HvResultRow *row = g_object_new (HV_TYPE_RESULT_ROW, NULL);

  row->grid = grid;
  return GTK_WIDGET (row);
}

static void
show_row (HvResultRow *row, guint index)
{
  g_autoptr (GString) label = g_string_new (NULL);

  row->index = index;
  for (guint i = 0; i < row->grid->answer->n_columns; i++) {
    const char *cell = get_cell (row->grid->answer, index, i);

    g_string_append_printf (label, "%s%s", i > 0 ? ", " : "", cell != NULL ? cell : "");
  }
  hv_widget_set_label (row, label->str);
  if (index != HEADER) /* the list's item is what has the focus */
    hv_widget_set_label (gtk_widget_get_parent (GTK_WIDGET (row)), label->str);
  gtk_widget_queue_draw (GTK_WIDGET (row));
}

static void
set_up_item (HvResultGrid *self, GtkListItem *item)
{
  gtk_list_item_set_child (item, make_row (self));
}

static void
bind_item (HvResultGrid *self G_GNUC_UNUSED, GtkListItem *item)
{
  show_row (HV_RESULT_ROW (gtk_list_item_get_child (item)), gtk_list_item_get_position (item));
}

static void
place_columns (HvResultGrid *self)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (self->header, "0000000000");
  int ten_digits;

  pango_layout_get_pixel_size (layout, &ten_digits, NULL);
  for (guint i = 0; i < self->answer->n_columns; i++)
    self->edges[i + 1] = self->edges[i] +
                         (int) (MIN (self->answer->columns[i].width, MAX_CHARACTERS) + 1) * ten_digits / 10 +
                         2 * CELL_PADDING;
  gtk_widget_set_size_request (self->table, self->edges[self->answer->n_columns], -1);
}

void
hv_result_grid_show (HvResultGrid *self, HvSqlAnswer *answer)
{
  g_autoptr (GtkStringList) rows = gtk_string_list_new (NULL);

  gtk_multi_selection_set_model (self->selection, NULL);
  g_clear_pointer (&self->answer, hv_sql_answer_unref);
  self->answer = g_atomic_rc_box_acquire (answer);
  place_columns (self);
  show_row (HV_RESULT_ROW (self->header), HEADER);
  for (guint i = 0; i < answer->n_rows; i++)
    gtk_string_list_append (rows, "");
  gtk_multi_selection_set_model (self->selection, G_LIST_MODEL (rows));
}

static void
append_row (GString *text, const HvSqlAnswer *answer, guint row)
{
  for (guint i = 0; i < answer->n_columns; i++) {
    const char *cell = get_cell (answer, row, i);

    if (i > 0)
      g_string_append_c (text, '\t');
    if (cell != NULL && answer->columns[i].numeric)
      g_string_append (text, cell);
    else if (cell != NULL)
      hv_append_cell_text (text, cell, 0);
  }
  g_string_append_c (text, '\n');
}

static gboolean
copy_rows (GtkWidget *widget, GVariant *arguments G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
  HvResultGrid *self = HV_RESULT_GRID (widget);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint row = 0; self->answer != NULL && row < self->answer->n_rows; row++)
    if (gtk_selection_model_is_selected (GTK_SELECTION_MODEL (self->selection), row))
      append_row (text, self->answer, row);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), text->str);
  return TRUE;
}

static void
hv_result_grid_finalize (GObject *object)
{
  g_clear_pointer (&HV_RESULT_GRID (object)->answer, hv_sql_answer_unref);
  G_OBJECT_CLASS (hv_result_grid_parent_class)->finalize (object);
}

static void
hv_result_grid_class_init (HvResultGridClass *class)
{
  G_OBJECT_CLASS (class)->finalize = hv_result_grid_finalize;
  gtk_widget_class_add_binding (GTK_WIDGET_CLASS (class), GDK_KEY_c, GDK_CONTROL_MASK, copy_rows, NULL);
}

/* The header and the rows scroll sideways together, and the rows alone scroll down. */
static void
hv_result_grid_init (HvResultGrid *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();

  g_signal_connect_swapped (factory, "setup", G_CALLBACK (set_up_item), self);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (bind_item), self);
  self->selection = gtk_multi_selection_new (NULL);
  self->header = make_row (self);
  self->table = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  GtkWidget *list = gtk_list_view_new (GTK_SELECTION_MODEL (self->selection), factory);
  GtkScrolledWindow *down =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", list, "vexpand", TRUE, "hscrollbar-policy",
                    GTK_POLICY_NEVER, "vscrollbar-policy", GTK_POLICY_EXTERNAL, NULL);
  GtkWidget *sideways = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->table, "hexpand", TRUE,
                                      "vscrollbar-policy", GTK_POLICY_NEVER, NULL);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  hv_widget_set_label (list, "Result");
  hv_widget_set_label (down, "No rows"); /* it has the focus only then */
  hv_list_take_one_tab_stop (list);
  gtk_widget_add_css_class (self->header, "result-header");
  gtk_widget_add_css_class (GTK_WIDGET (self), "result-grid");
  gtk_widget_add_css_class (GTK_WIDGET (self), "numeric");
  gtk_box_append (GTK_BOX (self->table), self->header);
  gtk_box_append (GTK_BOX (self->table), GTK_WIDGET (down));
  gtk_box_append (GTK_BOX (box), sideways);
  gtk_box_append (GTK_BOX (box),
                  gtk_scrollbar_new (GTK_ORIENTATION_VERTICAL, gtk_scrolled_window_get_vadjustment (down)));
  adw_bin_set_child (ADW_BIN (self), box);
}
