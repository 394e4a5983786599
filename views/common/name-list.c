#include "views/common/name-list.h"

#include "views/common/widgets.h"

#include <string.h>

#define MAX_WITHOUT_SEARCH 10
#define INDICES_KEY "hv-indices"

static int
compare_keys (gconstpointer first, gconstpointer second, gpointer data)
{
  char **keys = data;

  return strcmp (keys[*(const guint *) first], keys[*(const guint *) second]);
}

/* For each position in the sorted list, the index of its name. */
static GArray *
sort_names (const char *const *names)
{
  GArray *indices = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; names[i] != NULL; i++) {
    g_autofree char *folded = g_utf8_casefold (names[i], -1);

    g_ptr_array_add (keys, g_utf8_collate_key_for_filename (folded, -1));
    g_array_append_val (indices, i);
  }
  g_array_sort_with_data (indices, compare_keys, keys->pdata);
  return indices;
}

static gpointer
find_descendant (GtkWidget *widget, GType type)
{
  g_autoptr (GPtrArray) widgets = g_ptr_array_new ();

  g_ptr_array_add (widgets, widget);
  for (guint i = 0; i < widgets->len; i++)
    for (GtkWidget *child = gtk_widget_get_first_child (widgets->pdata[i]); child != NULL;
         child = gtk_widget_get_next_sibling (child)) {
      if (G_TYPE_CHECK_INSTANCE_TYPE (child, type))
        return child;
      g_ptr_array_add (widgets, child);
    }
  return NULL;
}

static void
choose_first_match (GtkListView *view, GtkSearchEntry *entry)
{
  GtkSelectionModel *shown = gtk_list_view_get_model (view);

  /* The entry reports what was typed only after a pause. */
  g_signal_emit_by_name (entry, "search-changed");
  if (g_list_model_get_n_items (G_LIST_MODEL (shown)) == 0)
    return;
  gtk_selection_model_select_item (shown, 0, TRUE);
  g_signal_emit_by_name (view, "activate", 0);
}

/* GTK matches only the start of a name, and has no setting for that before 4.12. */
static void
match_anywhere (GtkSelectionModel *shown)
{
  GListModel *matches =
      GTK_IS_SINGLE_SELECTION (shown) ? gtk_single_selection_get_model (GTK_SINGLE_SELECTION (shown)) : NULL;
  GtkFilter *filter = GTK_IS_FILTER_LIST_MODEL (matches)
                          ? gtk_filter_list_model_get_filter (GTK_FILTER_LIST_MODEL (matches))
                          : NULL;

  if (GTK_IS_STRING_FILTER (filter))
    gtk_string_filter_set_match_mode (GTK_STRING_FILTER (filter), GTK_STRING_FILTER_MATCH_MODE_SUBSTRING);
}

static void
add_search (GtkWidget *list)
{
  GtkExpression *name = gtk_property_expression_new (GTK_TYPE_STRING_OBJECT, NULL, "string");

  gtk_drop_down_set_expression (GTK_DROP_DOWN (list), name);
  gtk_expression_unref (name);
  gtk_drop_down_set_enable_search (GTK_DROP_DOWN (list), TRUE);

  GtkListView *view = find_descendant (list, GTK_TYPE_LIST_VIEW);
  GtkWidget *entry = find_descendant (list, GTK_TYPE_SEARCH_ENTRY);
  if (view == NULL || entry == NULL)
    return;

  GtkWidget *popover = gtk_widget_get_ancestor (entry, GTK_TYPE_POPOVER);
  gtk_search_entry_set_key_capture_widget (GTK_SEARCH_ENTRY (entry), popover);
  g_signal_connect_object (popover, "show", G_CALLBACK (gtk_widget_grab_focus), entry,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  match_anywhere (gtk_list_view_get_model (view));
  hv_widget_set_label (entry, "Search the list");
  g_signal_connect_object (entry, "activate", G_CALLBACK (choose_first_match), view, G_CONNECT_SWAPPED);
  g_signal_connect (entry, "stop-search", G_CALLBACK (hv_widget_close_popover), NULL);
}

GtkWidget *
hv_name_list_new (const char *const *names)
{
  GArray *indices = sort_names (names);
  GtkStringList *sorted = gtk_string_list_new (NULL);

  for (guint i = 0; i < indices->len; i++)
    gtk_string_list_append (sorted, names[g_array_index (indices, guint, i)]);

  GtkWidget *list = gtk_drop_down_new (G_LIST_MODEL (sorted), NULL);
  g_object_set_data_full (G_OBJECT (list), INDICES_KEY, indices, (GDestroyNotify) g_array_unref);
  if (indices->len > MAX_WITHOUT_SEARCH)
    add_search (list);
  hv_name_list_choose (GTK_DROP_DOWN (list), 0);
  return list;
}

static guint
get_index (GtkDropDown *list, guint position)
{
  const GArray *indices = g_object_get_data (G_OBJECT (list), INDICES_KEY);

  return indices != NULL ? g_array_index (indices, guint, position) : position;
}

guint
hv_name_list_get_chosen (GtkDropDown *list)
{
  return get_index (list, gtk_drop_down_get_selected (list));
}

void
hv_name_list_choose (GtkDropDown *list, guint index)
{
  for (guint i = 0; i < g_list_model_get_n_items (gtk_drop_down_get_model (list)); i++)
    if (get_index (list, i) == index)
      gtk_drop_down_set_selected (list, i);
}
