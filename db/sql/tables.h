/* All virtual tables, for a connection to a database's file. They lie in the `temp` schema, where they hide
 * the file's plain tables of the same names. */
#pragma once

#include "db/db.h"

#include <sqlite3.h>

/* Returns SQLite's status. The tables keep `db` until they are removed or the connection is closed.
 * `cancellable` may be NULL, and must outlive them. */
int hv_tables_add (sqlite3 *connection, HvDb *db, GCancellable *cancellable);
void hv_tables_remove (sqlite3 *connection);
gboolean hv_tables_exist (sqlite3 *connection);
