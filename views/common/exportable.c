#include "views/common/exportable.h"

G_DEFINE_INTERFACE (HvExportable, hv_exportable, GTK_TYPE_WIDGET)

static void
hv_exportable_default_init (G_GNUC_UNUSED HvExportableInterface *interface)
{
}

HvExportOffer *
hv_export_offer_new (const char *name, const char *title)
{
  HvExportOffer *self = g_new0 (HvExportOffer, 1);

  self->name = name;
  self->title = title;
  return self;
}

void
hv_export_offer_free (HvExportOffer *self)
{
  g_clear_pointer (&self->profile, hv_profile_unref);
  g_clear_pointer (&self->columns, g_array_unref);
  g_clear_pointer (&self->db, hv_db_unref);
  g_free (self->sql);
  if (self->free_data != NULL)
    self->free_data (self->data);
  g_free (self);
}

GPtrArray *
hv_exportable_collect_offers (GtkWidget *widget)
{
  GPtrArray *offers = g_ptr_array_new_with_free_func ((GDestroyNotify) hv_export_offer_free);
  GQueue pending = G_QUEUE_INIT;

  for (GtkWidget *next = GTK_WIDGET (gtk_widget_get_root (widget)); next != NULL;
       next = g_queue_pop_head (&pending)) {
    HvExportOffer *offer =
        HV_IS_EXPORTABLE (next) ? HV_EXPORTABLE_GET_IFACE (next)->make_offer (HV_EXPORTABLE (next)) : NULL;

    if (offer != NULL)
      g_ptr_array_add (offers, offer);
    for (GtkWidget *child = gtk_widget_get_first_child (next); child != NULL;
         child = gtk_widget_get_next_sibling (child))
      if (gtk_widget_get_mapped (child))
        g_queue_push_tail (&pending, child);
  }
  return offers;
}
