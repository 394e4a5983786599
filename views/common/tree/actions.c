/* All that the user can do in a tree, as tables from which its keys, toolbar and menu are made. */
#include "views/common/tree/pane-private.h"

#include "views/common/tree/column-chooser.h"
#include "views/common/widgets.h"

#define NAME_WIDTH_STEP 40

static const char *const view_names[] = {
    [HV_VIEW_TOP_DOWN] = "top-down",
    [HV_VIEW_BOTTOM_UP] = "bottom-up",
    [HV_VIEW_FLAT] = "flat",
};

static gboolean
has_cursor (const HvTreeSight *sight)
{
  return sight->target != NULL;
}

static gboolean
is_on_frame (const HvTreeSight *sight)
{
  HvRowKind kind = has_cursor (sight) ? hv_target_get_row (sight->target)->kind : HV_ROW_ROOT;

  return kind == HV_ROW_FUNCTION || kind == HV_ROW_INLINED || kind == HV_ROW_OTHER;
}

static gboolean
can_zoom_in (const HvTreeSight *sight)
{
  const HvRow *row = hv_tree_sight_get_row (sight, sight->cursor);

  return has_cursor (sight) && sight->cursor > 0 && (row == NULL || row->expandable);
}

static gboolean
can_zoom_out (const HvTreeSight *sight)
{
  return sight->zoom_depth > 0;
}

static void
jump (HvTreePane *self, const HvTreeSight *sight, int view)
{
  if (has_cursor (sight))
    hv_run_reveal_target (self->run, sight->target, self);
  hv_run_show_view (self->run, view_names[view]);
}

static void
filter (HvTreePane *self, const HvTreeSight *sight, int action)
{
  if (!is_on_frame (sight))
    return;

  /* The star of `operator*` or `char *` must not match any text. */
  g_autofree char *pattern = g_strdelimit (g_strdup (hv_target_get_row (sight->target)->name), "*", '?');
  hv_run_add_filter (self->run, action, pattern);
}

static void
copy_name (HvTreePane *self, const HvTreeSight *sight, G_GNUC_UNUSED int argument)
{
  if (has_cursor (sight))
    gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)),
                            hv_target_get_row (sight->target)->name);
}

static void
sort_by_neighbour (HvTreePane *self, G_GNUC_UNUSED const HvTreeSight *sight, int step)
{
  guint n = hv_columns_get_n (self->columns) + 1;
  guint cell = hv_columns_find (self->columns, &self->order.column) + 1; /* the names wrap round to 0 */

  hv_tree_pane_sort_by (self, (cell + n + step) % n - 1);
}

static void
move_sorted_column (HvTreePane *self, G_GNUC_UNUSED const HvTreeSight *sight, int step)
{
  guint index = hv_columns_find (self->columns, &self->order.column);

  hv_columns_move (self->columns, index, index + step);
  hv_tree_table_scroll_to_column (self->table, hv_columns_find (self->columns, &self->order.column), FALSE);
}

static void
resize_names (HvTreePane *self, G_GNUC_UNUSED const HvTreeSight *sight, int step)
{
  hv_columns_set_width (self->columns, HV_NONE,
                        hv_tree_table_get_layout (self->table)->name_width + step * NAME_WIDTH_STEP);
}

static void
scroll_sideways (HvTreePane *self, G_GNUC_UNUSED const HvTreeSight *sight, int step)
{
  hv_tree_table_scroll_sideways (self->table, step);
}

static void
choose_columns (HvTreePane *self, G_GNUC_UNUSED const HvTreeSight *sight, G_GNUC_UNUSED int argument)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (self->columns_button)))
    gtk_menu_button_popup (self->columns_button);
}

static void
show_menu (HvTreePane *self, G_GNUC_UNUSED const HvTreeSight *sight, int at_pointer)
{
  if (!at_pointer)
    self->menu_area = hv_tree_table_get_cursor_area (self->table);
  gtk_popover_set_pointing_to (self->menu, &self->menu_area);
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    gtk_popover_popup (self->menu);
}

