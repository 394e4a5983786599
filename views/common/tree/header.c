#include "views/common/tree/header.h"

#include "views/common/tree/heading.h"
#include "views/common/widgets.h"

#define GRIP 5
#define DRAG_THRESHOLD 8

/* Cell 0 is that of the names, and cell i + 1 that of column i. */
struct _HvTreeHeader {
  GtkWidget parent;
  const HvTreeLayout *layout;
  GPtrArray *cells;

  enum {
    IDLE,
    PRESSED,
    RESIZING,
    MOVING
  } drag;
  guint dragged; /* a cell */
  int start_width;
  guint drop; /* the cell whose place it would take */
};

G_DEFINE_FINAL_TYPE (HvTreeHeader, hv_tree_header, GTK_TYPE_WIDGET)

static guint clicked_signal;

static guint
get_column (guint cell)
{
  return cell > 0 ? cell - 1 : HV_NONE;
}

static int
get_left (HvTreeHeader *self, guint cell)
{
  return cell > 0 ? hv_tree_layout_get_x (self->layout, cell - 1) : 0;
}

static int
get_right (HvTreeHeader *self, guint cell)
{
  return cell > 0 ? hv_tree_layout_get_x (self->layout, cell) : self->layout->name_width;
}

/* HV_NONE beyond the last. */
static guint
find_cell (HvTreeHeader *self, double x)
{
  for (guint cell = 0; cell < self->cells->len; cell++)
    if (x < get_right (self, cell))
      return cell;
  return HV_NONE;
}

/* The cell whose right edge is at `x`, or HV_NONE. */
static guint
find_edge (HvTreeHeader *self, double x)
{
  guint cell = find_cell (self, x - GRIP);

  return cell != HV_NONE && get_right (self, cell) <= x + GRIP ? cell : HV_NONE;
}

static void
on_motion (HvTreeHeader *self, double x)
{
  gboolean on_edge = self->drag == RESIZING || (self->drag == IDLE && find_edge (self, x) != HV_NONE);

  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), on_edge ? "col-resize" : NULL);
}

static void
on_drag_begin (HvTreeHeader *self, double x)
{
  guint edge = find_edge (self, x);

  self->dragged = edge != HV_NONE ? edge : find_cell (self, x);
  self->drag = edge != HV_NONE ? RESIZING : self->dragged != HV_NONE ? PRESSED : IDLE;
  if (self->drag != RESIZING)
    return;
  self->start_width = get_right (self, edge) - get_left (self, edge);
  /* Otherwise the names would give and take room, and the edge would not follow the pointer. */
  hv_columns_set_width (self->layout->columns, HV_NONE, self->layout->name_width);
}

static void
on_drag_update (HvTreeHeader *self, double dx, G_GNUC_UNUSED double dy, GtkGestureDrag *gesture)
{
  double x;

  gtk_gesture_drag_get_start_point (gesture, &x, NULL);
  if (self->drag == RESIZING)
    hv_columns_set_width (self->layout->columns, get_column (self->dragged),
                          MAX (self->start_width + (int) dx, HV_MIN_COLUMN_WIDTH));
  if (self->drag == PRESSED && self->dragged > 0 && ABS (dx) > DRAG_THRESHOLD)
    self->drag = MOVING;
  if (self->drag == MOVING) {
    self->drop = MIN (find_cell (self, MAX (x + dx, self->layout->name_width)), self->cells->len - 1);
    gtk_widget_queue_draw (GTK_WIDGET (self));
  }
}

static void
on_drag_end (HvTreeHeader *self)
{
  gboolean pressed = self->drag == PRESSED, moving = self->drag == MOVING;

  self->drag = IDLE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (pressed)
    g_signal_emit (self, clicked_signal, 0, get_column (self->dragged));
  else if (moving)
    hv_columns_move (self->layout->columns, get_column (self->dragged), get_column (self->drop));
}

static gboolean
hv_tree_header_query_tooltip (GtkWidget *widget, int x, G_GNUC_UNUSED int y, G_GNUC_UNUSED gboolean keyboard,
                              GtkTooltip *tooltip)
{
  HvTreeHeader *self = HV_TREE_HEADER (widget);
  guint cell = find_cell (self, x);

  if (cell == 0 || cell == HV_NONE || self->drag != IDLE)
    return FALSE;

  HvDb *db = hv_run_get_db (self->layout->run);
  const HvColumn *column = hv_columns_get (self->layout->columns, cell - 1);
  const HvMetric *metric = &hv_db_get_metrics (db, NULL)[column->measure.metric];
  g_autofree char *title = hv_column_dup_title (column, db);
  const char *about = *metric->description != '\0' ? metric->description
                      : metric->formula != NULL    ? metric->formula
                                                   : metric->name;
  g_autofree char *markup = g_markup_printf_escaped ("<b>%s</b>\n%s", title, about);

  gtk_tooltip_set_markup (tooltip, markup);
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){get_left (self, cell), 0,
                                                     get_right (self, cell) - get_left (self, cell),
                                                     gtk_widget_get_height (widget)});
  return TRUE;
}

