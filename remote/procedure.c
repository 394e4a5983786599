#include "remote/procedure.h"

#include "remote/link-private.h"

gboolean
hv_db_is_remote (HvDb *db)
{
  return hv_link_get_for_db (db) != NULL;
}

gboolean
hv_procedure_run (const HvProcedure *self, HvDb *db, gpointer call, GCancellable *cancellable, GError **error)
{
  HvLink *link = hv_link_get_for_db (db);

  if (link != NULL ? hv_link_call (link, self, call, cancellable, error)
                   : self->run (call, cancellable, error))
    return TRUE;
  if (self->clear != NULL)
    self->clear (call);
  return FALSE;
}
