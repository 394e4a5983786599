#include "views/common/tree/table-private.h"

#include "views/common/tree/row.h"
#include "views/common/widgets.h"

#define ROW_PADDING 4
#define ROWS_BEFORE_ALLOCATION 30

G_DEFINE_FINAL_TYPE (HvTreeTable, hv_tree_table, GTK_TYPE_WIDGET)

static guint command_signal, header_clicked_signal;

guint32
hv_tree_table_get_n_on_screen (HvTreeTable *self)
{
  int height = gtk_widget_get_height (self->scroller);

  return height > 0 ? MAX (height / self->layout.row_height, 1) : ROWS_BEFORE_ALLOCATION;
}

static guint32
get_top (HvTreeTable *self)
{
  guint32 n = self->layout.sight != NULL ? self->layout.sight->n_rows : 0;
  guint32 top = self->pending_top != HV_NONE
                    ? self->pending_top
                    : (guint32) (gtk_adjustment_get_value (self->vertical) / self->layout.row_height);

  return MIN (top, n - MIN (n, hv_tree_table_get_n_on_screen (self)));
}

gboolean
hv_tree_table_is_filled (HvTreeTable *self)
{
  const HvTreeSight *sight = self->layout.sight;
  guint32 top = get_top (self), n = hv_tree_table_get_n_on_screen (self);
  guint32 margin = n / 3; /* so that the next page is there before the wheel reaches it */
  guint first, end;

  if (sight == NULL || sight->profile != hv_run_get_profile (self->layout.run))
    return FALSE;
  hv_tree_layout_get_range (&self->layout, &first, &end);
  for (guint i = first; i < end; i++)
    if (hv_tree_layout_find_in_page (&self->layout, i) == HV_NONE)
      return FALSE;
  return hv_tree_sight_get_row (sight, top - MIN (top, margin)) != NULL &&
         hv_tree_sight_get_row (sight, MIN (top + n + margin + 1, sight->n_rows - 1)) != NULL;
}

void
hv_tree_table_describe_screen (HvTreeTable *self, HvTreeCommand *command)
{
  guint first, end;

  hv_tree_layout_get_range (&self->layout, &first, &end);
  command->columns = hv_columns_dup_range (self->layout.columns, first, end);
  command->top = get_top (self);
  command->n_on_screen = hv_tree_table_get_n_on_screen (self);
}

static void
update_rows (HvTreeTable *self, gboolean moved)
{
  int gutter = self->layout.gutter;

  hv_tree_layout_place_indents (&self->layout, get_top (self), hv_tree_table_get_n_on_screen (self));
  for (guint i = 0; i < self->rows->len; i++)
    hv_tree_row_update (self->rows->pdata[i], moved || gutter != self->layout.gutter);
}

static void
ask_for_what_is_missing (HvTreeTable *self)
{
  if (!hv_tree_table_is_filled (self))
    g_signal_emit (self, command_signal, 0, HV_VERB_REFRESH, 0);
}

static void
on_scrolled (HvTreeTable *self)
{
  double step = self->layout.indent_step;
  gboolean was_deep = self->layout.gutter > 0;

  hv_tree_layout_place_indents (&self->layout, get_top (self), hv_tree_table_get_n_on_screen (self));
  if (was_deep || self->layout.gutter > 0 || step != self->layout.indent_step)
    update_rows (self, TRUE);
  if (!self->allocating)
    ask_for_what_is_missing (self);
}

static void
on_scrolled_sideways (HvTreeTable *self)
{
  self->layout.offset = (int) gtk_adjustment_get_value (self->horizontal);
  if (self->allocating)
    return;
  gtk_widget_queue_allocate (GTK_WIDGET (self->header));
  gtk_widget_queue_draw (GTK_WIDGET (self->header));
  update_rows (self, TRUE);
  ask_for_what_is_missing (self);
}

static int
measure_height (GtkWidget *widget)
{
  int height;

  gtk_widget_measure (widget, GTK_ORIENTATION_VERTICAL, -1, &height, NULL, NULL, NULL);
  return height;
}

