#include "bench/window-scene.h"

#include "views/common/chart-area-private.h"
#include "views/common/tree/columns.h"
#include "views/common/tree/pane-private.h"
#include "views/timeline/strip-area-private.h"

#include <math.h>

GtkWidget *
hv_widget_find_mapped (GtkWidget *top, GType type)
{
  g_autoptr (GPtrArray) queue = g_ptr_array_new ();

  g_ptr_array_add (queue, top);
  for (guint i = 0; i < queue->len; i++) {
    if (G_OBJECT_TYPE (queue->pdata[i]) == type)
      return queue->pdata[i];
    for (GtkWidget *child = gtk_widget_get_first_child (queue->pdata[i]); child != NULL;
         child = gtk_widget_get_next_sibling (child))
      if (gtk_widget_get_mapped (child))
        g_ptr_array_add (queue, child);
  }
  return NULL;
}

/* Names need no escaping, since the benchmark's runs have only plain ones. */
static char *
describe_tree (HvTreePane *pane)
{
  const HvTreeLayout *layout = hv_tree_table_get_layout (pane->table);
  const HvTreeSight *sight = layout->sight;

  if (sight == NULL || !hv_tree_table_is_filled (pane->table))
    return g_strdup ("{}");

  g_autofree char *order = hv_column_dup_title (&pane->order.column, hv_run_get_db (pane->run));
  guint column = hv_tree_layout_find_in_page (layout, hv_columns_find (pane->columns, &pane->order.column));
  const HvPage *page = sight->page;
  GString *text = g_string_new (NULL);

  g_string_printf (text,
                   "{\"view\": \"%s\", \"n_rows\": %u, \"order\": \"%s\", \"selected\": \"%s\", \"rows\": [",
                   pane->spec->name, sight->n_rows, order,
                   sight->target != NULL ? hv_target_get_row (sight->target)->name : "");
  for (guint32 i = 0; column != HV_NONE && i < page->n_rows; i++) {
    double value = page->values[i * page->n_columns + column];

    g_string_append_printf (text, "%s{\"parent\": %u, \"hot\": %d, \"value\": %.17g}", i > 0 ? ", " : "",
                            page->rows[i].parent, page->rows[i].hot, isfinite (value) ? value : -G_MAXDOUBLE);
  }
  return g_string_free (g_string_append (text, "]}"), FALSE);
}

char *
hv_window_describe_scene (GtkWidget *window)
{
  static const struct {
    const char *type, *name;
  } graphs[] = {{"HvFlameView", "flame"}, {"HvCallGraphView", "call-graph"}};
  GtkWidget *tree = hv_widget_find_mapped (window, HV_TYPE_TREE_PANE);
  GtkWidget *strip = hv_widget_find_mapped (window, HV_TYPE_STRIP_AREA);

  if (tree != NULL)
    return describe_tree (HV_TREE_PANE (tree));
  if (strip != NULL)
    return g_strdup_printf ("{\"view\": \"timeline\", \"from\": %" G_GINT64_FORMAT "}",
                            HV_STRIP_AREA (strip)->board->range.from);
  for (guint i = 0; i < G_N_ELEMENTS (graphs); i++) {
    GtkWidget *view = hv_widget_find_mapped (window, g_type_from_name (graphs[i].type));

    if (view != NULL && HV_CHART_AREA (hv_widget_find_mapped (view, HV_TYPE_CHART_AREA))->chart != NULL)
      return g_strdup_printf ("{\"view\": \"%s\"}", graphs[i].name);
  }
  return g_strdup ("{}");
}
