#include "app/search-box.h"

struct _HvSearchBox {
  GtkBox parent;
  HvRun *run;
  GSignalGroup *run_signals;
  GtkEditable *entry;
  GtkLabel *count;
  GtkWidget *steps;
};

G_DEFINE_FINAL_TYPE (HvSearchBox, hv_search_box, GTK_TYPE_BOX)

static guint done_signal;

static char *
describe_result (guint32 index, guint32 n)
{
  if (n == HV_NONE)
    return g_strdup ("");
  if (n == 0)
    return g_strdup ("No matches");
  if (index == HV_NONE)
    return g_strdup_printf ("%u match%s", n, n == 1 ? "" : "es");
  return g_strdup_printf ("%u of %u", index + 1, n);
}

static void
show_result (HvSearchBox *self)
{
  guint32 index, n;

  hv_run_get_search_result (self->run, &index, &n);

  g_autofree char *text = describe_result (index, n);
  gtk_label_set_text (self->count, text);
  gtk_widget_set_visible (self->steps, n != HV_NONE && n > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->count), n != HV_NONE);
  if (n == 0)
    gtk_widget_add_css_class (GTK_WIDGET (self->entry), "error");
  else
    gtk_widget_remove_css_class (GTK_WIDGET (self->entry), "error");
}

static void
show_text (HvSearchBox *self)
{
  const char *text = hv_run_get_search_text (self->run);

  if (!g_str_equal (text, gtk_editable_get_text (self->entry)))
    gtk_editable_set_text (self->entry, text);
}

static void
on_search_changed (HvSearchBox *self)
{
  if (self->run != NULL)
    hv_run_set_search_text (self->run, gtk_editable_get_text (self->entry));
}

void
hv_search_box_step (HvSearchBox *self, gboolean backwards)
{
  if (self->run == NULL)
    return;
  /* The entry reports typing with a delay; an Enter within it means the first match. */
  if (!g_str_equal (hv_run_get_search_text (self->run), gtk_editable_get_text (self->entry)))
    on_search_changed (self);
  else
    hv_run_step_search (self->run, backwards);
}

static void
on_activate (HvSearchBox *self)
{
  hv_search_box_step (self, FALSE);
}

static void
on_stop (HvSearchBox *self)
{
  gtk_editable_set_text (self->entry, "");
  g_signal_emit (self, done_signal, 0);
}

static void
hv_search_box_dispose (GObject *object)
{
  HvSearchBox *self = HV_SEARCH_BOX (object);

  g_clear_object (&self->run_signals);
  g_clear_object (&self->run);
  G_OBJECT_CLASS (hv_search_box_parent_class)->dispose (object);
}

static void
hv_search_box_class_init (HvSearchBoxClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_search_box_dispose;
  done_signal =
      g_signal_new ("done", HV_TYPE_SEARCH_BOX, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/search-box.ui");
  gtk_widget_class_bind_template_child (widget_class, HvSearchBox, entry);
  gtk_widget_class_bind_template_child (widget_class, HvSearchBox, count);
  gtk_widget_class_bind_template_child (widget_class, HvSearchBox, steps);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_stop);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Return, GDK_SHIFT_MASK, "win.search-previous",
                                       NULL);
}

static void
hv_search_box_init (HvSearchBox *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->run_signals = g_signal_group_new (HV_TYPE_RUN);
  g_signal_group_connect_swapped (self->run_signals, "search-changed", G_CALLBACK (show_text), self);
  g_signal_group_connect_swapped (self->run_signals, "search-result-changed", G_CALLBACK (show_result), self);
}

void
hv_search_box_set_run (HvSearchBox *self, HvRun *run)
{
  g_signal_group_set_target (self->run_signals, run);
  gtk_widget_set_visible (GTK_WIDGET (self), run != NULL);
  if (g_set_object (&self->run, run) && run != NULL) {
    show_text (self);
    show_result (self);
  }
}

void
hv_search_box_focus (HvSearchBox *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->entry));
  gtk_editable_select_region (self->entry, 0, -1);
}
