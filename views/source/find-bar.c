#include "views/source/find-bar.h"

struct _HvFindBar {
  AdwBin parent;
  GtkTextView *view;
  GtkSourceSearchContext *search;
  GtkEditable *entry;
  GtkLabel *count;
};

G_DEFINE_FINAL_TYPE (HvFindBar, hv_find_bar, ADW_TYPE_BIN)

static void
show_count (HvFindBar *self)
{
  int n = gtk_source_search_context_get_occurrences_count (self->search);
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_selection_bounds (gtk_text_view_get_buffer (self->view), &start, &end);

  int position = gtk_source_search_context_get_occurrence_position (self->search, &start, &end);
  g_autofree char *text =
      position > 0 ? g_strdup_printf ("%d of %d", position, n) : g_strdup_printf ("%d found", n);
  gtk_label_set_text (self->count, n < 0 || *gtk_editable_get_text (self->entry) == '\0' ? "" : text);
}

typedef enum {
  STEP_BACK,
  STEP_STAY, /* on the selection, if it still matches */
  STEP_ON,
} Step;

static void
step (HvFindBar *self, Step where)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_selection_bounds (buffer, &start, &end);

  GtkTextIter from = where == STEP_ON ? end : start;
  if (where == STEP_BACK ? gtk_source_search_context_backward (self->search, &from, &start, &end, NULL)
                         : gtk_source_search_context_forward (self->search, &from, &start, &end, NULL)) {
    gtk_text_buffer_select_range (buffer, &start, &end);
    gtk_text_view_scroll_to_mark (self->view, gtk_text_buffer_get_insert (buffer), 0.2, FALSE, 0, 0);
  }
  show_count (self);
}

static void
find_next (HvFindBar *self)
{
  step (self, STEP_ON);
}

static void
find_previous (HvFindBar *self)
{
  step (self, STEP_BACK);
}

static void
on_text_changed (HvFindBar *self)
{
  gtk_source_search_settings_set_search_text (gtk_source_search_context_get_settings (self->search),
                                              gtk_editable_get_text (self->entry));
  step (self, STEP_STAY);
}

static void
stop (HvFindBar *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

static void
on_visible_changed (HvFindBar *self)
{
  gboolean visible = gtk_widget_get_visible (GTK_WIDGET (self));

  gtk_source_search_context_set_highlight (self->search, visible);
  if (visible) {
    gtk_widget_grab_focus (GTK_WIDGET (self->entry));
    gtk_editable_select_region (self->entry, 0, -1);
  }
}

void
hv_find_bar_attach (HvFindBar *self, GtkSourceView *view)
{
  self->view = GTK_TEXT_VIEW (view);
  self->search =
      gtk_source_search_context_new (GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (self->view)), NULL);
  gtk_source_search_settings_set_wrap_around (gtk_source_search_context_get_settings (self->search), TRUE);
  g_signal_connect_object (self->search, "notify::occurrences-count", G_CALLBACK (show_count), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect (self, "notify::visible", G_CALLBACK (on_visible_changed), NULL);
}

static void
hv_find_bar_dispose (GObject *object)
{
  g_signal_handlers_disconnect_by_data (object, NULL);
  g_clear_object (&HV_FIND_BAR (object)->search);
  G_OBJECT_CLASS (hv_find_bar_parent_class)->dispose (object);
}

static void
hv_find_bar_class_init (HvFindBarClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_find_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/find-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, HvFindBar, entry);
  gtk_widget_class_bind_template_child (widget_class, HvFindBar, count);
  gtk_widget_class_bind_template_callback (widget_class, on_text_changed);
  gtk_widget_class_bind_template_callback (widget_class, find_next);
  gtk_widget_class_bind_template_callback (widget_class, find_previous);
  gtk_widget_class_bind_template_callback (widget_class, stop);
}

static void
hv_find_bar_init (HvFindBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
