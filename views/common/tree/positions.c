#include "views/common/tree/positions.h"

struct _HvPositions {
  GObject parent;
  guint n;
  guint selected;
};

static guint select_signal;

static GType
get_item_type (G_GNUC_UNUSED GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return HV_POSITIONS (model)->n;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < HV_POSITIONS (model)->n ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
init_list_model (GListModelInterface *interface)
{
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

static gboolean
is_selected (GtkSelectionModel *model, guint position)
{
  return position == HV_POSITIONS (model)->selected;
}

static GtkBitset *
get_selection_in_range (GtkSelectionModel *model, G_GNUC_UNUSED guint position, G_GNUC_UNUSED guint n)
{
  HvPositions *self = HV_POSITIONS (model);

  return self->selected < self->n ? gtk_bitset_new_range (self->selected, 1) : gtk_bitset_new_empty ();
}

static gboolean
select_item (GtkSelectionModel *model, guint position, G_GNUC_UNUSED gboolean unselect_rest)
{
  g_signal_emit (model, select_signal, 0, position);
  return TRUE;
}

static void
init_selection_model (GtkSelectionModelInterface *interface)
{
  interface->is_selected = is_selected;
  interface->get_selection_in_range = get_selection_in_range;
  interface->select_item = select_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (HvPositions, hv_positions, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, init_list_model)
                                   G_IMPLEMENT_INTERFACE (GTK_TYPE_SELECTION_MODEL, init_selection_model))

static void
hv_positions_class_init (G_GNUC_UNUSED HvPositionsClass *class)
{
  select_signal = g_signal_new ("select", HV_TYPE_POSITIONS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
hv_positions_init (HvPositions *self)
{
  self->selected = G_MAXUINT;
}

void
hv_positions_set (HvPositions *self, guint n, guint selected)
{
  guint old_n = self->n, old_selected = self->selected;
  guint kept = MIN (old_n, n);

  self->n = n;
  self->selected = selected;
  if (n != old_n)
    g_list_model_items_changed (G_LIST_MODEL (self), kept, old_n - kept, n - kept);
  if (selected != old_selected && old_selected < n)
    gtk_selection_model_selection_changed (GTK_SELECTION_MODEL (self), old_selected, 1);
  if (selected != old_selected && selected < n)
    gtk_selection_model_selection_changed (GTK_SELECTION_MODEL (self), selected, 1);
}
