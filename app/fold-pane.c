#include "app/fold-pane.h"

#include "app/page-shortcut.h"
#include "views/common/widgets.h"

#define GROUP "layout"

struct _HvFoldPane {
  GtkWidget parent;
  HvRun *run;
  HvPane pane;
  GtkToggleButton *toggle;
  GtkPaned *paned;
  GtkWidget *view; /* NULL until it is first unfolded */
  int size;        /* as the user dragged it; 0 is a share of the window */
  gboolean allocating;
};

G_DEFINE_FINAL_TYPE (HvFoldPane, hv_fold_pane, GTK_TYPE_WIDGET)

static char *
dup_key (HvFoldPane *self, const char *what)
{
  return g_strconcat (self->pane.name, "-", what, NULL);
}

/* A pane above that does not expand has only its bar to show. */
static gboolean
is_only_a_bar (HvFoldPane *self)
{
  return self->pane.place == HV_PLACE_ABOVE && self->view != NULL &&
         !gtk_widget_compute_expand (self->view, GTK_ORIENTATION_VERTICAL);
}

static int
choose_size (HvFoldPane *self, int length)
{
  if (is_only_a_bar (self))
    return 0;
  if (self->size > 0)
    return MIN (self->size, length * 3 / 4);
  switch (self->pane.place) {
  case HV_PLACE_LEFT:
    return CLAMP (length * 18 / 100, 220, 340);
  case HV_PLACE_RIGHT:
    return CLAMP (length * 26 / 100, 280, 440);
  default:
    return length * 36 / 100;
  }
}

/* The handle's position and the pane's size are each other's mirror image on the right. */
static int
mirror (HvFoldPane *self, int value, int length)
{
  return self->pane.place == HV_PLACE_RIGHT ? length - 1 - value : value;
}

static void
hv_fold_pane_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  HvFoldPane *self = HV_FOLD_PANE (widget);
  int length = self->pane.place == HV_PLACE_ABOVE ? height : width;

  self->allocating = TRUE;
  gtk_paned_set_position (self->paned, MAX (mirror (self, choose_size (self, length), length), 0));
  gtk_widget_allocate (GTK_WIDGET (self->paned), width, height, baseline, NULL);
  self->allocating = FALSE;
}

static void
hv_fold_pane_measure (GtkWidget *widget, GtkOrientation orientation, G_GNUC_UNUSED int for_size, int *minimum,
                      int *natural, G_GNUC_UNUSED int *minimum_baseline, G_GNUC_UNUSED int *natural_baseline)
{
  gtk_widget_measure (GTK_WIDGET (HV_FOLD_PANE (widget)->paned), orientation, -1, minimum, natural, NULL,
                      NULL);
}

static void
on_dragged (HvFoldPane *self)
{
  if (self->allocating || !gtk_toggle_button_get_active (self->toggle) || is_only_a_bar (self))
    return;

  g_autofree char *key = dup_key (self, "size");
  int length =
      gtk_widget_get_size (GTK_WIDGET (self), gtk_orientable_get_orientation (GTK_ORIENTABLE (self->paned)));

  self->size = MAX (mirror (self, gtk_paned_get_position (self->paned), length), 1);
  hv_state_set_int (hv_run_get_state (self->run), GROUP, key, self->size);
}

/* With one side hidden, GtkPaned still captures the clicks where its handle last was. */
static void
enable_handle (GtkPaned *paned, gboolean enabled)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (GTK_WIDGET (paned));

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++) {
    g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

    if (GTK_IS_GESTURE_DRAG (controller))
      gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (controller),
                                                  enabled ? GTK_PHASE_CAPTURE : GTK_PHASE_NONE);
  }
}

static void
follow_toggle (HvFoldPane *self)
{
  gboolean shown = gtk_toggle_button_get_active (self->toggle);

  if (shown && self->view == NULL) {
    self->view = self->pane.create (self->run);
    if (self->pane.place == HV_PLACE_RIGHT)
      gtk_paned_set_end_child (self->paned, self->view);
    else
      gtk_paned_set_start_child (self->paned, self->view);
  }
  if (self->view != NULL)
    gtk_widget_set_visible (self->view, shown);
  enable_handle (self->paned, shown);
}

static void
on_toggled (HvFoldPane *self)
{
  g_autofree char *key = dup_key (self, "shown");

  hv_state_set_boolean (hv_run_get_state (self->run), GROUP, key,
                        gtk_toggle_button_get_active (self->toggle));
  follow_toggle (self);
}

