#include "db/upkeep.h"

#include "db/db-private.h"
#include "db/store/store-private.h"

void
hv_db_set_damage_func (HvDb *self, const char *(*func) (const char *path))
{
  hv_store_set_damage_func (hv_db_get_store (self), func);
}

guint32
hv_db_checksum (const char *path, gboolean with_chunks)
{
  return hv_store_checksum (path, with_chunks);
}

char *
hv_db_peek_property (const char *path, const char *key)
{
  g_autoptr (HvStore) store = hv_db_recognise (path) ? hv_store_open (path, NULL) : NULL;
  if (store == NULL)
    return NULL;

  g_autoptr (HvStatement) rows = hv_statement_new (store, "SELECT value FROM properties WHERE key = ?");
  const char *value = NULL;

  hv_statement_bind (rows, "s", key);
  return hv_statement_next (rows, "s", &value) && value != NULL ? g_utf8_make_valid (value, -1) : NULL;
}