/* Returns the height that the bar takes, which is none when all columns fit. */
static int
allocate_scrollbar (HvTreeTable *self, int height)
{
  const HvTreeLayout *layout = &self->layout;
  int total = hv_tree_layout_get_span (layout, 0, layout->edges->len),
      room = MAX (layout->width - layout->name_width, 1);
  int bar_height = measure_height (self->scrollbar), bar_width;

  if (self->pending_column < layout->edges->len)
    hv_tree_layout_bring_into_view (&self->layout, self->pending_column, self->pending_whole_metric);
  self->pending_column = HV_NONE;
  gtk_adjustment_configure (self->horizontal, layout->offset, 0, MAX (total, room), 40, room * 0.9, room);
  self->layout.offset = (int) gtk_adjustment_get_value (self->horizontal);

  gtk_widget_set_child_visible (self->scrollbar, total > room);
  gtk_widget_measure (self->scrollbar, GTK_ORIENTATION_HORIZONTAL, -1, &bar_width, NULL, NULL, NULL);
  gtk_widget_size_allocate (
      self->scrollbar,
      &(GtkAllocation){layout->name_width, height - bar_height, MAX (room, bar_width), bar_height}, -1);
  return total > room ? bar_height : 0;
}

/* A pane that opens above the tree must not push the selected row out of sight. */
static void
keep_cursor_in_sight (HvTreeTable *self, int list_height)
{
  guint32 cursor = self->layout.sight != NULL ? self->layout.sight->cursor : HV_NONE;
  guint32 top = get_top (self), n = MAX (list_height / self->layout.row_height, 1);

  if (cursor != HV_NONE && cursor >= top + n && cursor < top + hv_tree_table_get_n_on_screen (self))
    self->pending_top = cursor + 1 - n;
}

static void
hv_tree_table_size_allocate (GtkWidget *widget, int width, int height, G_GNUC_UNUSED int baseline)
{
  HvTreeTable *self = HV_TREE_TABLE (widget);
  HvTreeLayout before = self->layout;
  int header_height = measure_height (GTK_WIDGET (self->header));

  self->allocating = TRUE;
  self->layout.width = width;
  hv_tree_layout_place_columns (&self->layout);

  int list_height = height - header_height - allocate_scrollbar (self, height);
  keep_cursor_in_sight (self, list_height);
  gtk_widget_queue_allocate (GTK_WIDGET (self->header));
  gtk_widget_allocate (GTK_WIDGET (self->header), width, header_height, -1, NULL);
  gtk_widget_size_allocate (
      self->scroller,
      &(GtkAllocation){0, header_height, width, MAX (list_height, measure_height (self->scroller))}, -1);
  self->allocating = FALSE;

  if (before.width != width || before.name_width != self->layout.name_width ||
      before.offset != self->layout.offset) {
    gtk_widget_queue_draw (GTK_WIDGET (self->header));
    update_rows (self, TRUE);
  }
  ask_for_what_is_missing (self);
}

static void
hv_tree_table_measure (GtkWidget *widget, GtkOrientation orientation, G_GNUC_UNUSED int for_size,
                       int *minimum, int *natural, G_GNUC_UNUSED int *minimum_baseline,
                       G_GNUC_UNUSED int *natural_baseline)
{
  HvTreeTable *self = HV_TREE_TABLE (widget);

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *minimum = HV_MIN_NAME_WIDTH + 2 * HV_MIN_COLUMN_WIDTH;
  else
    *minimum = measure_height (GTK_WIDGET (self->header)) + measure_height (self->scroller) +
               measure_height (self->scrollbar);
  *natural = *minimum;
}

