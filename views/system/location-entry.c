#include "views/system/location-entry.h"

#include "views/common/widgets.h"

struct _HvLocationEntry {
  GtkBox parent;

  HvRun *run;
  GtkWidget *ranks;
  GtkWidget *threads;
  HvLocationSet *typed; /* what the texts say, when they were last applied */
};

G_DEFINE_FINAL_TYPE (HvLocationEntry, hv_location_entry, GTK_TYPE_BOX)

/* NULL when it is blank. */
static const char *
get_list (GtkWidget *entry)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (entry));

  return text[strspn (text, " ")] != '\0' ? text : NULL;
}

static void
clear_errors (HvLocationEntry *self)
{
  gtk_widget_remove_css_class (self->ranks, "error");
  gtk_widget_remove_css_class (self->threads, "error");
}

static void
on_activate (HvLocationEntry *self, GtkWidget *entry)
{
  const char *ranks = get_list (self->ranks);
  const char *threads = get_list (self->threads);
  g_autoptr (HvLocationSet) set = NULL;
  g_autoptr (GError) error = NULL;

  if (ranks != NULL || threads != NULL)
    set = hv_location_set_parse (hv_run_get_db (self->run), ranks, threads, &error);
  if (error != NULL) {
    gtk_widget_add_css_class (entry, "error");
    hv_run_report_error (self->run, error);
    return;
  }
  g_clear_pointer (&self->typed, hv_location_set_unref);
  self->typed = g_steal_pointer (&set);
  hv_run_set_locations (self->run, self->typed);
}

/* The texts must not claim a choice that has been replaced in some other way. */
static void
on_scope_changed (HvLocationEntry *self)
{
  HvLocationSet *chosen = hv_run_get_scope (self->run).locations;

  if (self->typed == NULL || (chosen != NULL && hv_location_set_equal (chosen, self->typed)))
    return;
  g_clear_pointer (&self->typed, hv_location_set_unref);
  gtk_editable_set_text (GTK_EDITABLE (self->ranks), "");
  gtk_editable_set_text (GTK_EDITABLE (self->threads), "");
}

static GtkWidget *
add_entry (HvLocationEntry *self, const char *label, const char *tooltip)
{
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "placeholder-text", label, "tooltip-text", tooltip,
                                   "width-chars", 3, "max-width-chars", 6, "hexpand", TRUE, NULL);

  hv_widget_set_label (entry, label);
  g_signal_connect_swapped (entry, "activate", G_CALLBACK (on_activate), self);
  g_signal_connect_swapped (entry, "changed", G_CALLBACK (clear_errors), self);
  gtk_box_append (GTK_BOX (self), entry);
  return entry;
}

static void
finalize (GObject *object)
{
  HvLocationEntry *self = HV_LOCATION_ENTRY (object);

  g_clear_pointer (&self->typed, hv_location_set_unref);
  g_object_unref (self->run);
  G_OBJECT_CLASS (hv_location_entry_parent_class)->finalize (object);
}

static void
hv_location_entry_class_init (HvLocationEntryClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
}

static void
hv_location_entry_init (HvLocationEntry *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "linked");
  self->ranks = add_entry (self, "Ranks", "Restrict all views to ranks like 0-3,8");
  self->threads = add_entry (self, "Threads", "Restrict all views to threads like 0,2-3");
}

GtkWidget *
hv_location_entry_new (HvRun *run)
{
  HvLocationEntry *self = g_object_new (HV_TYPE_LOCATION_ENTRY, NULL);

  self->run = g_object_ref (run);
  g_signal_connect_object (run, "scope-changed", G_CALLBACK (on_scope_changed), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
