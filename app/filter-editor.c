#include "app/filter-editor.h"

#include "views/common/widgets.h"

const char *const hv_filter_action_titles[] = {
    [HV_FILTER_FOLD] = "Fold",
    [HV_FILTER_FOLD_CHILDREN] = "Fold children of",
    [HV_FILTER_DROP] = "Drop",
    NULL,
};

struct _HvFilterEditor {
  GtkPopover parent;
  HvRun *run;
  GtkCheckButton *fold_children;
  GtkCheckButton *drop;
  GtkEditable *pattern;
  GtkWidget *add_button;
  GtkCheckButton *fold_recursion;
  GtkEditable *ranks;
  GtkEditable *threads;
  GtkLabel *locations_error;
};

G_DEFINE_FINAL_TYPE (HvFilterEditor, hv_filter_editor, GTK_TYPE_POPOVER)

/* NULL when there is nothing but blanks. */
static char *
dup_entry (GtkEditable *entry)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (entry)));

  return *text != '\0' ? g_steal_pointer (&text) : NULL;
}

static void
on_pattern_changed (HvFilterEditor *self)
{
  g_autofree char *pattern = dup_entry (self->pattern);

  gtk_widget_set_sensitive (self->add_button, pattern != NULL);
}

static void
add_filter (HvFilterEditor *self)
{
  g_autofree char *pattern = dup_entry (self->pattern);
  HvFilterAction action = gtk_check_button_get_active (self->drop)            ? HV_FILTER_DROP
                          : gtk_check_button_get_active (self->fold_children) ? HV_FILTER_FOLD_CHILDREN
                                                                              : HV_FILTER_FOLD;

  if (pattern == NULL)
    return;
  hv_run_add_filter (self->run, action, pattern);
  gtk_popover_popdown (GTK_POPOVER (self));
  gtk_editable_set_text (self->pattern, "");
}

static void
on_recursion_toggled (HvFilterEditor *self)
{
  hv_run_set_fold_recursion (self->run, gtk_check_button_get_active (self->fold_recursion));
}

static void
apply_locations (HvFilterEditor *self)
{
  g_autofree char *ranks = dup_entry (self->ranks);
  g_autofree char *threads = dup_entry (self->threads);
  g_autoptr (GError) error = NULL;
  g_autoptr (HvLocationSet) locations =
      ranks != NULL || threads != NULL
          ? hv_location_set_parse (hv_run_get_db (self->run), ranks, threads, &error)
          : NULL;

  gtk_widget_set_visible (GTK_WIDGET (self->locations_error), error != NULL);
  if (error != NULL) {
    gtk_label_set_text (self->locations_error, error->message);
    return;
  }
  hv_run_set_locations (self->run, locations);
  gtk_popover_popdown (GTK_POPOVER (self));
}

static void
hv_filter_editor_map (GtkWidget *widget)
{
  HvFilterEditor *self = HV_FILTER_EDITOR (widget);
  HvScope scope = hv_run_get_scope (self->run);

  gtk_check_button_set_active (self->fold_recursion, scope.fold_recursion);
  gtk_widget_set_visible (GTK_WIDGET (self->locations_error), FALSE);
  if (scope.locations == NULL) {
    gtk_editable_set_text (self->ranks, "");
    gtk_editable_set_text (self->threads, "");
  }
  GTK_WIDGET_CLASS (hv_filter_editor_parent_class)->map (widget);
}

static void
hv_filter_editor_dispose (GObject *object)
{
  g_clear_object (&HV_FILTER_EDITOR (object)->run);
  G_OBJECT_CLASS (hv_filter_editor_parent_class)->dispose (object);
}

static void
hv_filter_editor_class_init (HvFilterEditorClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = hv_filter_editor_dispose;
  widget_class->map = hv_filter_editor_map;
  gtk_widget_class_set_template_from_resource (widget_class, "/hpcview/ui/filter-editor.ui");
  gtk_widget_class_bind_template_child (widget_class, HvFilterEditor, fold_children);
  gtk_widget_class_bind_template_child (widget_class, HvFilterEditor, drop);
  gtk_widget_class_bind_template_child (widget_class, HvFilterEditor, pattern);
  gtk_widget_class_bind_template_child (widget_class, HvFilterEditor, add_button);
  gtk_widget_class_bind_template_child (widget_class, HvFilterEditor, fold_recursion);
  gtk_widget_class_bind_template_child (widget_class, HvFilterEditor, ranks);
  gtk_widget_class_bind_template_child (widget_class, HvFilterEditor, threads);
  gtk_widget_class_bind_template_child (widget_class, HvFilterEditor, locations_error);
  gtk_widget_class_bind_template_callback (widget_class, on_pattern_changed);
  gtk_widget_class_bind_template_callback (widget_class, add_filter);
  gtk_widget_class_bind_template_callback (widget_class, on_recursion_toggled);
  gtk_widget_class_bind_template_callback (widget_class, apply_locations);
}

static void
hv_filter_editor_init (HvFilterEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
hv_filter_editor_new (HvRun *run)
{
  HvFilterEditor *self = g_object_new (HV_TYPE_FILTER_EDITOR, NULL);

  self->run = g_object_ref (run);
  return GTK_WIDGET (self);
}
