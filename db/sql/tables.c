#include "db/sql/tables.h"

#include "db/sql/table-private.h"
#include "db/waits/tables.h"

static const HvTable *const *const table_lists[] = {hv_profile_tables, hv_trace_tables, hv_analysis_tables};

int
hv_tables_add (sqlite3 *connection, HvDb *db, GCancellable *cancellable)
{
  int status = SQLITE_OK;

  for (gsize i = 0; i < G_N_ELEMENTS (table_lists); i++)
    for (const HvTable *const *table = table_lists[i]; *table != NULL && status == SQLITE_OK; table++)
      status = hv_table_register (connection, *table, db, cancellable);
  return status;
}

void
hv_tables_remove (sqlite3 *connection)
{
  for (gsize i = 0; i < G_N_ELEMENTS (table_lists); i++)
    for (const HvTable *const *table = table_lists[i]; *table != NULL; table++)
      hv_table_unregister (connection, *table);
}

gboolean
hv_tables_exist (sqlite3 *connection)
{
  for (gsize i = 0; i < G_N_ELEMENTS (table_lists); i++)
    for (const HvTable *const *table = table_lists[i]; *table != NULL; table++) {
      g_autofree char *sql = g_strdup_printf ("SELECT 1 FROM temp.\"%s\" WHERE 0", (*table)->name);

      if (sqlite3_exec (connection, sql, NULL, NULL, NULL) != SQLITE_OK)
        return FALSE;
    }
  return TRUE;
}