static void
hv_tree_header_measure (GtkWidget *widget, GtkOrientation orientation, G_GNUC_UNUSED int for_size,
                        int *minimum, int *natural, G_GNUC_UNUSED int *minimum_baseline,
                        G_GNUC_UNUSED int *natural_baseline)
{
  HvTreeHeader *self = HV_TREE_HEADER (widget);

  *minimum = *natural = 0;
  if (orientation == GTK_ORIENTATION_VERTICAL && self->cells->len > 0)
    gtk_widget_measure (self->cells->pdata[0], orientation, -1, minimum, natural, NULL, NULL);
}

static void
hv_tree_header_size_allocate (GtkWidget *widget, G_GNUC_UNUSED int width, int height,
                              G_GNUC_UNUSED int baseline)
{
  HvTreeHeader *self = HV_TREE_HEADER (widget);

  for (guint cell = 0; cell < self->cells->len; cell++) {
    int left = get_left (self, cell), minimum;

    gtk_widget_measure (self->cells->pdata[cell], GTK_ORIENTATION_HORIZONTAL, -1, &minimum, NULL, NULL, NULL);
    gtk_widget_size_allocate (self->cells->pdata[cell],
                              &(GtkAllocation){left, 0, MAX (get_right (self, cell) - left, minimum), height},
                              -1);
  }
}

static void
paint_move (HvTreeHeader *self, GtkSnapshot *snapshot, int height)
{
  GdkRGBA color = hv_widget_get_theme_color (GTK_WIDGET (self), "accent_color");
  int left = get_left (self, self->dragged);
  int mark = self->drop > self->dragged ? get_right (self, self->drop) - 3 : get_left (self, self->drop);

  gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (mark, 0, 3, height));
  color.alpha = 0.15F;
  gtk_snapshot_append_color (snapshot, &color,
                             &GRAPHENE_RECT_INIT (left, 0, get_right (self, self->dragged) - left, height));
}

static void
hv_tree_header_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  HvTreeHeader *self = HV_TREE_HEADER (widget);
  const HvTreeLayout *layout = self->layout;
  int height = gtk_widget_get_height (widget);
  guint first, end;

  hv_tree_layout_get_range (layout, &first, &end);
  gtk_widget_snapshot_child (widget, self->cells->pdata[0], snapshot);
  gtk_snapshot_push_clip (
      snapshot,
      &GRAPHENE_RECT_INIT (layout->name_width, 0, MAX (layout->width - layout->name_width, 0), height));
  for (guint i = first; i < end; i++)
    gtk_widget_snapshot_child (widget, self->cells->pdata[i + 1], snapshot);
  if (self->drag == MOVING && MAX (self->dragged, self->drop) < self->cells->len)
    paint_move (self, snapshot, height);
  gtk_snapshot_pop (snapshot);
}

static void
set_n_cells (HvTreeHeader *self, guint n)
{
  if (self->cells->len > n)
    g_ptr_array_set_size (self->cells, (int) n);
  while (self->cells->len < n) {
    GtkWidget *cell = g_object_new (HV_TYPE_TREE_HEADING, NULL);

    gtk_widget_set_parent (cell, GTK_WIDGET (self));
    g_ptr_array_add (self->cells, cell);
  }
}

void
hv_tree_header_update (HvTreeHeader *self, HvTreeOrder order)
{
  HvColumns *columns = self->layout->columns;
  const HvMetric *metrics = hv_db_get_metrics (hv_run_get_db (self->layout->run), NULL);
  HvSortMark sorted = order.descending ? HV_SORTED_DESCENDING : HV_SORTED_ASCENDING;

  set_n_cells (self, hv_columns_get_n (columns) + 1);
  hv_tree_heading_set (self->cells->pdata[0], "Scope", NULL,
                       order.column.measure.metric == HV_NONE ? sorted : HV_UNSORTED);
  for (guint i = 0; i < hv_columns_get_n (columns); i++) {
    const HvColumn *column = hv_columns_get (columns, i);
    g_autofree char *qualifier = hv_column_dup_qualifier (column);

    hv_tree_heading_set (self->cells->pdata[i + 1], metrics[column->measure.metric].title, qualifier,
                         hv_column_equal (column, &order.column) ? sorted : HV_UNSORTED);
  }
  self->drag = IDLE;
}

static void
hv_tree_header_dispose (GObject *object)
{
  g_clear_pointer (&HV_TREE_HEADER (object)->cells, g_ptr_array_unref);
  G_OBJECT_CLASS (hv_tree_header_parent_class)->dispose (object);
}

static void
hv_tree_header_class_init (HvTreeHeaderClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_tree_header_dispose;
  widget_class->measure = hv_tree_header_measure;
  widget_class->size_allocate = hv_tree_header_size_allocate;
  widget_class->snapshot = hv_tree_header_snapshot;
  widget_class->query_tooltip = hv_tree_header_query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "treeheader");
  clicked_signal = g_signal_new ("clicked", HV_TYPE_TREE_HEADER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
hv_tree_header_init (HvTreeHeader *self)
{
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkGesture *drag = gtk_gesture_drag_new ();

  self->cells = g_ptr_array_new_with_free_func ((GDestroyNotify) gtk_widget_unparent);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  gtk_widget_add_controller (GTK_WIDGET (self), motion);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drag));
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
}

HvTreeHeader *
hv_tree_header_new (const HvTreeLayout *layout)
{
  HvTreeHeader *self = g_object_new (HV_TYPE_TREE_HEADER, NULL);

  self->layout = layout;
  return self;
}
