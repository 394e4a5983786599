#include "app/selection-bar.h"

#include "app/compared-runs.h"
#include "app/filter-editor.h"
#include "app/notes-button.h"
#include "app/panes.h"
#include "app/path-list.h"
#include "db/comparison/comparison.h"
#include "views/common/widgets.h"

struct _HvSelectionBar {
  GtkBox parent;
  HvRun *run;
  GtkMenuButton *filter_button;
  GtkBox *chips;
  GtkWidget *range_button; /* of that chip; NULL when there is none */
  GtkSpinner *spinner;
  GtkBox *tools;
  AdwBin *toolbar_slot;
};

G_DEFINE_FINAL_TYPE (HvSelectionBar, hv_selection_bar, GTK_TYPE_BOX)

static void
focus_view (HvSelectionBar *self)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "win.focus-view", NULL);
}

static void
remove_range (G_GNUC_UNUSED GtkWidget *button, HvSelectionBar *self)
{
  focus_view (self);
  hv_run_clear_range (self->run);
}

static void
remove_locations (G_GNUC_UNUSED GtkWidget *button, HvSelectionBar *self)
{
  hv_run_set_locations (self->run, NULL);
}

static void
remove_filter (GtkWidget *button, HvSelectionBar *self)
{
  hv_run_remove_filter (self->run, GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (button), "index")));
}

static void
remove_recursion_folding (G_GNUC_UNUSED GtkWidget *button, HvSelectionBar *self)
{
  hv_run_set_fold_recursion (self->run, FALSE);
}

static void
name_chip (GtkWidget *button, const char *text)
{
  g_autofree char *action = g_strconcat ("Remove ", text, NULL);

  gtk_widget_set_tooltip_text (gtk_widget_get_parent (button), text);
  g_object_set (gtk_widget_get_prev_sibling (button), "label", text, "width-chars",
                (int) MIN (g_utf8_strlen (text, -1) / 2, 12), NULL);
  gtk_widget_set_tooltip_text (button, action);
  hv_widget_set_label (button, action);
}

/* Returns its button. */
static GtkWidget *
add_chip (HvSelectionBar *self, const char *text, void (*remove) (GtkWidget *, HvSelectionBar *))
{
  GtkWidget *chip = g_object_new (GTK_TYPE_BOX, "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *button = hv_icon_button_new ("window-close-symbolic", "Remove");

  gtk_widget_add_css_class (chip, "chip");
  gtk_box_append (GTK_BOX (chip), g_object_new (GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                                "max-width-chars", 36, NULL));
  gtk_box_append (GTK_BOX (chip), button);
  name_chip (button, text);
  gtk_box_append (self->chips, chip);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (focus_view), self);
  g_signal_connect (button, "clicked", G_CALLBACK (remove), self);
  return button;
}

static void
add_whole_run_label (HvSelectionBar *self)
{
  const char *format = hv_db_get_property (hv_run_get_db (self->run), "format");
  guint32 n = hv_profile_get_locations (hv_run_get_profile (self->run))->n;
  g_autofree char *text = g_strdup_printf ("Whole run  ·  %u location%s%s%s", n, n == 1 ? "" : "s",
                                           format != NULL ? "  ·  " : "", format != NULL ? format : "");
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_END, NULL);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_box_append (self->chips, label);
}

static void
update (HvSelectionBar *self)
{
  HvScope scope = hv_run_get_scope (self->run);
  gboolean busy = hv_run_is_busy (self->run);

  hv_box_clear (self->chips);
  self->range_button = NULL;
  if (hv_db_count_compared_runs (hv_run_get_db (self->run)) > 0)
    gtk_box_append (self->chips, hv_compared_runs_new (self->run));
  if (!hv_time_range_is_whole (scope.range)) {
    g_autofree char *text = hv_time_range_describe (scope.range);
    self->range_button = add_chip (self, text, remove_range);
  }
  if (scope.locations != NULL) {
    g_autofree char *text = hv_location_set_describe (scope.locations, hv_run_get_db (self->run));
    add_chip (self, text, remove_locations);
  }
  for (guint i = 0; i < scope.n_filters; i++) {
    const HvFilter *filter = &scope.filters[i];
    g_autofree char *text = g_strconcat (hv_filter_action_titles[filter->action], " ", filter->pattern, NULL);

    g_object_set_data (G_OBJECT (add_chip (self, text, remove_filter)), "index", GUINT_TO_POINTER (i));
  }
  if (scope.fold_recursion)
    add_chip (self, "Fold recursion", remove_recursion_folding);
  if (gtk_widget_get_first_child (GTK_WIDGET (self->chips)) == NULL && !busy)
    add_whole_run_label (self);
  gtk_spinner_set_spinning (self->spinner, busy);
}

/* This runs in every frame of a zoom, which has no time for new widgets. */
static void
follow_range (HvSelectionBar *self)
{
  if (self->range_button == NULL || !hv_run_has_range (self->run)) {
    update (self);
    return;
  }

  g_autofree char *text = hv_time_range_describe (hv_run_get_range (self->run));
  name_chip (self->range_button, text);
}

static GtkWidget *
create_others_button (GStrv others)
{
  guint n = g_strv_length (others);
  g_autofree char *label = g_strdup_printf ("%u Other Run%s", n, n == 1 ? "" : "s");

  return hv_popover_button_new (label, hv_path_list_new ("Also in This Folder", others));
}

static void
hv_selection_bar_dispose (GObject *object)
{
  g_clear_object (&HV_SELECTION_BAR (object)->run);
  G_OBJECT_CLASS (hv_selection_bar_parent_class)->dispose (object);
}

static void
hv_selection_bar_class_init (HvSelectionBarClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_selection_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/selection-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, HvSelectionBar, filter_button);
  gtk_widget_class_bind_template_child (widget_class, HvSelectionBar, chips);
  gtk_widget_class_bind_template_child (widget_class, HvSelectionBar, spinner);
  gtk_widget_class_bind_template_child (widget_class, HvSelectionBar, tools);
  gtk_widget_class_bind_template_child (widget_class, HvSelectionBar, toolbar_slot);
}

static void
hv_selection_bar_init (HvSelectionBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

HvSelectionBar *
hv_selection_bar_new (HvRun *run, GStrv others)
{
  HvSelectionBar *self = g_object_new (HV_TYPE_SELECTION_BAR, NULL);
  GtkWidget *notes = hv_notes_button_new (hv_run_get_db (run));

  self->run = g_object_ref (run);
  gtk_menu_button_set_popover (self->filter_button, hv_filter_editor_new (run));
  g_signal_connect_object (gtk_menu_button_get_popover (self->filter_button), "closed",
                           G_CALLBACK (focus_view), self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  if (notes != NULL)
    gtk_box_append (self->tools, notes);
  if (others != NULL && others[0] != NULL)
    gtk_box_append (self->tools, create_others_button (others));
  for (const HvPane *pane = hv_panes; pane->name != NULL; pane++)
    if (pane->place == HV_PLACE_TOOL)
      gtk_box_append (self->tools, pane->create (run));

  g_signal_connect_object (run, "range-changed", G_CALLBACK (follow_range), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (run, "scope-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (run, "profile-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return self;
}

AdwBin *
hv_selection_bar_get_toolbar_slot (HvSelectionBar *self)
{
  return self->toolbar_slot;
}
