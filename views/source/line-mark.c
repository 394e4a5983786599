#include "views/source/line-mark.h"

#include "views/common/widgets.h"

struct _HvLineMark {
  GtkTextView *view;
  GtkTextTag *tag;
  guint32 line;
  gboolean holding; /* the cursor in sight, until the user turns to the view */
  guint idle;
  GtkEventController *input;
};

static GtkTextIter
get_line_start (HvLineMark *self)
{
  GtkTextIter start;

  gtk_text_buffer_get_iter_at_line (gtk_text_view_get_buffer (self->view), &start,
                                    (int) MIN (self->line - 1, G_MAXINT));
  return start;
}

void
hv_line_mark_set (HvLineMark *self, guint32 line)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  GtkTextIter start;
  GtkTextIter end;

  self->line = line;
  gtk_text_buffer_get_bounds (buffer, &start, &end);
  gtk_text_buffer_remove_tag (buffer, self->tag, &start, &end);
  start = end = get_line_start (self);
  gtk_text_iter_forward_line (&end);
  gtk_text_buffer_apply_tag (buffer, self->tag, &start, &end);
}

/* A view that has not measured all its lines puts off a scroll until a line next changes its size. The tag
 * counts as such a change, so it is applied again. */
static gboolean
scroll (gpointer data)
{
  HvLineMark *self = data;
  GtkTextMark *cursor = gtk_text_buffer_get_insert (gtk_text_view_get_buffer (self->view));

  self->idle = 0;
  if (self->holding && gtk_widget_get_height (GTK_WIDGET (self->view)) > 0) {
    hv_line_mark_set (self, self->line);
    gtk_text_view_scroll_to_mark (self->view, cursor, 0, TRUE, 1, 0.25);
  }
  return G_SOURCE_REMOVE;
}

/* Also whenever the text's height changes: the view drifts while it measures the lines above. */
static void
scroll_soon (HvLineMark *self)
{
  if (self->holding && self->idle == 0)
    self->idle = g_idle_add_full (G_PRIORITY_HIGH_IDLE, scroll, self, NULL);
}

void
hv_line_mark_go_to (HvLineMark *self, guint32 line)
{
  hv_line_mark_set (self, line);

  GtkTextIter start = get_line_start (self);
  gtk_text_buffer_place_cursor (gtk_text_view_get_buffer (self->view), &start);
  self->holding = TRUE;
  scroll_soon (self);
}

static gboolean
on_event (HvLineMark *self, GdkEvent *event)
{
  GdkEventType type = gdk_event_get_event_type (event);

  if (type == GDK_SCROLL || type == GDK_BUTTON_PRESS || type == GDK_KEY_PRESS || type == GDK_TOUCH_BEGIN)
    self->holding = FALSE;
  return FALSE;
}

static GtkAdjustment *
get_adjustment (HvLineMark *self)
{
  return gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self->view));
}

HvLineMark *
hv_line_mark_new (GtkTextView *view)
{
  HvLineMark *self = g_new0 (HvLineMark, 1);
  GdkRGBA color = hv_widget_get_theme_color (GTK_WIDGET (view), "accent_bg_color");

  color.alpha = 0.22F;
  self->view = view;
  self->tag = gtk_text_buffer_create_tag (gtk_text_view_get_buffer (view), NULL, "paragraph-background-rgba",
                                          &color, "pixels-above-lines", 0, NULL);
  self->input = gtk_event_controller_legacy_new ();
  gtk_event_controller_set_propagation_phase (self->input, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (gtk_widget_get_parent (GTK_WIDGET (view)), self->input);
  g_signal_connect_swapped (self->input, "event", G_CALLBACK (on_event), self);
  g_signal_connect_swapped (get_adjustment (self), "changed", G_CALLBACK (scroll_soon), self);
  return self;
}

void
hv_line_mark_free (HvLineMark *self)
{
  g_signal_handlers_disconnect_by_data (self->input, self);
  g_signal_handlers_disconnect_by_data (get_adjustment (self), self);
  g_clear_handle_id (&self->idle, g_source_remove);
  g_free (self);
}
