#include "views/common/widgets.h"
#include "views/timeline/strip-frame.h"
#include "views/timeline/timeline-view-private.h"

G_DEFINE_FINAL_TYPE (HvTimelineView, hv_timeline_view, GTK_TYPE_BOX)

/* --- The menus' switches --- */

/* Returns its name with the group's. `handler` hears of each new state. */
static char *
add_switch (HvTimelineView *self, const char *name, GVariant *state, GCallback handler, gconstpointer data)
{
  const GVariantType *type = g_variant_get_type (state);
  g_autoptr (GSimpleAction) action = g_simple_action_new_stateful (
      name, g_variant_type_equal (type, G_VARIANT_TYPE_BOOLEAN) ? NULL : type, state);

  g_object_set_data (G_OBJECT (action), "subject", (gpointer) data);
  g_signal_connect_object (action, "notify::state", handler, self, 0);
  g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (action));
  return g_strconcat (HV_TIMELINE_ACTIONS ".", name, NULL);
}

/* A switch that is on counts as 1. */
static int
get_state (GAction *action)
{
  g_autoptr (GVariant) state = g_action_get_state (action);

  return g_variant_is_of_type (state, G_VARIANT_TYPE_BOOLEAN) ? g_variant_get_boolean (state)
                                                              : g_variant_get_int32 (state);
}

static void
on_color_by (GAction *action, GParamSpec *spec G_GNUC_UNUSED, HvTimelineView *self)
{
  hv_timeline_set_color_by (self->board->timeline, get_state (action));
}

static void
on_arrows (GAction *action, GParamSpec *spec G_GNUC_UNUSED, HvTimelineView *self)
{
  HvMasterOptions options = hv_details_get_event_options (self->board->details);

  options.arrow_colors = get_state (action);
  hv_details_set_event_options (self->board->details, &options);
}

static void
on_events (GAction *action, GParamSpec *spec G_GNUC_UNUSED, HvTimelineView *self)
{
  HvMasterOptions options = hv_details_get_event_options (self->board->details);
  guint bit = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (action), "subject"));

  options.hidden = get_state (action) ? options.hidden & ~bit : options.hidden | bit;
  hv_details_set_event_options (self->board->details, &options);
}

static void
on_strip (GAction *action, GParamSpec *spec G_GNUC_UNUSED, HvTimelineView *self)
{
  gtk_widget_set_visible (g_object_get_data (G_OBJECT (action), "subject"), get_state (action));
  hv_state_set_boolean (hv_run_get_state (self->board->run), HV_TIMELINE_STATE, g_action_get_name (action),
                        get_state (action));
}

static void
add_switches (HvTimelineView *self)
{
  const HvTraceInfo *trace = hv_run_get_trace_info (self->board->run);
  HvMasterOptions options = hv_details_get_event_options (self->board->details);
  HvColorBy by = hv_coloring_get_by (hv_timeline_get_coloring (self->board->timeline));

  g_free (add_switch (self, "color-by", g_variant_new_int32 ((int) by), G_CALLBACK (on_color_by), NULL));
  if (hv_trace_count_events (trace, HV_EVENT_MESSAGE) > 0)
    g_free (add_switch (self, "arrows", g_variant_new_int32 ((int) options.arrow_colors),
                        G_CALLBACK (on_arrows), NULL));
  for (HvEventKind kind = 0; kind < HV_N_EVENT_KINDS; kind++)
    if (hv_trace_count_events (trace, kind) > 0) {
      g_autofree char *name = g_strdup_printf ("events-%u", kind);
      g_autofree char *action =
          add_switch (self, name, g_variant_new_boolean ((options.hidden & 1U << kind) == 0),
                      G_CALLBACK (on_events), GUINT_TO_POINTER (1U << kind));

      g_menu_append (self->events_menu, hv_event_kind_title (kind), action);
    }
}

static void
add_strip (HvTimelineView *self, const HvStripKind *kind)
{
  g_autofree char *name = g_strconcat ("show-", kind->name, NULL);
  g_autofree char *action = g_strconcat (HV_TIMELINE_ACTIONS ".", name, NULL);
  gboolean shown =
      hv_state_get_boolean (hv_run_get_state (self->board->run), HV_TIMELINE_STATE, name, kind->shown_first);
  GtkWidget *frame = hv_strip_frame_new (self->board, kind, action);

  gtk_widget_set_visible (frame, shown);
  gtk_box_append (GTK_BOX (self), frame);
  g_free (add_switch (self, name, g_variant_new_boolean (shown), G_CALLBACK (on_strip), frame));
  g_menu_append (self->strips_menu, kind->title, action);
}

/* --- The toolbar --- */

static void
on_depth (HvTimelineView *self)
{
  hv_timeline_set_depth (self->board->timeline, (guint) gtk_spin_button_get_value_as_int (self->depth));
}

static gboolean
show_depth (GtkSpinButton *button)
{
  if (gtk_spin_button_get_value_as_int (button) > 0)
    return FALSE;
  gtk_editable_set_text (GTK_EDITABLE (button), "All");
  return TRUE;
}

static int
read_depth (GtkSpinButton *button, double *value)
{
  *value = (double) g_ascii_strtoull (gtk_editable_get_text (GTK_EDITABLE (button)), NULL, 10);
  return TRUE;
}

static void
on_filter (HvTimelineView *self, GtkEditable *entry)
{
  hv_board_set_filter (self->board, gtk_editable_get_text (entry));
  hv_finder_count (self->finder);
}

static void
on_filter_done (HvTimelineView *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->master));
}

static void
on_reveal (HvTimelineView *self)
{
  HvLocationId location = hv_timeline_get_location (self->board->timeline);

  if (location != HV_NONE && self->board->lanes->lane_of[location] == HV_NONE)
    gtk_editable_set_text (self->filter, "");
  hv_strip_area_reveal_location (self->master, location);
}