static const HvTreeAction explore_actions[] = {
    {"hot-path", "_Hot Path", "hv-hot-path-symbolic", "h", HV_VERB_HOT_PATH},
    {"zoom-in", "_Zoom In", "zoom-in-symbolic", "z", HV_VERB_ZOOM_IN, .applies = can_zoom_in},
    {"zoom-out", "Zoom _Out", "zoom-out-symbolic", "BackSpace|<Shift>z", HV_VERB_ZOOM_OUT,
     .applies = can_zoom_out},
    {"unfold-all", "Unfold _All Below", NULL, "asterisk|KP_Multiply", HV_VERB_EXPAND, G_MAXINT},
};

/* By HvTreeView. */
static const HvTreeAction jump_actions[] = {
    {"show-top-down", "Show in _Top-down", NULL, "t", HV_VERB_REFRESH, HV_VIEW_TOP_DOWN, jump, has_cursor},
    {"show-bottom-up", "Show in _Bottom-up", NULL, "b", HV_VERB_REFRESH, HV_VIEW_BOTTOM_UP, jump, has_cursor},
    {"show-flat", "Show in F_lat", NULL, "l", HV_VERB_REFRESH, HV_VIEW_FLAT, jump, has_cursor},
};

static const HvTreeAction filter_actions[] = {
    {"fold", "Fold _Into Callers", NULL, NULL, HV_VERB_REFRESH, HV_FILTER_FOLD, filter, is_on_frame},
    {"fold-children", "Fold Its Child_ren", NULL, NULL, HV_VERB_REFRESH, HV_FILTER_FOLD_CHILDREN, filter,
     is_on_frame},
    {"drop", "_Drop With Its Cost", NULL, NULL, HV_VERB_REFRESH, HV_FILTER_DROP, filter, is_on_frame},
};

static const HvTreeAction copy_actions[] = {
    {"copy", "_Copy Row", NULL, "<Control>c", HV_VERB_COPY, 0, NULL, has_cursor},
    {"copy-name", "Copy _Name", NULL, NULL, HV_VERB_REFRESH, 0, copy_name, has_cursor},
    {"copy-all", "Copy Unfolded Ro_ws", NULL, "<Control><Shift>c", HV_VERB_COPY, 1},
};

static const HvTreeAction key_actions[] = {
    {.keys = "Up|KP_Up", HV_VERB_MOVE, -1},
    {.keys = "Down|KP_Down", HV_VERB_MOVE, 1},
    {.keys = "Home|<Control>Home|KP_Home", HV_VERB_MOVE, -G_MAXINT},
    {.keys = "End|<Control>End|KP_End", HV_VERB_MOVE, G_MAXINT},
    {.keys = "Right|KP_Right", HV_VERB_STEP_IN},
    {.keys = "Left|KP_Left", HV_VERB_STEP_OUT},
    {.keys = "Return|KP_Enter|space", HV_VERB_EXPAND, 0},
    {.keys = "plus|KP_Add", HV_VERB_EXPAND, 1},
    {.keys = "minus|KP_Subtract", HV_VERB_COLLAPSE},
    {.keys = "bracketleft", HV_VERB_REFRESH, -1, sort_by_neighbour},
    {.keys = "bracketright", HV_VERB_REFRESH, 1, sort_by_neighbour},
    {.keys = "r", HV_VERB_REFRESH, 0, sort_by_neighbour},
    {.keys = "<Alt>Left", HV_VERB_REFRESH, -1, move_sorted_column},
    {.keys = "<Alt>Right", HV_VERB_REFRESH, 1, move_sorted_column},
    {.keys = "<Control>Left", HV_VERB_REFRESH, -1, resize_names},
    {.keys = "<Control>Right", HV_VERB_REFRESH, 1, resize_names},
    {.keys = "<Shift>Left", HV_VERB_REFRESH, -1, scroll_sideways},
    {.keys = "<Shift>Right", HV_VERB_REFRESH, 1, scroll_sideways},
    {.keys = "c", HV_VERB_REFRESH, 0, choose_columns},
    {.keys = "Menu|<Shift>F10", HV_VERB_REFRESH, FALSE, show_menu},
};

static HvTreePane *
get_pane (GtkWidget *table)
{
  return HV_TREE_PANE (gtk_widget_get_ancestor (table, HV_TYPE_TREE_PANE));
}