static void
on_show_view (HvFoldPane *self, const char *name)
{
  if (g_str_equal (name, self->pane.name))
    gtk_toggle_button_set_active (self->toggle, TRUE);
}

static void
hv_fold_pane_dispose (GObject *object)
{
  HvFoldPane *self = HV_FOLD_PANE (object);

  hv_widget_unparent_children (GTK_WIDGET (self));
  g_clear_object (&self->toggle);
  g_clear_object (&self->run);
  G_OBJECT_CLASS (hv_fold_pane_parent_class)->dispose (object);
}

static void
hv_fold_pane_class_init (HvFoldPaneClass *class)
{
  G_OBJECT_CLASS (class)->dispose = hv_fold_pane_dispose;
  GTK_WIDGET_CLASS (class)->measure = hv_fold_pane_measure;
  GTK_WIDGET_CLASS (class)->size_allocate = hv_fold_pane_size_allocate;
}

static void
hv_fold_pane_init (HvFoldPane *self)
{
  self->paned = g_object_new (GTK_TYPE_PANED, "shrink-start-child", FALSE, "shrink-end-child", FALSE,
                              "resize-start-child", FALSE, NULL);
  gtk_widget_set_parent (GTK_WIDGET (self->paned), GTK_WIDGET (self));
}

static GtkToggleButton *
add_toggle (const HvPane *pane, GtkBox *toolbar)
{
  static const struct {
    const char *icon, *keys, *keys_text;
  } places[] = {
      [HV_PLACE_LEFT] = {"hv-pane-left-symbolic", "F9", "F9"},
      [HV_PLACE_ABOVE] = {"hv-pane-above-symbolic", "<Shift>F9", "Shift+F9"},
      [HV_PLACE_RIGHT] = {"hv-pane-right-symbolic", "<Control>F9", "Ctrl+F9"},
  };
  g_autofree char *label = g_strconcat (pane->title, " Pane", NULL);
  g_autofree char *tooltip = g_strdup_printf ("%s (%s)", label, places[pane->place].keys_text);
  GtkWidget *toggle = g_object_new (
      GTK_TYPE_TOGGLE_BUTTON, "icon-name", pane->icon != NULL ? pane->icon : places[pane->place].icon,
      "tooltip-text", tooltip, "focus-on-click", FALSE, "has-frame", FALSE, NULL);

  hv_widget_set_label (toggle, label);
  hv_add_page_shortcut (toggle, places[pane->place].keys, gtk_signal_action_new ("clicked"));
  if (pane->place == HV_PLACE_LEFT)
    gtk_box_prepend (toolbar, toggle);
  else
    gtk_box_append (toolbar, toggle);
  return GTK_TOGGLE_BUTTON (toggle);
}

GtkWidget *
hv_fold_pane_new (HvRun *run, const HvPane *pane, GtkWidget *content, GtkWidget *toolbar)
{
  GtkToggleButton *toggle = add_toggle (pane, GTK_BOX (toolbar));
  HvFoldPane *self = g_object_new (HV_TYPE_FOLD_PANE, NULL);
  HvState *state = hv_run_get_state (run);

  self->run = g_object_ref (run);
  self->pane = *pane;
  self->toggle = g_object_ref (toggle);
  if (pane->place == HV_PLACE_ABOVE)
    gtk_orientable_set_orientation (GTK_ORIENTABLE (self->paned), GTK_ORIENTATION_VERTICAL);
  if (pane->place == HV_PLACE_RIGHT)
    gtk_paned_set_start_child (self->paned, content);
  else
    gtk_paned_set_end_child (self->paned, content);

  g_autofree char *size_key = dup_key (self, "size");
  g_autofree char *shown_key = dup_key (self, "shown");
  gboolean has_data = pane->has_data == NULL || pane->has_data (run);

  self->size = hv_state_get_int (state, GROUP, size_key, 0, 0, G_MAXINT16);
  gtk_toggle_button_set_active (toggle, hv_state_get_boolean (state, GROUP, shown_key, has_data));
  follow_toggle (self);
  g_signal_connect_object (toggle, "toggled", G_CALLBACK (on_toggled), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->paned, "notify::position", G_CALLBACK (on_dragged), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (run, "show-view", G_CALLBACK (on_show_view), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
