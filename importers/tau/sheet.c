#include "importers/tau/sheet.h"

#include "importers/common/scan.h"

void
hv_tau_catalogue_init (HvTauCatalogue *self)
{
  *self = (HvTauCatalogue){g_ptr_array_new_with_free_func (g_free), g_ptr_array_new_with_free_func (g_free),
                           g_hash_table_new (g_str_hash, g_str_equal)};
}

void
hv_tau_catalogue_clear (HvTauCatalogue *self)
{
  g_hash_table_unref (self->numbers);
  g_ptr_array_unref (self->names);
  g_ptr_array_unref (self->groups);
}

guint32
hv_tau_catalogue_add (HvTauCatalogue *self, const char *name, const char *group)
{
  gpointer number;

  if (!g_hash_table_lookup_extended (self->numbers, name, NULL, &number)) {
    char *copy = g_strdup (name);

    number = GUINT_TO_POINTER (self->names->len);
    g_ptr_array_add (self->names, copy);
    g_ptr_array_add (self->groups, g_strdup (group));
    g_hash_table_insert (self->numbers, copy, number);
  }
  return GPOINTER_TO_UINT (number);
}

gboolean
hv_tau_scan_event_row (const char *at, HvTauEventRow *row)
{
  return hv_scan_double (&at, &row->count) && hv_scan_double (&at, &row->max) &&
         hv_scan_double (&at, &row->min) && hv_scan_double (&at, &row->mean) &&
         hv_scan_double (&at, &row->squares);
}