static gboolean
on_key (GtkWidget *table, G_GNUC_UNUSED GVariant *arguments, gpointer data)
{
  const HvTreeAction *action = data;

  hv_tree_pane_send (get_pane (table), action->verb, action->argument, action);
  return TRUE;
}

static gboolean
on_page_key (GtkWidget *table, G_GNUC_UNUSED GVariant *arguments, gpointer direction)
{
  gint64 rows = hv_tree_table_get_n_on_screen (HV_TREE_TABLE (table));

  hv_tree_pane_send (get_pane (table), HV_VERB_MOVE, GPOINTER_TO_INT (direction) * MAX (rows - 1, 1), NULL);
  return TRUE;
}

static gboolean
on_escape (GtkWidget *table, G_GNUC_UNUSED GVariant *arguments, G_GNUC_UNUSED gpointer data)
{
  HvTreePane *self = get_pane (table);

  hv_tree_pane_cancel (self);
  hv_run_set_search_text (self->run, "");
  return TRUE;
}

static void
on_activate (GObject *action, G_GNUC_UNUSED GVariant *parameter, HvTreePane *self)
{
  const HvTreeAction *entry = g_object_get_data (action, "entry");

  hv_tree_pane_send (self, entry->verb, entry->argument, entry);
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
on_menu (HvTreePane *self, guint row, int x, int y)
{
  static const HvTreeAction menu = {.argument = TRUE, show_menu};
  static const HvTreeAction chooser = {.then = choose_columns};

  self->menu_area = (GdkRectangle){x, y, 1, 1};
  hv_tree_pane_send (self, row != HV_NONE ? HV_VERB_SELECT : HV_VERB_REFRESH, row,
                     row != HV_NONE ? &menu : &chooser);
}

typedef struct {
  HvTreePane *pane;
  GtkShortcutController *keys;
  GtkBox *toolbar;
  GMenu *menu;
  GMenu *section;
} Builder;

static void
add_keys (Builder *builder, const char *keys, GtkShortcutFunc func, gconstpointer data)
{
  g_auto (GStrv) each = g_strsplit (keys, "|", -1);

  for (guint i = 0; each[i] != NULL; i++)
    gtk_shortcut_controller_add_shortcut (
        builder->keys, gtk_shortcut_new (gtk_shortcut_trigger_parse_string (each[i]),
                                         gtk_callback_action_new (func, (gpointer) data, NULL)));
}

static void
add_button (Builder *builder, const HvTreeAction *entry, const char *action, const char *key)
{
  g_autofree char *label = NULL;
  guint keyval;
  GdkModifierType modifiers;

  pango_parse_markup (entry->label, -1, '_', NULL, &label, NULL, NULL);
  gtk_accelerator_parse (key, &keyval, &modifiers);

  g_autofree char *key_label = gtk_accelerator_get_label (keyval, modifiers);
  g_autofree char *tooltip = g_strdup_printf ("%s (%s)", label, key_label);
  GtkWidget *button = hv_icon_button_new (entry->icon, label);

  g_object_set (button, "action-name", action, "tooltip-text", tooltip, "focus-on-click", FALSE, NULL);
  gtk_box_append (builder->toolbar, button);
}

static void
add_named (Builder *builder, const HvTreeAction *entry)
{
  g_autoptr (GSimpleAction) action = g_simple_action_new (entry->name, NULL);
  g_autofree char *full_name = g_strconcat ("tree.", entry->name, NULL);
  g_autofree char *key = entry->keys != NULL ? g_strndup (entry->keys, strcspn (entry->keys, "|")) : NULL;
  g_autoptr (GMenuItem) item = g_menu_item_new (entry->label, full_name);

  g_object_set_data (G_OBJECT (action), "entry", (gpointer) entry);
  g_simple_action_set_enabled (action, entry->applies == NULL);
  g_signal_connect_object (action, "activate", G_CALLBACK (on_activate), builder->pane, 0);
  g_action_map_add_action (G_ACTION_MAP (builder->pane->actions), G_ACTION (action));
  if (key != NULL)
    g_menu_item_set_attribute (item, "accel", "s", key);
  g_menu_append_item (builder->section, item);
  if (entry->icon != NULL)
    add_button (builder, entry, full_name, key);
}

/* One section of the menu, without `left_out`. */
static void
add_section (Builder *builder, const HvTreeAction *entries, guint n, const HvTreeAction *left_out)
{
  g_autoptr (GMenu) section = g_menu_new ();

  builder->section = section;
  for (guint i = 0; i < n; i++) {
    if (&entries[i] != left_out && entries[i].keys != NULL)
      add_keys (builder, entries[i].keys, on_key, &entries[i]);
    if (&entries[i] != left_out && entries[i].name != NULL)
      add_named (builder, &entries[i]);
  }
  if (g_menu_model_get_n_items (G_MENU_MODEL (section)) > 0)
    g_menu_append_section (builder->menu, NULL, G_MENU_MODEL (section));
}

static void
add_columns_button (Builder *builder)
{
  HvTreePane *self = builder->pane;
  GtkWidget *chooser = hv_column_chooser_new (self->run);

  self->columns_button = g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "hv-columns-symbolic",
                                       "tooltip-text", "Choose Columns (C)", "popover", chooser, NULL);
  hv_widget_set_label (self->columns_button, "Choose Columns");
  gtk_widget_add_css_class (GTK_WIDGET (self->columns_button), "flat");
  gtk_box_append (builder->toolbar, GTK_WIDGET (self->columns_button));
  g_signal_connect_object (chooser, "closed", G_CALLBACK (gtk_widget_grab_focus), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

void
hv_tree_pane_add_actions (HvTreePane *self)
{
  g_autoptr (GMenu) menu = g_menu_new ();
  Builder builder = {self, GTK_SHORTCUT_CONTROLLER (gtk_shortcut_controller_new ()),
                     GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 2)), menu};

  self->actions = g_simple_action_group_new ();
  add_section (&builder, self->spec->actions, self->spec->n_actions, NULL);
  add_section (&builder, explore_actions, G_N_ELEMENTS (explore_actions), NULL);
  add_section (&builder, jump_actions, G_N_ELEMENTS (jump_actions), &jump_actions[self->spec->view]);
  add_section (&builder, filter_actions, G_N_ELEMENTS (filter_actions), NULL);
  add_section (&builder, copy_actions, G_N_ELEMENTS (copy_actions), NULL);
  add_section (&builder, key_actions, G_N_ELEMENTS (key_actions), NULL);
  add_keys (&builder, "Page_Up|KP_Page_Up", on_page_key, GINT_TO_POINTER (-1));
  add_keys (&builder, "Page_Down|KP_Page_Down", on_page_key, GINT_TO_POINTER (1));
  add_keys (&builder, "Escape", on_escape, NULL);
  add_columns_button (&builder);

  gtk_widget_add_controller (GTK_WIDGET (self->table), GTK_EVENT_CONTROLLER (builder.keys));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "tree", G_ACTION_GROUP (self->actions));
  gtk_widget_insert_action_group (GTK_WIDGET (builder.toolbar), "tree", G_ACTION_GROUP (self->actions));
  hv_view_set_toolbar (GTK_WIDGET (self), GTK_WIDGET (builder.toolbar));

  self->menu = g_object_new (GTK_TYPE_POPOVER_MENU, "menu-model", menu, "has-arrow", FALSE, "halign",
                             GTK_ALIGN_START, NULL);
  gtk_widget_set_parent (GTK_WIDGET (self->menu), GTK_WIDGET (self));
  g_signal_connect_object (self->menu, "closed", G_CALLBACK (gtk_widget_grab_focus), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  g_signal_connect_object (self->table, "menu", G_CALLBACK (on_menu), self, G_CONNECT_SWAPPED);
}

void
hv_tree_pane_update_actions (HvTreePane *self, const HvTreeSight *sight)
{
  g_auto (GStrv) names = g_action_group_list_actions (G_ACTION_GROUP (self->actions));

  for (guint i = 0; names[i] != NULL; i++) {
    GAction *action = g_action_map_lookup_action (G_ACTION_MAP (self->actions), names[i]);
    const HvTreeAction *entry = g_object_get_data (G_OBJECT (action), "entry");

    g_simple_action_set_enabled (G_SIMPLE_ACTION (action), entry->applies == NULL || entry->applies (sight));
  }
}