static void
on_menu (HvTimelineView *self, double x, double y)
{
  gtk_widget_translate_coordinates (GTK_WIDGET (self->master), GTK_WIDGET (self), x, y, &x, &y);
  if (self->popover == NULL) {
    self->popover = gtk_popover_menu_new_from_model (G_MENU_MODEL (self->rows_menu));
    gtk_popover_set_has_arrow (GTK_POPOVER (self->popover), FALSE);
    gtk_widget_set_halign (self->popover, GTK_ALIGN_START);
    gtk_widget_set_parent (self->popover, GTK_WIDGET (self));
    g_object_bind_property (self->popover, "visible", self->master, "has-tooltip", G_BINDING_INVERT_BOOLEAN);
  }
  gtk_popover_set_pointing_to (GTK_POPOVER (self->popover), &(GdkRectangle){(int) x, (int) y, 1, 1});
  gtk_popover_popup (GTK_POPOVER (self->popover));
}

static void
follow_search (HvTimelineView *self)
{
  gtk_widget_set_visible (self->longest, *hv_run_get_search_text (self->board->run) != '\0');
  hv_finder_count (self->finder);
}

static void
on_search_step (HvTimelineView *self, gboolean backwards)
{
  hv_finder_step (self->finder, backwards);
}

/* --- The widget --- */

static gboolean
grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (HV_TIMELINE_VIEW (widget)->master));
}

static void
dispose (GObject *object)
{
  HvTimelineView *self = HV_TIMELINE_VIEW (object);

  g_clear_pointer (&self->popover, gtk_widget_unparent);
  g_clear_pointer (&self->finder, hv_finder_free);
  g_clear_object (&self->wait_menu);
  g_clear_object (&self->actions);
  G_OBJECT_CLASS (hv_timeline_view_parent_class)->dispose (object);
}

static void
finalize (GObject *object)
{
  g_object_unref (HV_TIMELINE_VIEW (object)->board);
  G_OBJECT_CLASS (hv_timeline_view_parent_class)->finalize (object);
}

static void
hv_timeline_view_class_init (HvTimelineViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->grab_focus = grab_focus;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/timeline-view.ui");
  gtk_widget_class_bind_template_child (widget_class, HvTimelineView, toolbar);
  gtk_widget_class_bind_template_child (widget_class, HvTimelineView, longest);
  gtk_widget_class_bind_template_child (widget_class, HvTimelineView, depth);
  gtk_widget_class_bind_template_child (widget_class, HvTimelineView, filter);
  gtk_widget_class_bind_template_child (widget_class, HvTimelineView, waits);
  gtk_widget_class_bind_template_child (widget_class, HvTimelineView, rows_menu);
  gtk_widget_class_bind_template_child (widget_class, HvTimelineView, strips_menu);
  gtk_widget_class_bind_template_child (widget_class, HvTimelineView, events_menu);
  gtk_widget_class_bind_template_callback (widget_class, show_depth);
  gtk_widget_class_bind_template_callback (widget_class, read_depth);
  gtk_widget_class_bind_template_callback (widget_class, on_filter);
  gtk_widget_class_bind_template_callback (widget_class, on_filter_done);
}

static void
hv_timeline_view_init (HvTimelineView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->actions = g_simple_action_group_new ();
  gtk_widget_insert_action_group (GTK_WIDGET (self), HV_TIMELINE_ACTIONS, G_ACTION_GROUP (self->actions));
  gtk_widget_insert_action_group (self->toolbar, HV_TIMELINE_ACTIONS, G_ACTION_GROUP (self->actions));
  hv_view_set_toolbar (GTK_WIDGET (self), self->toolbar);
}

GtkWidget *
hv_timeline_view_new (HvRun *run)
{
  HvTimelineView *self = g_object_new (HV_TYPE_TIMELINE_VIEW, NULL);

  self->board = hv_board_new (run);
  self->master = hv_strip_area_new (self->board, &hv_master_strip);
  self->finder = hv_finder_new (self->board, self->master);
  gtk_widget_set_vexpand (GTK_WIDGET (self->master), TRUE);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (hv_strip_area_new (self->board, &hv_overview_strip)));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (hv_strip_area_new (self->board, NULL)));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->master));
  for (const HvStripKind *const *kind = hv_strip_kinds; *kind != NULL; kind++)
    if ((*kind)->has_data == NULL || (*kind)->has_data (hv_run_get_db (run), hv_run_get_trace_info (run)))
      add_strip (self, *kind);
  add_switches (self);
  self->wait_menu = hv_wait_menu_new (self->board, self->master, self->waits, G_ACTION_MAP (self->actions));
  hv_timeline_view_add_actions (self);

  gtk_spin_button_set_range (self->depth, 0,
                             hv_coloring_get_max_depth (hv_timeline_get_coloring (self->board->timeline)));
  gtk_spin_button_set_value (self->depth, hv_timeline_get_depth (self->board->timeline));
  hv_watch (self, self->depth, "value-changed", G_CALLBACK (on_depth));
  hv_watch (self, self->master, "menu", G_CALLBACK (on_menu));
  hv_watch (self, self->board->timeline, "reveal", G_CALLBACK (on_reveal));
  g_signal_connect_object (self->master, "map", G_CALLBACK (follow_search), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  hv_watch (self, self->board, "locations-changed", G_CALLBACK (follow_search));
  hv_watch (self, run, "search-changed", G_CALLBACK (follow_search));
  hv_watch (self, run, "search-step", G_CALLBACK (on_search_step));
  return GTK_WIDGET (self);
}