/* The clock lays out again within the same frame, so the rows are never seen in the wrong place. */
static void
scroll_after_layout (HvTreeTable *self)
{
  guint32 top = self->pending_top;

  if (top == HV_NONE || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  self->pending_top = HV_NONE;
  gtk_adjustment_set_value (self->vertical, (double) top * self->layout.row_height);
}

static void
measure_font (HvTreeTable *self)
{
  g_autoptr (PangoLayout) sample = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0");
  int height;

  pango_layout_get_pixel_size (sample, &self->layout.digit_width, &height);
  if (self->layout.row_height == height + 2 * ROW_PADDING)
    return;
  self->layout.row_height = height + 2 * ROW_PADDING;
  for (guint i = 0; i < self->rows->len; i++)
    gtk_widget_queue_resize (self->rows->pdata[i]);
}

static void
hv_tree_table_css_changed (GtkWidget *widget, GtkCssStyleChange *change)
{
  GTK_WIDGET_CLASS (hv_tree_table_parent_class)->css_changed (widget, change);
  measure_font (HV_TREE_TABLE (widget));
}

static void
hv_tree_table_realize (GtkWidget *widget)
{
  HvTreeTable *self = HV_TREE_TABLE (widget);

  GTK_WIDGET_CLASS (hv_tree_table_parent_class)->realize (widget);
  self->after_layout =
      g_signal_connect_data (gtk_widget_get_frame_clock (widget), "layout", G_CALLBACK (scroll_after_layout),
                             self, NULL, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void
hv_tree_table_unrealize (GtkWidget *widget)
{
  g_clear_signal_handler (&HV_TREE_TABLE (widget)->after_layout, gtk_widget_get_frame_clock (widget));
  GTK_WIDGET_CLASS (hv_tree_table_parent_class)->unrealize (widget);
}

static void
on_select (HvTreeTable *self, guint position)
{
  const HvRow *row = hv_tree_sight_get_row (self->layout.sight, position);

  if (row != NULL)
    g_signal_emit (self, command_signal, 0, HV_VERB_SELECT, row->id);
}

static void
on_header_clicked (HvTreeTable *self, guint index)
{
  g_signal_emit (self, header_clicked_signal, 0, index);
}

static void
on_columns_resized (HvTreeTable *self)
{
  hv_tree_layout_place_columns (&self->layout);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  gtk_widget_queue_draw (GTK_WIDGET (self->header));
  update_rows (self, TRUE);
}

static void
on_position_changed (GtkListItem *item)
{
  GtkWidget *row = gtk_list_item_get_child (item);

  if (row != NULL)
    hv_tree_row_set_position (HV_TREE_ROW (row), gtk_list_item_get_position (item));
}

static void
set_up_item (HvTreeTable *self, GtkListItem *item)
{
  GtkWidget *row = hv_tree_row_new (&self->layout);

  g_ptr_array_add (self->rows, g_object_ref_sink (row));
  gtk_list_item_set_child (item, row);
  gtk_list_item_set_activatable (item, FALSE);
  g_signal_connect (item, "notify::position", G_CALLBACK (on_position_changed), NULL);
}

static void
bind_item (G_GNUC_UNUSED GtkListItemFactory *factory, GtkListItem *item)
{
  on_position_changed (item);
}

static void
tear_down_item (HvTreeTable *self, GtkListItem *item)
{
  g_ptr_array_remove_fast (self->rows, gtk_list_item_get_child (item));
}

static void
hv_tree_table_dispose (GObject *object)
{
  HvTreeTable *self = HV_TREE_TABLE (object);

  if (self->positions != NULL) {
    g_signal_handlers_disconnect_by_data (self->vertical, self);
    g_signal_handlers_disconnect_by_data (self->horizontal, self);
  }
  hv_widget_unparent_children (GTK_WIDGET (self));
  g_clear_object (&self->positions);
  G_OBJECT_CLASS (hv_tree_table_parent_class)->dispose (object);
}

static void
hv_tree_table_finalize (GObject *object)
{
  HvTreeTable *self = HV_TREE_TABLE (object);

  g_ptr_array_unref (self->rows);
  hv_tree_layout_clear (&self->layout);
  G_OBJECT_CLASS (hv_tree_table_parent_class)->finalize (object);
}

static void
hv_tree_table_class_init (HvTreeTableClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_tree_table_dispose;
  G_OBJECT_CLASS (class)->finalize = hv_tree_table_finalize;
  widget_class->measure = hv_tree_table_measure;
  widget_class->size_allocate = hv_tree_table_size_allocate;
  widget_class->css_changed = hv_tree_table_css_changed;
  widget_class->realize = hv_tree_table_realize;
  widget_class->unrealize = hv_tree_table_unrealize;
  gtk_widget_class_set_css_name (widget_class, "treetable");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_TREE_GRID);
  command_signal = g_signal_new ("command", HV_TYPE_TREE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 2, G_TYPE_INT, G_TYPE_UINT);
  header_clicked_signal = g_signal_new ("header-clicked", HV_TYPE_TREE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                        NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  g_signal_new ("menu", HV_TYPE_TREE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 3,
                G_TYPE_UINT, G_TYPE_INT, G_TYPE_INT);
}

static GtkWidget *
create_list (HvTreeTable *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();

  g_signal_connect_object (factory, "setup", G_CALLBACK (set_up_item), self, G_CONNECT_SWAPPED);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_item), NULL);
  g_signal_connect_object (factory, "teardown", G_CALLBACK (tear_down_item), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->positions, "select", G_CALLBACK (on_select), self, G_CONNECT_SWAPPED);

  /* The table has the focus and the keys, since only the worker knows which row comes next. */
  return g_object_new (
      GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "can-focus", FALSE, "child",
      gtk_list_view_new (GTK_SELECTION_MODEL (g_object_ref (self->positions)), factory), NULL);
}

static void
hv_tree_table_init (HvTreeTable *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  self->pending_top = self->pending_column = HV_NONE;
  self->rows = g_ptr_array_new_with_free_func (g_object_unref);
  self->positions = g_object_new (HV_TYPE_POSITIONS, NULL);
  self->header = hv_tree_header_new (&self->layout);
  self->scroller = create_list (self);
  self->scrollbar = g_object_new (GTK_TYPE_SCROLLBAR, "orientation", GTK_ORIENTATION_HORIZONTAL, NULL);
  self->vertical = gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (self->scroller));
  self->horizontal = gtk_scrollbar_get_adjustment (GTK_SCROLLBAR (self->scrollbar));

  gtk_widget_set_parent (GTK_WIDGET (self->header), widget);
  gtk_widget_set_parent (self->scroller, widget);
  gtk_widget_set_parent (self->scrollbar, widget);
  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  g_signal_connect_swapped (self->header, "clicked", G_CALLBACK (on_header_clicked), self);
  g_signal_connect_swapped (self->vertical, "value-changed", G_CALLBACK (on_scrolled), self);
  g_signal_connect_swapped (self->horizontal, "value-changed", G_CALLBACK (on_scrolled_sideways), self);
  hv_tree_table_add_pointer (self);
}

