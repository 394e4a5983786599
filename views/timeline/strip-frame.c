#include "views/timeline/strip-frame.h"

#include "views/common/access.h"
#include "views/common/name-list.h"
#include "views/common/widgets.h"

#define MIN_HEIGHT 48
#define MAX_HEIGHT 2000

/* It rides on the frame's box as its data. */
typedef struct {
  HvState *state;
  const HvStripKind *kind;
  GtkWidget *box;
  HvStripArea *area;
  double grabbed_y;
  int grabbed_height;
} Frame;

static void
frame_free (gpointer data)
{
  g_object_unref (((Frame *) data)->state);
  g_free (data);
}

static char *
dup_key (const Frame *self, const char *what)
{
  return g_strconcat (self->kind->name, "-", what, NULL);
}

static void
on_chosen (GtkDropDown *list, GParamSpec *spec G_GNUC_UNUSED, Frame *self)
{
  guint option = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (list), "option"));
  GtkStringObject *choice = gtk_drop_down_get_selected_item (list);
  g_autofree char *key = dup_key (self, self->kind->options[option].name);

  if (choice == NULL)
    return;
  hv_state_set_string (self->state, HV_TIMELINE_STATE, key, gtk_string_object_get_string (choice));
  hv_strip_area_set_choice (self->area, option, hv_name_list_get_chosen (list));
}

static GtkWidget *
make_option (Frame *self, HvDb *db, guint index)
{
  const HvStripOption *option = &self->kind->options[index];
  g_auto (GStrv) choices = option->dup_choices (db);
  g_autofree char *key = dup_key (self, option->name);
  g_autofree char *saved = hv_state_dup_string (self->state, HV_TIMELINE_STATE, key);
  GtkWidget *list = option->lists_names ? hv_name_list_new ((const char *const *) choices)
                                        : gtk_drop_down_new_from_strings ((const char *const *) choices);

  for (guint i = 0; choices[i] != NULL; i++)
    if (g_strcmp0 (choices[i], saved) == 0) {
      hv_name_list_choose (GTK_DROP_DOWN (list), i);
      hv_strip_area_set_choice (self->area, index, i);
    }
  hv_drop_down_set_label (list, option->title);
  gtk_widget_set_tooltip_text (list, option->title);
  gtk_widget_set_cursor_from_name (list, "default");
  g_object_set_data (G_OBJECT (list), "option", GUINT_TO_POINTER (index));
  g_signal_connect (list, "notify::selected", G_CALLBACK (on_chosen), self);
  return list;
}

/* The bar moves as it is dragged, so its own coordinates will not do. */
static double
get_pointer_y (GtkGestureDrag *gesture, const Frame *self)
{
  double x = 0, y = 0;

  gtk_gesture_get_point (GTK_GESTURE (gesture),
                         gtk_gesture_single_get_current_sequence (GTK_GESTURE_SINGLE (gesture)), &x, &y);
  gtk_widget_translate_coordinates (self->box, gtk_widget_get_parent (self->box), x, y, &x, &y);
  return y;
}

static void
on_drag_begin (GtkGestureDrag *gesture, double x G_GNUC_UNUSED, double y G_GNUC_UNUSED, Frame *self)
{
  self->grabbed_y = get_pointer_y (gesture, self);
  self->grabbed_height = gtk_widget_get_height (GTK_WIDGET (self->area));
}

static void
on_drag_update (GtkGestureDrag *gesture, double dx G_GNUC_UNUSED, double dy G_GNUC_UNUSED, Frame *self)
{
  int height = self->grabbed_height + (int) (self->grabbed_y - get_pointer_y (gesture, self));
  g_autofree char *key = dup_key (self, "height");

  height = CLAMP (height, MIN_HEIGHT, MAX_HEIGHT);
  hv_strip_area_set_wanted_height (self->area, height);
  hv_state_set_int (self->state, HV_TIMELINE_STATE, key, height);
}

static GtkWidget *
make_bar (Frame *self, HvDb *db, const char *hide_action)
{
  GtkWidget *bar = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *title = g_object_new (GTK_TYPE_LABEL, "label", self->kind->title, "xalign", 0.0, "hexpand", TRUE,
                                   "ellipsize", PANGO_ELLIPSIZE_END, NULL);
  g_autofree char *hide_label = g_strconcat ("Hide ", self->kind->title, NULL);
  GtkWidget *hide = hv_icon_button_new ("window-close-symbolic", hide_label);
  GtkGesture *drag = gtk_gesture_drag_new ();

  gtk_widget_add_css_class (bar, "strip-bar");
  gtk_widget_add_css_class (title, "caption-heading");
  gtk_widget_set_cursor_from_name (title, "row-resize");
  gtk_box_append (GTK_BOX (bar), title);
  for (guint i = 0; i < HV_STRIP_MAX_OPTIONS && self->kind->options[i].name != NULL; i++)
    gtk_box_append (GTK_BOX (bar), make_option (self, db, i));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (hide), hide_action);
  gtk_box_append (GTK_BOX (bar), hide);

  g_signal_connect (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  gtk_widget_add_controller (title, GTK_EVENT_CONTROLLER (drag));
  return bar;
}

GtkWidget *
hv_strip_frame_new (HvBoard *board, const HvStripKind *kind, const char *hide_action)
{
  Frame *self = g_new (Frame, 1);

  *self = (Frame){g_object_ref (hv_run_get_state (board->run)), kind,
                  gtk_box_new (GTK_ORIENTATION_VERTICAL, 0), hv_strip_area_new (board, kind)};
  g_object_set_data_full (G_OBJECT (self->box), "frame", self, frame_free);

  g_autofree char *key = dup_key (self, "height");
  hv_strip_area_set_wanted_height (self->area, hv_state_get_int (self->state, HV_TIMELINE_STATE, key,
                                                                 kind->height, MIN_HEIGHT, MAX_HEIGHT));
  gtk_box_append (GTK_BOX (self->box), make_bar (self, hv_run_get_db (board->run), hide_action));
  gtk_box_append (GTK_BOX (self->box), GTK_WIDGET (self->area));
  return self->box;
}