HvTreeTable *
hv_tree_table_new (HvRun *run, const char *title, const char *call_site)
{
  HvTreeTable *self = g_object_new (HV_TYPE_TREE_TABLE, NULL);

  hv_tree_layout_init (&self->layout, run, call_site);
  hv_widget_set_label (self, title);
  g_signal_connect_object (self->layout.columns, "resized", G_CALLBACK (on_columns_resized), self,
                           G_CONNECT_SWAPPED);
  return self;
}

const HvTreeLayout *
hv_tree_table_get_layout (HvTreeTable *self)
{
  return &self->layout;
}

/* A screen reader speaks a change in the description of what has the focus. */
static void
announce_cursor (HvTreeTable *self)
{
  const HvRow *selected = hv_tree_sight_get_row (self->layout.sight, self->layout.sight->cursor);

  for (guint i = 0; selected != NULL && i < self->rows->len; i++)
    if (hv_tree_row_get_row (self->rows->pdata[i]) == selected)
      gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                      hv_tree_row_get_label (self->rows->pdata[i]), -1);
}

void
hv_tree_table_show (HvTreeTable *self, HvTreeSight *sight)
{
  g_autoptr (HvTreeSight) old = self->layout.sight;

  /* The list keeps its middle in place when it grows or shrinks, but a tree should keep its top. */
  if (sight->top != HV_NONE || old == NULL || old->n_rows != sight->n_rows) {
    self->pending_top = sight->top != HV_NONE ? sight->top : get_top (self);
    gtk_widget_queue_allocate (GTK_WIDGET (self));
  }
  self->layout.sight = sight;
  update_rows (self, old == NULL || old->profile != sight->profile);
  hv_positions_set (self->positions, sight->n_rows, sight->cursor);
  announce_cursor (self);
}

void
hv_tree_table_update_header (HvTreeTable *self, HvTreeOrder order)
{
  hv_tree_header_update (self->header, order);
  on_columns_resized (self);
}

void
hv_tree_table_redraw (HvTreeTable *self)
{
  update_rows (self, TRUE);
}

GdkRectangle
hv_tree_table_get_cursor_area (HvTreeTable *self)
{
  const HvTreeSight *sight = self->layout.sight;
  double y = sight != NULL && sight->cursor != HV_NONE ? (double) sight->cursor * self->layout.row_height -
                                                             gtk_adjustment_get_value (self->vertical)
                                                       : 0;
  int top = gtk_widget_get_height (GTK_WIDGET (self->header));

  return (GdkRectangle){self->layout.name_width / 2,
                        top + (int) CLAMP (y, 0, gtk_widget_get_height (self->scroller)), 1,
                        self->layout.row_height};
}

void
hv_tree_table_scroll_to_column (HvTreeTable *self, guint index, gboolean whole_metric)
{
  self->pending_column = index;
  self->pending_whole_metric = whole_metric;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

void
hv_tree_table_scroll_sideways (HvTreeTable *self, double steps)
{
  gtk_adjustment_set_value (self->horizontal, gtk_adjustment_get_value (self->horizontal) +
                                                  steps * hv_tree_layout_get_usual_width (&self->layout));
}
